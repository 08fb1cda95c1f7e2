package e2e

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"

	"github.com/kubectl-drydock/drydock/internal/remotetest"
)

// platformURL is a second repository, which only --repo-map can supply.
const platformURL = "https://git.example.com/org/platform.git"

// component is a part of a generated repository, with one edit that affects its Application.
type component struct {
	baseline, platform remotetest.Files
	// edit maps each changed file to its new content, or to "" if it is deleted.
	edit map[string]string
	// isUnknown is set if no run can determine the effect of edit.
	isUnknown bool
}

// componentGenerators each build a component whose Application is called name.
var componentGenerators = []struct {
	name     string
	generate func(random *rand.Rand, name string) component
}{
	{"directory-name", func(random *rand.Rand, name string) component {
		directory := chooseRandom(random, "apps/docs", "examples", "apps/test", "samples", "testdata") + "/" + name
		c := generateLeaf(random, directory+"/manifests")
		c.baseline[directory+"/application.yaml"] = formatApplicationWithSource(name, "path: "+directory+"/manifests")
		return c
	}},
	{"templated-type", func(random *rand.Rand, name string) component {
		c := generateLeaf(random, name)
		child := strings.NewReplacer(chooseRandom(random,
			[]string{"argoproj.io/v1alpha1", "{{ .Values.group }}.io/v1alpha1"},
			[]string{"argoproj.io/v1alpha1", "{{ .Values.group }}.io/v1alpha1", "kind: Application", "kind: {{ .Values.prefix }}lication"},
		)...).Replace(formatApplicationWithSource(name, "path: "+name))
		c.addParentChart(name, child, "group: argoproj\nprefix: App\n")
		return c
	}},
	{"failing-parent", func(random *rand.Rand, name string) component {
		c := generateLeaf(random, name)
		c.addParentChart(name, formatApplicationWithSource(name, "path: "+name)+"# {{ required `v is required` .Values.v }}\n", "{}\n")
		c.isUnknown = true
		return c
	}},
	{"cluster-generator", func(random *rand.Rand, name string) component {
		c := generateLeaf(random, name+"/east")
		c.baseline["apps/"+name+".yaml"] = strings.NewReplacer("name: bad", "name: "+name, "path: ok", "path: '"+name+chooseRandom(random, "/east'", "/{{.name}}'")).
			Replace(formatApplicationSet("{clusters: {selector: {matchLabels: {tier: production}}}}", name))
		return c
	}},
	{"remote-parent", func(random *rand.Rand, name string) component {
		c := generateLeaf(random, name)
		c.baseline["apps/"+name+".yaml"] = formatRemoteApplication("parent-of-"+name, platformURL, "path: "+name)
		c.platform = remotetest.Files{name + "/child.yaml": formatApplicationWithSource(name, "path: "+name)}
		// The ref source names this repository. A parent that only names another makes nothing unknown.
		c.baseline["apps/"+name+".yaml"] = strings.NewReplacer("source: {", "sources: [{repoURL: '"+originURL+"', ref: values}, {", "}}\n", "}]}\n").Replace(c.baseline["apps/"+name+".yaml"])
		return c
	}},
	{"remote-base", func(random *rand.Rand, name string) component {
		kustomization := "resources: [map.yaml, '" + platformURL + "//" + name + "']\n"
		return component{
			baseline: remotetest.Files{"apps/" + name + ".yaml": formatApplicationWithSource(name, "path: "+name), name + "/kustomization.yaml": kustomization, name + "/map.yaml": formatConfigMap(name, "old")},
			platform: remotetest.Files{name + "/kustomization.yaml": "resources: [map.yaml]\n", name + "/map.yaml": formatConfigMap("base", "old")},
			edit:     chooseRandom(random, map[string]string{name + "/kustomization.yaml": "resources: [map.yaml]\n"}, map[string]string{name + "/map.yaml": formatConfigMap(name, "new")}),
		}
	}},
	{"configuration-edit", func(random *rand.Rand, name string) component {
		template := "{{ if semverCompare `>=1.25-0` .Capabilities.KubeVersion.Version }}\n" + formatConfigMap(name, "new") + "{{ end }}\n"
		c := component{
			baseline: remotetest.Files{"apps/" + name + ".yaml": formatApplicationWithSource(name, "path: "+name), name + "/Chart.yaml": minimalChart, name + "/templates/old.yaml": minimalConfigMap},
			edit:     map[string]string{name + "/templates/new.yaml": template, ".drydock.yaml": chooseRandom(random, "kubeVersion: 1.24.0\n", "environments: {main: {entries: [apps/stable.yaml]}}\n", "exclude: [apps/"+name+".yaml, "+name+"]\n")},
		}
		if chooseRandom(random, true, false) {
			c.baseline[".drydock.yaml"] = "kubeVersion: 1.33.0\n"
		}
		return c
	}},
}

func formatConfigMap(name, value string) string {
	return fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: %s}\ndata: {value: %s}\n", name, value)
}

// generateLeaf returns a directory of manifests, with an edit that modifies, adds or deletes one.
func generateLeaf(random *rand.Rand, directory string) component {
	return component{
		baseline: remotetest.Files{directory + "/a.yaml": formatConfigMap("a", "old"), directory + "/b.yaml": formatConfigMap("b", "old")},
		edit: chooseRandom(random,
			map[string]string{directory + "/a.yaml": formatConfigMap("a", "new")},
			map[string]string{directory + "/c.yaml": formatConfigMap("c", "new")},
			map[string]string{directory + "/b.yaml": ""}),
	}
}

// addParentChart adds an Application whose chart has the template child.
func (c component) addParentChart(name, child, values string) {
	parent := "parent-of-" + name
	maps.Copy(c.baseline, remotetest.Files{
		"apps/" + parent + ".yaml": formatApplicationWithSource(parent, "path: "+parent),
		parent + "/Chart.yaml":     minimalChart, parent + "/values.yaml": values, parent + "/templates/child.yaml": child,
	})
}

// generateRepository returns the component at editedIndex, called "edited", among up to three unedited ones.
func generateRepository(random *rand.Rand, editedIndex int) component {
	c := componentGenerators[editedIndex].generate(random, "edited")
	baseline := remotetest.Files{"apps/stable.yaml": formatApplicationWithSource("stable", "path: stable"), "stable/a.yaml": minimalConfigMap}
	platform := remotetest.Files{"README.md": "Platform\n"}
	for i := range random.IntN(4) {
		other := chooseRandom(random, componentGenerators...).generate(random, fmt.Sprint("other", i))
		maps.Copy(baseline, other.baseline)
		maps.Copy(platform, other.platform)
	}
	maps.Copy(baseline, c.baseline)
	maps.Copy(platform, c.platform)
	c.baseline, c.platform = baseline, platform
	return c
}
