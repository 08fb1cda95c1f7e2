package pair

import (
	"cmp"
	"maps"
	"slices"

	"github.com/kubectl-drydock/drydock/lib/fleet"
)

// sideState is the retained state of one side: its unmatched records, and the origins and failures of all records.
type sideState struct {
	options fleet.Options
	// filtered is set when the stream lost or gained Applications after it was written.
	filtered     bool
	settings     map[string]*fleet.Settings
	environments map[string]bool
	diagnostics  []fleet.Diagnostic
	unmatched    map[matchKey][]*fleet.Application
	origins      map[identity][]fleet.Origin
	failures     map[declarer]failure
	// hasControlPlane is set if controlPlane is complete.
	hasControlPlane bool
	controlPlane    []*fleet.ControlPlane
}

// matchKey contains every field that distinguishes two Applications.
type matchKey struct {
	identity
	destination fleet.Destination
	origin      fleet.Origin
}

func getMatchKey(app *fleet.Application) matchKey {
	k := matchKey{getIdentity(app), app.Destination, app.Origin}
	k.origin.Line = 0
	return k
}

// declarer identifies an object that can declare Applications: an Application, an ApplicationSet or a root.
type declarer struct{ environment, kind, name string }

type failure struct {
	status          fleet.Status
	message, inputs string
	file            string
	line            int
	// optional marks an inferred root, and external a cause outside the repository.
	optional, external bool
}

const (
	kindApplication    = "Application"
	kindApplicationSet = "ApplicationSet"
	kindRoot           = "Root"
)

func newSideState() *sideState {
	return &sideState{
		settings: map[string]*fleet.Settings{}, environments: map[string]bool{},
		unmatched: map[matchKey][]*fleet.Application{}, origins: map[identity][]fleet.Origin{}, failures: map[declarer]failure{},
	}
}

func (s *sideState) recordApplication(app *fleet.Application) {
	id := getIdentity(app)
	s.environments[id.environment] = true
	s.origins[id] = append(s.origins[id], app.Origin)
	if app.Status == fleet.Fail || app.Status == fleet.Skipped {
		s.failures[declarer{id.environment, kindApplication, id.name.String()}] = failure{status: app.Status}
	}
}

func (s *sideState) addApplicationSet(set *fleet.ApplicationSet) {
	name := fleet.Name{Namespace: set.Namespace, Name: set.Name}
	s.addFailure(declarer{set.Environment, kindApplicationSet, name.String()}, failure{set.Status, set.Error, set.Inputs, set.Origin.File, set.Origin.Line, false, set.External})
}

func (s *sideState) addRoot(root *fleet.Root) {
	s.addFailure(declarer{root.Environment, kindRoot, root.Path}, failure{root.Status, root.Error, root.Inputs, root.Path, root.Line, root.Optional, root.External})
}

// addFailure records f. It concatenates the inputs of failures with the same declarer, so that a new failure is
// not mistaken for an existing one.
func (s *sideState) addFailure(d declarer, f failure) {
	if previous, ok := s.failures[d]; ok && previous != f {
		if f.status == fleet.Skipped && previous.status == fleet.Fail {
			return
		}
		if previous.inputs == "" || f.inputs == "" {
			f.inputs = ""
		} else {
			f.inputs += previous.inputs
		}
	}
	s.failures[d] = f
}

// listDeclarers returns the failed ApplicationSets and roots, sorted.
func (s *sideState) listDeclarers() []declarer {
	declarers := slices.SortedFunc(maps.Keys(s.failures), func(a, b declarer) int {
		return cmp.Or(cmp.Compare(a.environment, b.environment), cmp.Compare(a.kind, b.kind), cmp.Compare(a.name, b.name))
	})
	return slices.DeleteFunc(declarers, func(d declarer) bool { return d.kind == kindApplication })
}

// popUnmatched removes and returns the oldest unmatched record with key k, or nil.
func (s *sideState) popUnmatched(k matchKey) *fleet.Application {
	queue := s.unmatched[k]
	if len(queue) == 0 {
		return nil
	}
	if s.unmatched[k] = queue[1:]; len(queue) == 1 {
		delete(s.unmatched, k)
	}
	return queue[0]
}

// listUnmatched returns the records without an exact match, sorted independently of the stream order.
func (s *sideState) listUnmatched() []*fleet.Application {
	apps := slices.Concat(slices.Collect(maps.Values(s.unmatched))...)
	getSortKey := func(app *fleet.Application) []string {
		d, o := app.Destination, app.Origin
		return []string{d.Server, d.Name, d.Namespace, o.File, o.Entry, o.Parent.String(), o.Set.String()}
	}
	slices.SortStableFunc(apps, func(a, b *fleet.Application) int {
		if order := getIdentity(a).compare(getIdentity(b)); order != 0 {
			return order
		}
		return slices.Compare(getSortKey(a), getSortKey(b))
	})
	return apps
}

func (s *sideState) listSettings() []*fleet.Settings {
	return slices.SortedFunc(maps.Values(s.settings), func(a, b *fleet.Settings) int { return cmp.Compare(a.Environment, b.Environment) })
}

// listEnvironments lists the environments that have settings or Applications.
func (s *sideState) listEnvironments() []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(s.environments)), maps.Keys(s.settings))
	if len(s.environments) == 0 && len(s.failures) > 0 {
		// Where no root renders, the settings belong to no environment, and only the failures name them.
		names = slices.DeleteFunc(names, func(name string) bool { return name == "" })
		for d := range s.failures {
			names = append(names, d.environment)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// isPartial reports whether a filter or a selection that other does not share may have removed Applications from s.
func (s *sideState) isPartial(other *sideState) bool {
	a, b := s.options, other.options
	return s.filtered ||
		len(a.Apps) > 0 && !slices.Equal(a.Apps, b.Apps) ||
		a.Selector != "" && a.Selector != b.Selector ||
		len(a.Environments) > 0 && len(b.Environments) == 0
}

// findBlockingFailure returns the failure on s that explains why app, which exists on other, is missing: a
// failed ancestor Application, ApplicationSet or root. environment is the name of app's environment on s.
func (s *sideState) findBlockingFailure(app *fleet.Application, environment string, other *sideState) (declarer, failure, bool) {
	origins := []fleet.Origin{app.Origin}
	visited := map[fleet.Name]bool{}
	for i := 0; i < len(origins); i++ {
		o := origins[i]
		for _, d := range []declarer{
			{environment, kindApplicationSet, o.Set.String()}, {environment, kindApplication, o.Parent.String()},
			{environment, kindRoot, o.Entry}, {environment, kindRoot, o.File}, {"", kindRoot, o.Entry}, {"", kindRoot, o.File},
		} {
			if f, ok := s.failures[d]; ok && d.name != "" {
				return d, f, true
			}
		}
		if _, present := s.origins[identity{environment, o.Parent}]; !present && !visited[o.Parent] {
			visited[o.Parent] = true
			origins = append(origins, other.origins[identity{app.Environment, o.Parent}]...)
		}
	}
	return declarer{}, failure{}, false
}
