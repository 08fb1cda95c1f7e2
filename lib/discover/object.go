package discover

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/argocd/settings"
	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
	"github.com/kubectl-drydock/drydock/lib/internal/wardn"
)

const (
	// wardnNamespace is where kubectl creates a Wardn App that names no namespace.
	wardnNamespace = "default"

	argoAPIVersion     = "argoproj.io/v1alpha1"
	kindApplication    = "Application"
	kindApplicationSet = "ApplicationSet"
	kindProject        = "AppProject"
)

// Object is a committed or rendered manifest that affects discovery: an Application, an ApplicationSet, a project or a settings
// object.
type Object struct {
	manifest.Manifest
	// File and Line locate a committed object.
	File string
	Line int
	// Parent is the Application or entry that rendered it, if it is not committed.
	Parent *Application

	// missingField is a required field that a committed Application or ApplicationSet does not have, or "".
	missingField string
	// included is set where a kustomization takes the object's file as a resource.
	included bool
	// committedForm is the committed object from which this one was rendered, or nil.
	committedForm *Object
}

func (o *Object) asCommitted() *Object {
	return cmp.Or(o.committedForm, o)
}

func isArgoCDKind(m manifest.Manifest, kind string) bool {
	return m.Kind == kind && m.APIVersion == argoAPIVersion
}

// IsApplicationOrSet reports whether m is an Application, an ApplicationSet or a Wardn App.
func IsApplicationOrSet(m manifest.Manifest) bool {
	return isArgoCDKind(m, kindApplication) || isArgoCDKind(m, kindApplicationSet) || wardn.IsApp(m)
}

// isSetting reports whether o is a settings object.
func (o *Object) isSetting() bool {
	return o.APIVersion != argoAPIVersion && !wardn.IsApp(o.Manifest)
}

// IsDiscoveryInput reports whether discovery reads m as an [Object].
func IsDiscoveryInput(m manifest.Manifest) bool {
	return IsApplicationOrSet(m) || isArgoCDKind(m, kindProject) || settings.IsRelevant(m) || isAccessSettings(m)
}

func isAccessSettings(m manifest.Manifest) bool {
	return m.Kind == "ConfigMap" && slices.Contains(accessSettingsNames, m.Name)
}

// accessSettingsNames are Argo CD's ConfigMaps that affect no render, but are part of the control plane.
var accessSettingsNames = []string{"argocd-rbac-cm", "argocd-notifications-cm", "argocd-ssh-known-hosts-cm", "argocd-tls-certs-cm", "argocd-gpg-keys-cm"}

// newRenderedObjects wraps the manifests that parent renders.
func newRenderedObjects(parent *Application, manifests []manifest.Manifest) []*Object {
	objects := make([]*Object, len(manifests))
	for i, m := range manifests {
		objects[i] = &Object{Manifest: m, Parent: parent}
	}
	return objects
}

// identity is the kind, namespace and name that identify an object in a cluster.
type identity struct {
	kind string
	fleet.Name
}

// getIdentity returns the identity of o. If o has no namespace, it uses the one in which o would be created.
func (o *Object) getIdentity(controllerNamespace string) identity {
	namespace := o.Namespace
	if wardn.IsApp(o.Manifest) && (o.Parent == nil || o.Parent.Entry != nil) {
		namespace = cmp.Or(namespace, wardnNamespace)
	}
	if o.Parent != nil {
		namespace = cmp.Or(namespace, o.Parent.GetDestination().Namespace)
	}
	return identity{o.Kind, fleet.Name{Namespace: cmp.Or(namespace, controllerNamespace), Name: cmp.Or(o.Name, o.GenerateName)}}
}

func (o *Object) getOrigin() fleet.Origin {
	origin := fleet.Origin{File: o.File, Line: o.Line}
	switch {
	case o.Parent == nil:
	case o.Parent.Entry != nil:
		origin.Entry = o.Parent.Entry.Path
	default:
		origin.Parent = o.Parent.Name
	}
	return origin
}

func (o *Object) toSettingsObject() settings.Object {
	evidence := settings.Object{Manifest: o.Manifest, File: o.File, Line: o.Line}
	if o.Parent != nil {
		evidence.Rendered, evidence.From = true, o.Parent.String()
		if o.Parent.Entry == nil {
			evidence.Destination = o.Parent.GetDestination()
		}
	}
	return evidence
}

// IsControllerKind reports whether kind is one of Argo CD's or Wardn's own, all of which are namespaced.
func IsControllerKind(kind schema.GroupKind) bool {
	return kind.Group == "argoproj.io" && slices.Contains([]string{kindApplication, kindApplicationSet, kindProject}, kind.Kind) ||
		kind.Group == fleet.WardnGroup && wardn.IsAppKind(kind.Kind)
}
