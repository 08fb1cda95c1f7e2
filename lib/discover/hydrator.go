package discover

import (
	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"

	"github.com/kubectl-drydock/drydock/lib/render"
)

// selectDefinition returns the definition that app is planned from. A hydrated Application is planned from its dry source, unless only
// its sync source is in this tree: a change then edits the hydrated manifests, which are what Argo CD compares.
func (f *Fleet) selectDefinition(app *Application) Definition {
	resource, isArgoCD := app.AsArgoCD()
	if !isArgoCD || resource.Spec.SourceHydrator == nil {
		return app.Definition
	}
	isInTree := func(source v1alpha1.ApplicationSource) bool {
		return f.Repository.Tree.IsSelf(source.RepoURL) && f.Repository.Tree.FollowsRevision(source.TargetRevision)
	}
	syncSource := resource.Spec.SourceHydrator.GetSyncSource()
	if !isInTree(syncSource) || isInTree(resource.Spec.SourceHydrator.GetDrySource()) || render.CheckHydrator(resource) != nil {
		return app.Definition
	}
	hydrated := resource.DeepCopy()
	hydrated.Spec.SourceHydrator, hydrated.Spec.Source, hydrated.Spec.Sources = nil, &syncSource, nil
	return ArgoCDApplication{hydrated}
}
