package main

import (
	"fmt"
	"math"
	"strings"
)

// scale multiplies the size of every fleet.
type scale float64

// scaleCount returns count multiplied by s, and at least 1.
func (s scale) scaleCount(count int) int {
	return max(1, int(math.Round(float64(s)*float64(count))))
}

// fleetSpec names a benchmark fleet and its generator.
type fleetSpec struct {
	name     string
	generate func(scale) *repository
	// skipArgoCD is true for a fleet that Argo CD would take minutes to render.
	skipArgoCD bool
}

var fleetSpecs = []fleetSpec{
	{name: "apps-1000", generate: func(s scale) *repository { return generateSmallApps(s.scaleCount(1000)) }},
	{name: "apps-10000", generate: func(s scale) *repository { return generateSmallApps(s.scaleCount(10_000)) }, skipArgoCD: true},
	{name: "large-charts", generate: generateLargeCharts},
	{name: "huge-kustomization", generate: generateHugeKustomization},
	{name: "app-of-apps", generate: generateAppOfApps},
	{name: "jsonnet", generate: generateJsonnetApps},
	{name: "many-files", generate: generateManyFiles},
	{name: "long-history", generate: generateLongHistory},
	{name: "large-crd", generate: generateLargeCRD},
}

// generateSmallApps has equal numbers of releases of one chart, overlays of one base, and plain directories.
func generateSmallApps(count int) *repository {
	r := newRepository()
	r.addChart("service", 1)
	r.files["base/kustomization.yaml"] = "resources: [service.yaml]\n"
	r.files["base/service.yaml"] = expandTemplate("service.yaml", "web")
	for i := range count {
		switch name := fmt.Sprint("app-", i); i % 3 {
		case 0:
			r.addRoot(name, r.addRelease("service", name))
		case 1:
			r.files["overlays/"+name+"/kustomization.yaml"] = expandTemplate("kustomization.yaml", name, "@resources@", "../../base")
			r.addRoot(name, formatDirectorySource("overlays/"+name))
		default:
			r.files["plain/"+name+"/service.yaml"] = expandTemplate("service.yaml", name)
			r.addRoot(name, formatDirectorySource("plain/"+name))
		}
	}
	return r
}

// generateManyFiles is a monorepo: 30 Applications among 100,000 other files, of which one in ten is YAML.
func generateManyFiles(s scale) *repository {
	r := generateSmallApps(s.scaleCount(30))
	for i := range s.scaleCount(100_000) {
		name := fmt.Sprintf("src/team-%d/package-%d/file-%d", i/1000, i/20%50, i%20)
		if i%10 == 0 {
			r.files[name+".yaml"] = fmt.Sprintf("fixture: %d\n", i)
		} else {
			r.files[name+".go"] = fmt.Sprintf("package p\n\nconst Number = %d\n", i)
		}
	}
	return r
}

// generateLongHistory returns 30 Applications and 50,000 commits, of which 2,000 follow the merge base.
func generateLongHistory(s scale) *repository {
	r := generateSmallApps(s.scaleCount(30))
	r.commitsBefore, r.commitsAfter = s.scaleCount(48_000), s.scaleCount(2000)
	return r
}

// generateLargeCRD is one CRD of 5 MB, with a field on each line, and the change edits every field.
func generateLargeCRD(s scale) *repository {
	r := newRepository()
	var fields strings.Builder
	for i := 0; fields.Len() < s.scaleCount(5_000_000); i++ {
		fields.WriteString(expandTemplate("crd-line.yaml", fmt.Sprint("field", i)))
	}
	r.editedFile = "crds/large.yaml"
	r.files[r.editedFile] = expandTemplate("crd.yaml", "large", "@group@", "example.com") + fields.String()
	r.addRoot("crds", formatDirectorySource("crds"))
	return r
}

