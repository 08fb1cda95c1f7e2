package pair

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/kubectl-drydock/drydock/lib/fleet"
)

// Walk calls visit for every Application of two streams or, if before is
// nil, of the paired stream after. The order of the calls follows the streams:
// callers sort what they keep.
func Walk(before, after fleet.Source, visit func(Pair) error) (*Overview, error) {
	w := &walker{visit: visit, paired: before == nil, old: newSideState(), new: newSideState(), coverage: map[string]fleet.Coverage{}}
	streams := []*stream{{source: after, head: w.new}}
	if !w.paired {
		streams = []*stream{{source: before, head: w.old}, streams[0]}
	}
	var masks maskChecker
	for len(streams) > 0 {
		// Reading from the stream with the lowest last identity minimises the number of unmatched records.
		s := slices.MinFunc(streams, func(a, b *stream) int { return a.lastIdentity.compare(b.lastIdentity) })
		record, err := s.source.Read()
		if errors.Is(err, io.EOF) {
			streams = slices.DeleteFunc(streams, func(other *stream) bool { return other == s })
			continue
		}
		if err == nil && !w.paired {
			err = masks.checkRecord(s, record)
		}
		if err == nil {
			err = w.processRecord(s, record)
		}
		if err != nil {
			return nil, err
		}
	}
	return w.finish()
}

type walker struct {
	visit     func(Pair) error
	paired    bool
	old, new  *sideState
	unreached []fleet.Unreached
	coverage  map[string]fleet.Coverage
}

type stream struct {
	source fleet.Source
	// head is the side that receives the stream's head records.
	head         *sideState
	lastIdentity identity
	// applicationCount counts the Applications since the last header.
	applicationCount int
	// hasPairedMasks is set if the last header has [fleet.PairedMasks].
	hasPairedMasks bool
}

type identity struct {
	environment string
	name        fleet.Name
}

func getIdentity(app *fleet.Application) identity {
	return identity{app.Environment, fleet.Name{Namespace: app.Namespace, Name: app.Name}}
}

func (a identity) compare(b identity) int {
	return cmp.Or(cmp.Compare(a.environment, b.environment), cmp.Compare(a.name.Namespace, b.name.Namespace), cmp.Compare(a.name.Name, b.name.Name))
}

// getSideState returns the side for a record of s with scope. If a paired stream is used as one side, its
// baseline records get a temporary side that is discarded.
func (w *walker) getSideState(s *stream, scope fleet.Scope) *sideState {
	switch {
	case scope.Side == fleet.Head:
		return s.head
	case w.paired:
		return w.old
	default:
		return newSideState()
	}
}

func (w *walker) processRecord(s *stream, record fleet.Record) error {
	switch r := record.(type) {
	case *fleet.Header:
		if r.Listed {
			return errors.New("the stream only lists Applications: render it again without --list")
		}
		if w.paired && !r.Paired {
			return errors.New("the stream has one side only: render it with --ref-orig or --path-orig, or name an old and a new stream")
		}
		s.applicationCount, s.head.options, s.head.hasControlPlane = 0, r.Options, r.ControlPlane && r.Shard.Index <= 1
	case *fleet.End:
		s.head.filtered = s.head.filtered || r.Applications != s.applicationCount
	case *fleet.Settings:
		w.getSideState(s, r.Scope).settings[r.Environment] = r
	case *fleet.ApplicationSet:
		w.getSideState(s, r.Scope).addApplicationSet(r)
	case *fleet.Root:
		w.getSideState(s, r.Scope).addRoot(r)
	case *fleet.Diagnostic:
		to := w.getSideState(s, r.Scope)
		to.diagnostics = append(to.diagnostics, *r)
	case *fleet.Unreached:
		// A baseline that was rendered for an unpaired stream also has these records.
		w.unreached = append(w.unreached, *r)
	case *fleet.Coverage:
		w.addCoverage(r)
	case *fleet.ControlPlane:
		to := w.getSideState(s, r.Scope)
		to.controlPlane = append(to.controlPlane, r)
	case *fleet.BaselineComparison:
		if r.Old == nil && r.New == nil {
			return errors.New("a BaselineComparison record has neither an old nor a new Application")
		}
		return w.emit(classifyComparison(r))
	case *fleet.Entry:
		if w.paired || r.Side == fleet.Head {
			return w.matchApplication(w.getSideState(s, r.Scope), (*fleet.Application)(r))
		}
	case *fleet.Application:
		s.applicationCount++
		s.lastIdentity = getIdentity(r)
		if w.paired || r.Side == fleet.Head {
			return w.matchApplication(w.getSideState(s, r.Scope), r)
		}
	}
	return nil
}

func (w *walker) matchApplication(ownSide *sideState, app *fleet.Application) error {
	ownSide.recordApplication(app)
	switch app.Status {
	case fleet.Pass, fleet.Fail, fleet.Skipped:
	case fleet.Unchanged:
		if !w.paired {
			return fmt.Errorf("the stream is missing the manifests of %s, which was unchanged: render it without a baseline, or with --changed-only=false", getIdentity(app).name)
		}
		w.old.recordApplication(app)
		return w.emit(Pair{Old: app, New: app, State: Unchanged})
	default:
		return fmt.Errorf("the Application %s has the unknown status %q", getIdentity(app).name, app.Status)
	}

	// Only an exact key match is paired immediately: a later record could be a better match than a partial one.
	other := w.old
	if ownSide == w.old {
		other = w.new
	}
	key := getMatchKey(app)
	counterpart := other.popUnmatched(key)
	switch {
	case counterpart == nil:
		ownSide.unmatched[key] = append(ownSide.unmatched[key], app)
		return nil
	case ownSide == w.old:
		return w.emit(classify(app, counterpart))
	default:
		return w.emit(classify(counterpart, app))
	}
}

func (w *walker) emit(p Pair) error {
	if p.Baseline = w.old.settings[cmp.Or(p.Old, p.New).Environment]; p.Baseline == nil {
		if all := w.old.listSettings(); len(all) > 0 {
			p.Baseline = all[0]
		}
	}
	return w.visit(p)
}
