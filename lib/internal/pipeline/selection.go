package pipeline

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubectl-drydock/drydock/lib/discover"
	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/evaluate"
)

// selection applies --app and --selector.
type selection struct {
	names    []string
	selector labels.Selector
}

func newSelection(options fleet.Options) (*selection, error) {
	selector, err := labels.Parse(options.Selector)
	if err != nil {
		return nil, fmt.Errorf("--selector: %w", err)
	}
	return &selection{options.Apps, selector}, nil
}

func (s *selection) selectsAll() bool {
	return len(s.names) == 0 && s.selector.Empty()
}

func (s *selection) Matches(app *discover.Application) bool {
	named := len(s.names) == 0 || slices.Contains(s.names, app.Name.Name) || slices.Contains(s.names, app.Name.String())
	return named && s.selector.Matches(labels.Set(app.Definition.GetLabels()))
}

// MayMiss reports whether an Application that a failure hides could be among the selected ones.
func (s *selection) MayMiss(f *evaluate.Fleet) bool {
	return len(s.names) == 0 || slices.ContainsFunc(s.names, func(name string) bool {
		return !slices.ContainsFunc(f.Applications, func(app *discover.Application) bool { return app.Name.Name == name || app.Name.String() == name })
	})
}

// findUnmatchedName returns a name that no side of any environment has.
func (s *selection) findUnmatchedName(environments []*environment) (string, bool) {
	for _, name := range s.names {
		one := selection{names: []string{name}, selector: labels.Everything()}
		if !slices.ContainsFunc(environments, func(env *environment) bool { return slices.ContainsFunc(env.applications, one.selectsPair) }) {
			return name, true
		}
	}
	return "", false
}

// selectsPair reports whether either side matches, so that a label change is not shown as a deletion.
func (s *selection) selectsPair(u *applicationPair) bool {
	return slices.ContainsFunc(u.base.apps, s.Matches) || slices.ContainsFunc(u.head.apps, s.Matches)
}

// apply returns the selected pairs, and the failed parents that may declare one: without them, an unknown Application would look
// absent.
func (s *selection) apply(ctx context.Context, env *environment) []*applicationPair {
	if s.selectsAll() {
		return env.applications
	}
	failedAncestors := map[fleet.Name]bool{}
	for _, u := range env.applications {
		if s.selectsPair(u) && len(u.base.apps) != len(u.head.apps) && env.base != nil && env.head != nil {
			env.addFailedAncestors(ctx, u, failedAncestors)
		}
	}
	mayMiss := env.head != nil && s.MayMiss(env.head)
	return slices.DeleteFunc(slices.Clone(env.applications), func(u *applicationPair) bool {
		isFailedParent := func(app *discover.Application) bool {
			return app.Err == nil && env.head.GetFailure(ctx, app).Err != nil && env.head.MayDeclareObjects(app)
		}
		return !s.selectsPair(u) && !failedAncestors[u.name] && (!mayMiss || !slices.ContainsFunc(u.head.apps, isFailedParent))
	})
}

// addFailedAncestors adds to chains the ancestors of u, up to each one that fails on either side.
func (env *environment) addFailedAncestors(ctx context.Context, u *applicationPair, chains map[fleet.Name]bool) {
	for _, app := range slices.Concat(u.base.apps, u.head.apps) {
		var chain []fleet.Name
		for parent := app.Parent; parent != nil && parent.Entry == nil; parent = parent.Parent {
			chain = append(chain, parent.Name)
			i, _ := slices.BinarySearchFunc(env.applications, parent.Name, func(u *applicationPair, name fleet.Name) int { return discover.CompareNames(u.name, name) })
			if env.applications[i].hasFailure(ctx) {
				for _, name := range chain {
					chains[name] = true
				}
			}
		}
	}
}

// hasFailure reports whether an Application of the pair is known to fail. It renders no new source.
func (u *applicationPair) hasFailure(ctx context.Context) bool {
	return slices.ContainsFunc(u.listSides(), func(h applicationSide) bool {
		return slices.ContainsFunc(h.apps, func(app *discover.Application) bool { return h.fleet.GetFailure(ctx, app).Err != nil })
	})
}

// selectShard assigns pairs round-robin. Every shard has the same list, so each pair is in exactly one.
func selectShard(pairs []*applicationPair, s fleet.Shard) []*applicationPair {
	if s.Count == 0 {
		return pairs
	}
	var own []*applicationPair
	for i := s.Index - 1; i < len(pairs); i += s.Count {
		own = append(own, pairs[i])
	}
	return own
}

// includesControlPlane reports whether the stream for request has ControlPlane and Entry records.
func includesControlPlane(request *fleet.Request) bool {
	return len(request.Apps) == 0 && request.Selector == "" && !request.List
}
