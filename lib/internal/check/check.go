// Package check defines the input of the optional checks, which its subpackages implement and the renderer runs.
package check

import (
	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"

	"github.com/kubectl-drydock/drydock/lib/discover"
	"github.com/kubectl-drydock/drydock/lib/internal/evaluate"
	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
)

// Subject is the input of a check: one Application and its rendered manifests.
type Subject struct {
	*discover.Application
	Fleet *evaluate.Fleet
	// Resource has the project, sync options and ignore rules that apply. A Wardn App has none of those.
	Resource *v1alpha1.Application
	// IsListed is set if the command only lists Applications and does not render them.
	IsListed bool
	// IsRendered is false if the Application was only listed or failed to render.
	IsRendered bool
	// Manifests are the objects that Argo CD would apply. Unless secrets are shown, each
	// secret value is "masked:" followed by a digest, and cannot be validated against a schema.
	Manifests []manifest.Manifest
}

// NewSubject returns the Subject for app, which belongs to f.
func NewSubject(f *evaluate.Fleet, app *discover.Application, manifests []manifest.Manifest, isRendered bool) Subject {
	resource, isArgoCD := app.AsArgoCD()
	if destination := app.GetDestination(); !isArgoCD {
		resource = &v1alpha1.Application{Spec: v1alpha1.ApplicationSpec{Destination: v1alpha1.ApplicationDestination{Server: destination.Server, Name: destination.Name, Namespace: destination.Namespace}}}
	}
	return Subject{Application: app, Fleet: f, Resource: resource, IsRendered: isRendered, Manifests: manifests}
}
