package pair

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kubectl-drydock/drydock/lib/fleet"
)

// environmentRename maps an environment's name on the old side, from, to its name on the new side, to.
type environmentRename struct{ from, to string }

func (r environmentRename) toNewName(environment string) string {
	if environment == r.from {
		return r.to
	}
	return environment
}

func (r environmentRename) toOldName(environment string) string {
	return environmentRename{r.to, r.from}.toNewName(environment)
}

// finish classifies the records without an exact match, after both sides have been read completely.
func (w *walker) finish() (*Overview, error) {
	oldApps, newApps := w.old.listUnmatched(), w.new.listUnmatched()
	renamed := w.detectRename(oldApps, newApps)
	pairs := matchByPartialKey(oldApps, newApps, renamed)

	// Filtering a paired stream removes both records of an Application, so an unmatched record there is a real addition or removal.
	oldPartial, newPartial := !w.paired && w.old.isPartial(w.new), !w.paired && w.new.isPartial(w.old)
	skippedCount := 0
	for _, app := range slices.Concat(oldApps, newApps) {
		if app == nil {
			continue
		}
		p, partial := Pair{}, newPartial
		if slices.Contains(w.old.unmatched[getMatchKey(app)], app) {
			p = w.classifyRemoved(app, renamed)
		} else {
			p, partial = w.classifyAdded(app, renamed), oldPartial
		}
		if partial && (p.State == Added || p.State == Removed) {
			if !oldPartial || !newPartial {
				skippedCount++
				continue
			}
			p.State, p.Reason = NotChecked, "only one of the two filtered streams contains it"
		}
		pairs = append(pairs, p)
	}
	for _, p := range pairs {
		if err := w.emit(p); err != nil {
			return nil, err
		}
	}

	o := w.buildOverview(renamed)
	if skippedCount > 0 {
		o.Diagnostics = append(o.Diagnostics, fleet.CodeDiffPartial.Newf("a stream contains only part of its fleet, so only the Applications present on both sides are compared (%d left out)", skippedCount))
	} else if w.old.filtered || w.new.filtered {
		o.Diagnostics = append(o.Diagnostics, fleet.CodeDiffPartial.Newf("a stream was filtered after it was written, so only the Applications present are compared"))
	}
	return o, nil
}

// detectRename detects a renamed environment: either each side has exactly one, or one side has a single unnamed
// environment, which maps to the most similar one of the other side.
func (w *walker) detectRename(oldApps, newApps []*fleet.Application) environmentRename {
	before, after := w.old.listEnvironments(), w.new.listEnvironments()
	unnamed := []string{""}
	switch {
	case len(before) == 1 && len(after) == 1:
		return environmentRename{before[0], after[0]}
	case slices.Equal(before, unnamed) && !slices.Contains(after, ""):
		return environmentRename{"", findMostSimilarEnvironment(oldApps, newApps)}
	case slices.Equal(after, unnamed) && !slices.Contains(before, ""):
		return environmentRename{findMostSimilarEnvironment(newApps, oldApps), ""}
	}
	return environmentRename{}
}

// findMostSimilarEnvironment returns the environment in named that has the most Applications in common with unnamed.
func findMostSimilarEnvironment(unnamed, named []*fleet.Application) string {
	byName := map[fleet.Name]*fleet.Application{}
	for _, app := range unnamed {
		byName[getIdentity(app).name] = app
	}
	scores, best := map[string]int{}, ""
	for _, app := range named {
		counterpart, ok := byName[getIdentity(app).name]
		for _, matches := range []bool{ok, ok && counterpart.Destination == app.Destination, ok && counterpart.Digest == app.Digest, ok && getMatchKey(counterpart).origin == getMatchKey(app).origin} {
			if matches {
				scores[app.Environment]++
			}
		}
		if scores[app.Environment] > scores[best] {
			best = app.Environment
		}
	}
	return best
}

