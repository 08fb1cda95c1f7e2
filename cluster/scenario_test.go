//go:build cluster

package cluster

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

// scenarioFile is scenarios.yaml, which describes the fields.
type scenarioFile struct {
	Templates templates
	Defaults  map[string]edits
	Scenarios map[string]struct {
		Old, New   map[string]edits
		Undeployed []string
	}
}

// commitContent is one side of all scenarios.
type commitContent struct {
	directories directories
	// resources contains the manifests that Applications deploy.
	resources map[resourceID]object
}

// scenarioSet contains every scenario, so that two commits and one diff cover them all.
type scenarioSet struct {
	old, new commitContent
	// resourceIDs lists the resources of both sides by scenario name.
	resourceIDs map[string][]resourceID
}

func getResourceID(manifest object) resourceID {
	group, _, hasGroup := strings.Cut(manifest.getString("apiVersion"), "/")
	if !hasGroup {
		group = ""
	}
	id := resourceID{Group: group, Kind: manifest.getString("kind"), Name: manifest.getString("metadata/name")}
	// Argo CD ignores the namespace of a cluster-scoped object.
	if id.Kind != "CustomResourceDefinition" {
		id.Namespace = manifest.getString("metadata/namespace")
	}
	return id
}

func loadScenarios(t *testing.T, repositoryURL string) *scenarioSet {
	t.Helper()
	file := readFixture[scenarioFile](t, "scenarios.yaml")
	allTemplates := readFixture[templates](t, "templates.yaml")
	maps.Copy(allTemplates, file.Templates)
	set := &scenarioSet{
		old:         commitContent{directories{}, map[resourceID]object{}},
		new:         commitContent{directories{}, map[resourceID]object{}},
		resourceIDs: map[string][]resourceID{},
	}
	for _, name := range listSortedKeys(file.Scenarios) {
		scenario, manifests := file.Scenarios[name], map[string]object{}
		editManifests(t, manifests, allTemplates, file.Defaults)
		editManifests(t, manifests, allTemplates, scenario.Old)
		set.addManifests(t, set.old, name, repositoryURL, manifests, nil)
		editManifests(t, manifests, allTemplates, scenario.New)
		set.addManifests(t, set.new, name, repositoryURL, manifests, scenario.Undeployed)
	}
	return set
}

// editManifests applies changes to manifests. Both are keyed by DIRECTORY/TEMPLATE/NAME.
func editManifests(t *testing.T, manifests map[string]object, allTemplates templates, changes map[string]edits) {
	t.Helper()
	for key, change := range changes {
		switch {
		case change == nil && manifests[key] == nil:
			t.Fatalf("there is no manifest %s to remove", key)
		case change == nil:
			delete(manifests, key)
		case manifests[key] == nil:
			manifests[key] = allTemplates.buildManifest(t, strings.Split(key, "/")[1], change)
		default:
			manifests[key] = manifests[key].applyEdits(change)
		}
	}
}

func (s *scenarioSet) addManifests(t *testing.T, side commitContent, scenario, repositoryURL string, manifests map[string]object, undeployed []string) {
	t.Helper()
	for _, key := range listSortedKeys(manifests) {
		parts := strings.Split(key, "/")
		manifest := manifests[key].substituteVariables(t, "$NAME", scenario+"-"+parts[2], "$SCENARIO", scenario, "$REPOSITORY", repositoryURL)
		if parts[0] == "bootstrap" {
			side.directories["bootstrap"] = append(side.directories["bootstrap"], manifest)
			continue
		}
		directory, id := scenario+"-"+parts[0], getResourceID(manifest)
		// A source directory must exist on both sides, even if it is empty on one.
		for _, content := range []directories{s.old.directories, s.new.directories} {
			if _, exists := content[directory]; !exists {
				content[directory] = nil
			}
		}
		side.directories[directory] = append(side.directories[directory], manifest)
		if !slices.Contains(undeployed, parts[0]) {
			side.resources[id] = manifest
		}
		if !slices.Contains(s.resourceIDs[scenario], id) {
			s.resourceIDs[scenario] = append(s.resourceIDs[scenario], id)
		}
	}
}

// listRemovedRoots returns the manifests that the new side removes from the bootstrap directory.
func (s *scenarioSet) listRemovedRoots() []object {
	return slices.DeleteFunc(slices.Clone(s.old.directories["bootstrap"]), func(oldRoot object) bool {
		return slices.ContainsFunc(s.new.directories["bootstrap"], func(root object) bool { return getResourceID(root) == getResourceID(oldRoot) })
	})
}
