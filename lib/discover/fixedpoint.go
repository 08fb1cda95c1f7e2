package discover

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/argocd/settings"
	"github.com/kubectl-drydock/drydock/lib/internal/parallel"
	"github.com/kubectl-drydock/drydock/lib/internal/tree"
	"github.com/kubectl-drydock/drydock/lib/internal/wardn"
)

// maxPasses allows one pass each for changes to the settings, the clusters and the APIs, after the first.
const maxPasses = 4

// discoverToFixedPoint discovers env. Settings, CRDs and the rendered forms of committed objects affect discovery itself, so it
// repeats until two passes agree. Renders are memoized, so a later pass repeats only those whose inputs changed.
func (s *Repository) discoverToFixedPoint(ctx context.Context, env *Environment) *Fleet {
	current, _ := s.resolveSettings(env, &Fleet{Objects: env.objects})
	var previous *Fleet
	for pass := 1; ; pass++ {
		f := s.newFleet(env, current)
		f.discoverGenerations(ctx, previous)
		used := current
		var findings []fleet.Diagnostic
		current, findings = s.resolveSettings(env, f)
		isConverged := current.ComputeDigest() == used.ComputeDigest() && f.hasConverged(ctx, previous)
		if !isConverged && pass < maxPasses && ctx.Err() == nil {
			previous = f
			continue
		}
		if isConverged {
			f.Settings = current.ForVersion(f.ArgoCDVersion)
		} else {
			findings = append(findings, fleet.CodeUnsettled.Newf("what the fleet renders keeps changing its own settings or Applications; the result of pass %d is shown", pass))
		}
		f.Diagnostics = append(f.Diagnostics, findings...)
		return f
	}
}

func (s *Repository) newFleet(env *Environment, current *settings.Settings) *Fleet {
	f := &Fleet{Environment: env, Repository: s, FailedRoots: slices.Clone(env.invalidFiles), Diagnostics: slices.Clone(env.findings)}
	switch {
	case s.Options.ArgoCDVersion != "":
		f.ArgoCDVersion, f.VersionReason = s.Options.ArgoCDVersion, "--argocd-version"
	case env.ArgoCDVersion != "":
		f.ArgoCDVersion, f.VersionReason = env.ArgoCDVersion, s.Config.File
	case current.Version != "":
		f.ArgoCDVersion, f.VersionReason = current.Version, current.VersionReason
	default:
		f.ArgoCDVersion, f.VersionReason = DefaultArgoCDVersion, "default"
	}
	f.Settings = current.ForVersion(f.ArgoCDVersion)
	return f
}

func (s *Repository) resolveSettings(env *Environment, found *Fleet) (*settings.Settings, []fleet.Diagnostic) {
	evidence := settings.Inputs{Clusters: env.fixtures.Clusters(), Values: &s.values, Local: func(url, revision string) tree.Tree {
		if !s.Tree.IsSelf(url) || !s.Tree.FollowsRevision(revision) {
			return nil
		}
		return s.Tree.Snapshot
	}}
	evidence.Namespace = cmp.Or(s.Options.ArgoCDNamespace, env.ArgoCDNamespace)
	for _, object := range found.Objects {
		switch {
		case isAccessSettings(object.Manifest):
		case !IsApplicationOrSet(object.Manifest):
			evidence.Objects = append(evidence.Objects, object.toSettingsObject())
		case wardn.IsApp(object.Manifest):
			// A Wardn App's namespace does not identify Argo CD's.
		case object.Namespace != "" && (object.Parent == nil || object.Parent.Entry != nil):
			evidence.RootNamespaces = append(evidence.RootNamespaces, object.Namespace)
		}
	}
	s.recordConsumers(evidence.Objects, found.Applications)
	for _, app := range found.Applications {
		if resource, isArgoCD := app.AsArgoCD(); isArgoCD {
			evidence.Applications = append(evidence.Applications, resource)
		}
	}
	return settings.Resolve(evidence)
}

// hasConverged reports whether another pass, with f as the previous fleet, would find the same objects.
func (f *Fleet) hasConverged(ctx context.Context, previous *Fleet) bool {
	var used map[*Object]*Object
	if previous != nil {
		used = previous.deduplicator.overrides
	}
	if !maps.EqualFunc(used, f.deduplicator.overrides, hasSameContent) {
		return false
	}
	crdDependents := slices.DeleteFunc(f.ListMembers(), func(app *Application) bool { return !app.dependsOnCRDs })
	return !slices.Contains(parallel.Map(crdDependents, func(app *Application) bool {
		return slices.EqualFunc(app.Children, newRenderedObjects(app, f.Repository.Inspector.Inspect(ctx, f, app, f).Objects), hasSameContent)
	}), false)
}