// generateLargeCharts has three charts that are mostly CRDs, as operators' are, each in four environments.
func generateLargeCharts(s scale) *repository {
	r := newRepository()
	var fields strings.Builder
	for i := range s.scaleCount(250) {
		fields.WriteString(expandTemplate("crd-field.yaml", fmt.Sprint("field", i)))
	}
	for _, chart := range []string{"monitoring", "mesh", "database"} {
		r.addChart(chart, s.scaleCount(40))
		for i := range s.scaleCount(10) {
			kind := fmt.Sprint("kind", i)
			r.files["charts/"+chart+"/crds/"+kind+".yaml"] = expandTemplate("crd.yaml", kind, "@group@", chart+".example.com") + fields.String()
		}
		for _, environment := range []string{"dev", "test", "staging", "production"} {
			r.addRoot(chart+"-"+environment, r.addRelease(chart, chart+"-"+environment))
		}
	}
	return r
}

// generateHugeKustomization returns a single Application, so no work can be parallelised or skipped.
func generateHugeKustomization(s scale) *repository {
	r := newRepository()
	var resources []string
	for i := range s.scaleCount(250) {
		name := fmt.Sprint("service-", i)
		r.files["all/"+name+".yaml"] = expandTemplate("service.yaml", name)
		resources = append(resources, name+".yaml")
	}
	r.editedFile = "all/kustomization.yaml"
	r.files[r.editedFile] = expandTemplate("kustomization.yaml", "all", "@resources@", strings.Join(resources, ", "))
	r.addRoot("all", formatDirectorySource("all"))
	return r
}

// generateAppOfApps is a chain of parents. Each renders three releases and the next parent, and the change is in the deepest release.
func generateAppOfApps(s scale) *repository {
	r := newRepository()
	r.addChart("service", 1)
	r.files["charts/parent/Chart.yaml"] = expandTemplate("Chart.yaml", "parent")
	r.files["charts/parent/templates/children.yaml"] = expandTemplate("children.yaml", "")
	parent := func(level int) (name, source string) {
		name = fmt.Sprint("level-", level)
		return name, formatHelmSource("parent", name)
	}
	depth := s.scaleCount(12) + 1
	for level := range depth {
		name, _ := parent(level)
		values := "children:\n"
		addChild := func(name, source string) { values += fmt.Sprintf("  - {name: %s, source: {%s}}\n", name, source) }
		for i := range 3 {
			child := fmt.Sprint(name, "-service-", i)
			addChild(child, r.addRelease("service", child))
		}
		if level+1 < depth {
			addChild(parent(level + 1))
		}
		r.files[formatValuesPath(name)] = values
	}
	r.addRoot(parent(0))
	return r
}

// generateJsonnetApps returns Applications that import one Jsonnet library.
func generateJsonnetApps(s scale) *repository {
	r := newRepository()
	r.files["lib/service.libsonnet"] = expandTemplate("service.libsonnet", "")
	for i := range s.scaleCount(200) {
		name := fmt.Sprint("service-", i)
		r.editedFile = "services/" + name + "/main.jsonnet"
		r.files[r.editedFile] = expandTemplate("main.jsonnet", name)
		r.addRoot(name, formatDirectorySource("services/"+name)+", directory: {jsonnet: {libs: [lib]}}")
	}
	return r
}

// addChart adds a chart in which each component is a ConfigMap, a Deployment and a Service.
func (r *repository) addChart(name string, components int) {
	dir := "charts/" + name + "/"
	r.files[dir+"Chart.yaml"] = expandTemplate("Chart.yaml", name)
	r.files[dir+"values.yaml"] = expandTemplate("values.yaml", name)
	r.files[dir+"templates/_helpers.tpl"] = expandTemplate("_helpers.tpl", name)
	for i := range components {
		component := fmt.Sprint("part", i)
		r.files[dir+"templates/"+component+".yaml"] = expandTemplate("component.yaml", component)
	}
}

// addRelease adds the values file of a release, sets it as editedFile, and returns the release's source.
func (r *repository) addRelease(chart, name string) string {
	r.editedFile = formatValuesPath(name)
	r.files[r.editedFile] = expandTemplate("overrides.yaml", name)
	return formatHelmSource(chart, name)
}

func formatValuesPath(release string) string { return "values/" + release + ".yaml" }

func formatHelmSource(chart, name string) string {
	return fmt.Sprintf("%s, helm: {valueFiles: [/%s]}", formatDirectorySource("charts/"+chart), formatValuesPath(name))
}

func formatDirectorySource(path string) string {
	return fmt.Sprintf("repoURL: %q, path: %s", originURL, path)
}