// matchByPartialKey pairs records of one identity by destination, then by origin,
// then in order. It sets those that it pairs to nil.
func matchByPartialKey(oldApps, newApps []*fleet.Application, renamed environmentRename) (pairs []Pair) {
	for _, reduceKey := range []func(matchKey) matchKey{
		func(k matchKey) matchKey { return k },
		func(k matchKey) matchKey { return matchKey{identity: k.identity, destination: k.destination} },
		func(k matchKey) matchKey {
			k.destination.Namespace = ""
			return matchKey{identity: k.identity, destination: k.destination}
		},
		func(k matchKey) matchKey { return matchKey{identity: k.identity, origin: k.origin} },
		func(k matchKey) matchKey { return matchKey{identity: k.identity} },
	} {
		unmatchedIndexes := map[matchKey][]int{}
		for i, app := range oldApps {
			if app != nil {
				k := reduceKey(getMatchKey(app))
				k.environment = renamed.toNewName(k.environment)
				unmatchedIndexes[k] = append(unmatchedIndexes[k], i)
			}
		}
		for j, app := range newApps {
			if app == nil {
				continue
			}
			if k := reduceKey(getMatchKey(app)); len(unmatchedIndexes[k]) > 0 {
				i := unmatchedIndexes[k][0]
				pairs = append(pairs, classify(oldApps[i], app))
				unmatchedIndexes[k], oldApps[i], newApps[j] = unmatchedIndexes[k][1:], nil, nil
			}
		}
	}
	return pairs
}

// classifyRemoved returns the state of an Application that only the old side has.
func (w *walker) classifyRemoved(app *fleet.Application, renamed environmentRename) Pair {
	d, f, isBlocked := w.new.findBlockingFailure(app, renamed.toNewName(app.Environment), w.old)
	switch {
	case !isBlocked:
		return Pair{Old: app, State: Removed}
	case f.status == fleet.Skipped:
		return Pair{Old: app, State: NotChecked, Reason: fmt.Sprintf("unknown, since %s was skipped", d)}
	default:
		return Pair{Old: app, State: Failed, Reason: fmt.Sprintf("unknown, since %s failed", d)}
	}
}

// classifyAdded returns the state of an Application that only the new side has.
func (w *walker) classifyAdded(app *fleet.Application, renamed environmentRename) Pair {
	if app.Status == fleet.Fail {
		return Pair{New: app, State: Failed, Reason: app.Error}
	}
	if d, _, isBlocked := w.old.findBlockingFailure(app, renamed.toOldName(app.Environment), w.new); isBlocked {
		return Pair{New: app, State: Fixed, Reason: fmt.Sprintf("unknown, since %s did not render", d)}
	}
	return Pair{New: app, State: Added}
}

func (d declarer) String() string {
	if d.kind == kindRoot {
		return d.name
	}
	return d.kind + " " + d.name
}

func (w *walker) buildOverview(renamed environmentRename) *Overview {
	o := &Overview{Old: w.old.listSettings(), New: w.new.listSettings(), Environments: w.new.listEnvironments()}
	for _, name := range w.old.listEnvironments() {
		o.Environments = append(o.Environments, renamed.toNewName(name))
	}
	slices.Sort(o.Environments)
	o.Environments = slices.Compact(o.Environments)

	// Every shard repeats the fleet-level records, so duplicates are removed.
	slices.SortFunc(w.unreached, func(a, b fleet.Unreached) int { return cmp.Compare(a.File, b.File) })
	o.Unreached = slices.Compact(w.unreached)
	seen := map[fleet.Diagnostic]bool{}
	for _, d := range w.new.diagnostics {
		if !seen[d] {
			seen[d] = true
			o.Diagnostics = append(o.Diagnostics, d)
		}
	}
	for _, d := range w.old.diagnostics {
		d.Environment = renamed.toNewName(d.Environment)
		o.OldDiagnostics = append(o.OldDiagnostics, d)
	}
	if renamed.from != renamed.to && renamed.from != "" && renamed.to != "" {
		o.Diagnostics = append(o.Diagnostics, fleet.CodeDiffEnvironments.Newf("the old side's only environment, %s, is compared with the new side's, %s", renamed.from, renamed.to))
	}

	for _, d := range w.new.listDeclarers() {
		f, state := w.new.failures[d], Failed
		previous, ok := w.old.failures[declarer{renamed.toOldName(d.environment), d.kind, d.name}]
		if f.status == fleet.Skipped || ok && haveEqualInputs(previous.inputs, f.inputs) {
			state = NotChecked
		}
		if state == NotChecked && f.optional {
			note := fleet.CodeDiffRootPassedOver.Newf("%s", f.message).WithLocation(f.file, f.line)
			note.Environment = d.environment
			o.Diagnostics = append(o.Diagnostics, note)
			continue
		}
		o.Problems = append(o.Problems, Problem{d.environment, d.kind, d.name, f.file, f.line, f.message, state})
	}
	w.addUnknowns(o, renamed)
	if w.paired || w.old.hasControlPlane && w.new.hasControlPlane {
		o.OldControlPlane, o.NewControlPlane = w.old.controlPlane, w.new.controlPlane
	}
	return o
}
