package pipeline

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/kubectl-drydock/drydock/lib/discover"
	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/argocd/diffrules"
	"github.com/kubectl-drydock/drydock/lib/internal/check/references"
	"github.com/kubectl-drydock/drydock/lib/internal/evaluate"
	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
	"github.com/kubectl-drydock/drydock/lib/internal/parallel"
)

// mayDiffer reports whether the two sides of u may have different manifests.
func (u *applicationPair) mayDiffer() bool {
	return len(u.reasons) > 0 || !slices.EqualFunc(u.base.apps, u.head.apps, func(before, after *discover.Application) bool { return before.Key == after.Key })
}

// findBrokenReferences returns the references in head that the changes among pairs break.
func findBrokenReferences(ctx context.Context, head *evaluate.Fleet, pairs []*applicationPair) (findings []fleet.Diagnostic) {
	index := slices.IndexFunc(pairs, func(u *applicationPair) bool { return u.head.fleet == head && u.base.fleet != nil && u.mayDiffer() })
	// An Application whose declaration failed looks removed.
	if index < 0 || len(head.FailedRoots) > len(pairs[index].base.fleet.FailedRoots) || len(head.FailedSets) > len(pairs[index].base.fleet.FailedSets) {
		return nil
	}
	env, isOwn := pairs[index].environment, map[*applicationPair]bool{}
	var before, after, others []*discover.Application
	for _, u := range pairs {
		if isOwn[u] = u.environment == env && u.mayDiffer() && !u.hasFailure(ctx); isOwn[u] {
			before, after = append(before, u.base.apps...), append(after, u.head.apps...)
		}
	}
	for _, u := range env.applications {
		if !isOwn[u] {
			others = append(others, u.head.apps...)
		}
	}
	owners := slices.Concat(after, others)
	oldResources, newResources := listResources(ctx, env.base, before, 0), listResources(ctx, head, after, 0)
	listOthers := sync.OnceValue(func() map[string][]references.Resource { return listResources(ctx, head, others, len(after)) })
	for _, cluster := range slices.Sorted(maps.Keys(oldResources)) {
		change := references.Change{Before: oldResources[cluster], After: newResources[cluster], ListUnchanged: func() []references.Resource { return listOthers()[cluster] }}
		for _, broken := range change.FindBroken() {
			app := owners[broken.Application]
			finding := fleet.CodeReferenceBroken.Newf("%s %s", diffrules.Identify(broken.Manifest), broken.Message)
			finding.Application = app.String()
			findings = append(findings, finding.WithDefaultLocation(head.LocateApplication(app)))
		}
	}
	return findings
}

// listResources returns the manifests of apps by cluster. The owner of those of apps[i] is firstIndex+i.
func listResources(ctx context.Context, f *evaluate.Fleet, apps []*discover.Application, firstIndex int) map[string][]references.Resource {
	byCluster := map[string][]references.Resource{}
	for i, manifests := range parallel.Map(apps, func(app *discover.Application) []manifest.Manifest {
		manifests, _, _ := f.GetManifests(ctx, app) // Its own record reports a failure.
		return manifests
	}) {
		cluster := f.GetCluster(apps[i]).ID()
		for _, m := range manifests {
			byCluster[cluster] = append(byCluster[cluster], references.Resource{Manifest: m, Application: firstIndex + i})
		}
	}
	return byCluster
}
