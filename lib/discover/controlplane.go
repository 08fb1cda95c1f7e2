package discover

import (
	"slices"

	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
)

// IsApplicationResource reports whether a manifest is an Application or a Wardn App.
func IsApplicationResource(m manifest.Manifest) bool {
	return IsApplicationOrSet(m) && !isArgoCDKind(m, kindApplicationSet)
}

// ListControlPlane returns, by file or entry, the projects, ApplicationSets
// and settings of the side's selected fleets that no Application deploys and
// no Entry record contains. environments maps each key to the fleets that use it.
func ListControlPlane(fleets []*Fleet) (objects map[string][]manifest.Manifest, environments map[string][]string) {
	deployed := map[*Object]bool{}
	for _, f := range fleets {
		f.markDeployed(deployed)
	}
	objects, environments = map[string][]manifest.Manifest{}, map[string][]string{}
	add := func(f *Fleet, file string, m manifest.Manifest) {
		if !slices.Contains(environments[file], f.Name) {
			environments[file] = append(environments[file], f.Name)
		}
		if environments[file][0] == f.Name || !slices.ContainsFunc(objects[file], func(other manifest.Manifest) bool { return slices.Equal(other.JSON, m.JSON) }) {
			objects[file] = append(objects[file], m)
		}
	}
	for _, f := range fleets {
		if !f.IsSelected() {
			continue
		}
		for _, o := range f.Objects {
			switch {
			case IsApplicationResource(o.Manifest):
			case o.Parent == nil && !deployed[o.asCommitted()]:
				add(f, o.File, o.Manifest)
			case o.Parent != nil && o.Parent.Entry != nil && IsApplicationOrSet(o.Manifest):
				add(f, o.Parent.Entry.Path, o.Manifest)
			}
		}
	}
	return objects, environments
}

// markDeployed adds the committed objects whose rendered form is in an Application or Entry record.
func (f *Fleet) markDeployed(deployed map[*Object]bool) {
	for o, parent := range f.deduplicator.renderedBy {
		deployed[o] = deployed[o] || parent.Entry == nil || !IsApplicationOrSet(o.Manifest)
	}
	type settingName struct{ kind, name string }
	renderers := map[settingName][]*Application{}
	for _, o := range f.Objects {
		if o.Parent != nil && o.isSetting() {
			renderers[settingName{o.Kind, o.Name}] = append(renderers[settingName{o.Kind, o.Name}], o.Parent)
		}
	}
	for _, o := range f.objects {
		if slices.ContainsFunc(renderers[settingName{o.Kind, o.Name}], func(app *Application) bool { return app.readsFile(f.Repository, o.File) }) {
			deployed[o] = true
		}
	}
}

// ListIgnoredObjects returns the objects of a committed file that discovery does not read.
func (s *Repository) ListIgnoredObjects(file string) []manifest.Manifest {
	content, _ := s.Tree.Snapshot.ReadFile(file) // A side without the file has no objects.
	var parser manifest.Parser
	var objects []manifest.Manifest
	for _, document := range manifest.Documents(manifest.DecodeText(content)) {
		manifests, _ := parser.Split(document) // Discovery reports parse errors.
		objects = append(objects, manifests...)
	}
	return slices.DeleteFunc(objects, func(m manifest.Manifest) bool { return m.Kind == "" || IsDiscoveryInput(m) })
}

// ContainsObject reports whether one of fleets has an object that is encoded as objectJSON.
func ContainsObject(fleets []*Fleet, objectJSON []byte) bool {
	return slices.ContainsFunc(fleets, func(f *Fleet) bool {
		return slices.ContainsFunc(f.Objects, func(o *Object) bool { return slices.Equal(o.JSON, objectJSON) })
	})
}
