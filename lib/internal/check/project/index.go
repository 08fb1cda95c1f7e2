package project

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"slices"

	"github.com/argoproj/argo-cd/v3/pkg/apis/application"
	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"
	listers "github.com/argoproj/argo-cd/v3/pkg/client/listers/application/v1alpha1"
	"github.com/argoproj/argo-cd/v3/util/argo"
	"k8s.io/client-go/tools/cache"

	"github.com/kubectl-drydock/drydock/lib/discover"
	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/evaluate"
)

// defaultProject is the project that Argo CD creates, with no restrictions, if it does not exist.
const defaultProject = v1alpha1.DefaultAppProjectName

// projectIndex contains the AppProjects that are deployed to the cluster of one Argo CD installation.
type projectIndex struct {
	// namespace is the controller's namespace. Argo CD ignores projects in other namespaces.
	namespace string
	// definitions are sorted by name.
	definitions []*definition
	// activeByName maps each project name to its first definition in the controller's namespace.
	activeByName map[string]*definition
}

// definition is one AppProject manifest in the fleet.
type definition struct {
	*v1alpha1.AppProject
	fleet  *evaluate.Fleet
	object *discover.Object
	// decodeErr is the error from decoding object. conflict is a definition with the same name and a different spec.
	decodeErr error
	conflict  *definition
	// effective is the project merged with its scoped repositories and clusters and with
	// global projects. It is nil if decodeErr or conflict is set.
	effective *v1alpha1.AppProject
}

func newProjectIndex(ctx context.Context, f *evaluate.Fleet) *projectIndex {
	index := &projectIndex{definitions: collectDefinitions(f), activeByName: map[string]*definition{}}
	index.namespace = inferControllerNamespace(f, index.definitions)
	store := cache.NewIndexer(cache.MetaNamespaceKeyFunc, cache.Indexers{cache.NamespaceIndex: cache.MetaNamespaceIndexFunc})
	for _, d := range index.definitions {
		switch existing := index.activeByName[d.Name]; {
		case d.Namespace != index.namespace:
		case existing == nil:
			index.activeByName[d.Name] = d
			_ = store.Add(d.AppProject) // Add fails only for an object without metadata.
		case !reflect.DeepEqual(existing.Spec, d.Spec):
			existing.conflict = d
		}
	}
	if len(index.activeByName) == 0 {
		return index
	}
	lister, manager := listers.NewAppProjectLister(store), f.Settings.NewManager()
	for name, d := range index.activeByName {
		if d.decodeErr == nil && d.conflict == nil {
			// The lookup cannot fail: the project is in store, and settingsDB returns no error here.
			d.effective, _ = argo.GetAppProjectByName(ctx, name, lister, index.namespace, manager, settingsDB{settings: f.Settings})
		}
	}
	return index
}

func collectDefinitions(f *evaluate.Fleet) (definitions []*definition) {
	for _, o := range f.Objects {
		if o.Kind != application.AppProjectKind || f.IsOnRemoteCluster(o.Parent) {
			continue
		}
		d := &definition{AppProject: &v1alpha1.AppProject{}, fleet: f, object: o}
		d.decodeErr = o.Decode(d.AppProject)
		d.Name, d.Namespace = o.Name, o.Namespace
		if o.Parent != nil {
			d.Namespace = cmp.Or(d.Namespace, o.Parent.GetDestination().Namespace)
		}
		d.Namespace = cmp.Or(d.Namespace, f.Settings.Namespace)
		definitions = append(definitions, d)
	}
	slices.SortStableFunc(definitions, func(a, b *definition) int { return cmp.Compare(a.Name, b.Name) })
	return definitions
}

// inferControllerNamespace returns the namespace that all definitions share if that of the settings was only inferred, and otherwise the latter.
func inferControllerNamespace(f *evaluate.Fleet, definitions []*definition) string {
	const defaultNamespace = "argocd"
	isInferred := !f.Settings.Found && len(f.Settings.Params) == 0 && f.Settings.Namespace != defaultNamespace
	if isInferred && len(definitions) > 0 && !slices.ContainsFunc(definitions, func(d *definition) bool { return d.Namespace != definitions[0].Namespace }) {
		return definitions[0].Namespace
	}
	return f.Settings.Namespace
}

func (index *projectIndex) isEmpty() bool { return len(index.definitions) == 0 }

func (index *projectIndex) listActive() []*definition {
	return slices.SortedFunc(maps.Values(index.activeByName), func(a, b *definition) int { return cmp.Compare(a.Name, b.Name) })
}

// describeLocation returns the file that defines the project, or the Application that renders it.
func (d *definition) describeLocation() string {
	if d.object.File != "" {
		return d.object.File
	}
	return "the output of " + d.object.Parent.String()
}

// newFinding returns a diagnostic that is located at the project's definition.
func (d *definition) newFinding(code fleet.Code, format string, args ...any) fleet.Diagnostic {
	finding := code.Newf(format, args...).WithDefaultLocation(d.fleet.LocateObject(d.object))
	if d.object.File == "" {
		finding.Message += " (in " + d.describeLocation() + ")"
	}
	return finding
}
