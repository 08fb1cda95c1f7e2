package pipeline

import (
	"bytes"
	"context"
	"path"
	"slices"

	"github.com/kubectl-drydock/drydock/lib/discover"
	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/config"
	"github.com/kubectl-drydock/drydock/lib/internal/evaluate"
	"github.com/kubectl-drydock/drydock/lib/internal/parallel"
	"github.com/kubectl-drydock/drydock/lib/internal/source"
	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

// isConfigurationEdited reports whether the sides differ in .drydock.yaml or in a fixture that it names.
func isConfigurationEdited(p *sidePair) bool {
	files := []string{p.head.Config.File, p.base.Config.File}
	for _, f := range slices.Concat(p.head.fleets, p.base.fleets) {
		files = append(files, f.ListFixtureFiles()...)
	}
	return slices.ContainsFunc(files, func(file string) bool {
		if file == "" {
			return false
		}
		before, _ := p.base.ReadFile(file) // A missing file has no content.
		after, _ := p.head.ReadFile(file)
		return !bytes.Equal(before, after)
	})
}

// discoverUnderBaselineConfiguration discovers both trees of primary again with the baseline's
// configuration and fixtures, or by inference if it has none. It returns nil if the change edits neither.
func (r *run) discoverUnderBaselineConfiguration(ctx context.Context, primary *sidePair) (*sidePair, error) {
	if primary.base == nil || !isConfigurationEdited(primary) {
		return nil, nil
	}
	baseConfig, err := config.Load(primary.trees.Base.Snapshot, primary.trees.Base.Dir)
	if err != nil {
		baseConfig = &config.Config{} // The primary pair reports the error.
	}
	return r.discoverWith(ctx, primary.opened, func(trees *source.Versions) (*sidePair, error) { return r.newSidePair(trees, baseConfig, baseConfig) })
}

// listBaselineComparisons returns the changes that baseline shows and primary does not.
func (s *streamWriter) listBaselineComparisons(ctx context.Context, primary []*environment, baseline *sidePair) []*fleet.BaselineComparison {
	shown := map[fleet.Name][]*applicationPair{}
	for _, env := range primary {
		for _, u := range env.applications {
			shown[u.name] = append(shown[u.name], u)
		}
	}
	var pairs []*applicationPair
	for _, env := range pairEnvironments(baseline.head, baseline.base) {
		selected := slices.DeleteFunc(slices.Clone(env.applications), func(u *applicationPair) bool { return !s.selection.selectsPair(u) })
		markChanged(ctx, selected)
		for _, u := range selected {
			if len(u.reasons) > 0 && (len(u.head.apps) > 0 || !isRelocated(ctx, env, u)) {
				pairs = append(pairs, u)
			}
		}
	}
	return slices.Concat(parallel.Map(pairs, func(u *applicationPair) []*fleet.BaselineComparison {
		before, after := s.renderSides(ctx, u)
		if isSameOutput(before, after) || slices.ContainsFunc(shown[u.name], func(other *applicationPair) bool {
			otherBefore, otherAfter := s.renderSides(ctx, other)
			return isSameOutput(before, otherBefore) && isSameOutput(after, otherAfter)
		}) {
			return nil
		}
		comparisons := make([]*fleet.BaselineComparison, max(len(before), len(after)))
		for i := range comparisons {
			comparisons[i] = &fleet.BaselineComparison{}
			if i < len(before) {
				comparisons[i].Old = before[i]
			}
			if i < len(after) {
				comparisons[i].New = after[i]
			}
		}
		return comparisons
	})...)
}

// renderSides returns the records of both sides of u, with manifests.
func (s *streamWriter) renderSides(ctx context.Context, u *applicationPair) (before, after []*fleet.Application) {
	full := s.recorder
	full.changedOnly, full.checks = false, checks{}
	records := full.buildRecords(ctx, u)
	return records[:len(u.base.apps)], records[len(u.base.apps):]
}

func isSameOutput(a, b []*fleet.Application) bool {
	return slices.EqualFunc(a, b, func(x, y *fleet.Application) bool {
		return x.Status == y.Status && x.Digest == y.Digest && x.Server == y.Server && bytes.Equal(x.Object, y.Object) && (x.Status == fleet.Pass || x.Inputs == y.Inputs)
	})
}

// isRelocated reports whether an Application is absent from the head only because the baseline's configuration
// cannot follow the change: its root declares nothing any more, or something that may declare it fails.
func isRelocated(ctx context.Context, env *environment, u *applicationPair) bool {
	if env.head == nil {
		return true
	}
	app := u.base.apps[0]
	for ancestor := app; ancestor != nil; ancestor = ancestor.Parent {
		if slices.ContainsFunc(env.head.FailedSets, func(set *discover.FailedSet) bool { return set.Record.Name == ancestor.Origin.Set.Name }) ||
			slices.ContainsFunc(env.head.Applications, func(other *discover.Application) bool {
				return other.Name == ancestor.Name && env.head.GetFailure(ctx, other).Err != nil
			}) {
			return true
		}
	}
	root := findRoot(env.base, app)
	return !slices.ContainsFunc(env.head.Applications, func(other *discover.Application) bool { return findRoot(env.base, other) == root })
}

// findRoot returns the path of the root of f from which app descends.
func findRoot(f *evaluate.Fleet, app *discover.Application) string {
	origin := app.Origin
	for app.Parent != nil && origin.File == "" {
		app = app.Parent
		origin = app.Origin
	}
	for _, root := range f.Roots {
		if root.Path != "" && tree.IsWithin(root.Path, origin.File) {
			return root.Path
		}
	}
	return path.Join(origin.Entry, origin.File)
}
