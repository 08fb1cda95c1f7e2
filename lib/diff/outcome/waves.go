package outcome

import (
	"cmp"
	"math"
	"slices"
)

// step is the position of a task in a sync. The tasks of one step run regardless of each other's failures.
type step struct {
	phase phase
	wave  int
}

func (a step) compare(b step) int {
	return cmp.Or(cmp.Compare(a.phase, b.phase), cmp.Compare(a.wave, b.wave))
}

// computeSteps mirrors the order of getSyncTasks, which reverses the waves of prune tasks and applies PruneLast.
func (s *Sync) computeSteps() map[*Resource]step {
	var pruneWaves []int
	for _, r := range s.Resources {
		if r.requiresPruning() {
			pruneWaves = append(pruneWaves, r.Old.wave)
		}
	}
	slices.Sort(pruneWaves)
	pruneWaves = slices.Compact(pruneWaves)
	steps := map[*Resource]step{}
	for _, r := range s.Resources {
		switch {
		case r.New != nil && len(r.New.phases) > 0:
			steps[r] = step{r.New.phases[0], r.New.wave}
		case !r.requiresPruning():
		case r.Old.options.has("PruneLast=true") || s.getOptions().has("PruneLast=true"):
			steps[r] = step{mainSync, math.MaxInt}
		default:
			steps[r] = step{mainSync, pruneWaves[len(pruneWaves)-1-slices.Index(pruneWaves, r.Old.wave)]}
		}
	}
	return steps
}

// blockLaterWaves mirrors syncContext.Sync and runTasks: a failed task stops the later steps, and a prune that
// needs a confirmation also stops its own.
func (s *Sync) blockLaterWaves() {
	steps := s.computeSteps()
	needsConfirmation := func(r *Resource) bool {
		return r.New == nil && r.requiresPruning() && s.getOptionValue(r.Old, "Prune") == "confirm"
	}
	var first *Resource
	for _, r := range s.Resources {
		if r.Outcome != Failed && !needsConfirmation(r) {
			continue
		}
		if order := steps[r].compare(steps[first]); first == nil || order < 0 || order == 0 && needsConfirmation(r) && !needsConfirmation(first) {
			first = r
		}
	}
	switch {
	case first == nil:
	case needsConfirmation(first):
		s.blockTasks(newPrediction(Pending, "the sync waits for the confirmation to prune "+first.ID.String()),
			func(r *Resource) bool { return steps[r].compare(steps[first]) >= 0 })
	default:
		s.blockTasks(newPrediction(Pending, "the sync fails in an earlier wave, at "+first.ID.String()),
			func(r *Resource) bool { return steps[r].compare(steps[first]) > 0 })
	}
}
