package settings

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"
	"helm.sh/helm/v3/pkg/strvals"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
	"github.com/kubectl-drydock/drydock/lib/internal/memo"
	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

const chartName = "argo-cd"

// installSourceReader reads settings from the sources of an Application that may install Argo CD. Rendered output
// takes precedence over them. Missing and invalid files are skipped, since rendering reports them.
type installSourceReader struct {
	*collector
	app    *v1alpha1.Application
	from   origin
	inputs Inputs
}

func (f *collector) readApplication(app *v1alpha1.Application, inputs Inputs) {
	namespace := app.Spec.Destination.Namespace
	// Avoid reading the files of Applications that are unlikely to install Argo CD.
	mayInstallArgoCD := namespace == defaultNamespace || namespace == app.Namespace || strings.Contains(app.Name, "argo")
	for _, source := range app.Spec.GetSources() {
		isChart := path.Base(cmp.Or(source.Chart, source.RepoURL)) == chartName && (source.Chart != "" || source.IsOCI())
		if !mayInstallArgoCD && !isChart {
			continue
		}
		i := installSourceReader{f, app, origin{
			precedence: declared, namespace: namespace, destination: getDestination(app),
			description: "the source of Application " + app.Name,
		}, inputs}
		switch {
		case isChart:
			i.readValues(i.loadValueLayers(source), "")
		case strings.HasSuffix(strings.TrimSuffix(source.RepoURL, ".git"), "argoproj/argo-cd"):
			i.addVersion(i.from, installURL, source.TargetRevision)
		case source.Path != "":
			i.readChart(source)
			i.readKustomization(source, source.Path, map[string]bool{})
		}
	}
}

// readFile returns a file of a source's repository, and reports whether it could.
func (i installSourceReader) readFile(source v1alpha1.ApplicationSource, name string) ([]byte, bool) {
	if i.inputs.Local == nil || source.Chart != "" {
		return nil, false
	}
	files := i.inputs.Local(source.RepoURL, source.TargetRevision)
	if files == nil {
		return nil, false
	}
	resolved, err := tree.Resolve(files, name)
	if err != nil || resolved.Kind != tree.File {
		return nil, false
	}
	content, err := files.ReadFile(resolved.Name)
	return content, err == nil && manifest.CheckAliases(content) == nil
}

// decodeFile reads the YAML file name into target, and reports whether it succeeded.
func (i installSourceReader) decodeFile(source v1alpha1.ApplicationSource, name string, target any) bool {
	content, ok := i.readFile(source, name)
	return ok && yaml.Unmarshal(content, target) == nil
}

// ParsedValues memoizes parsed Helm values by their text. Those of the argo-cd chart
// are large, and are read for every side and discovery pass.
type ParsedValues = memo.Map[string, map[string]any]

// readChart reads a committed copy of the chart, or a chart that depends on it.
func (i installSourceReader) readChart(source v1alpha1.ApplicationSource) {
	var chart struct {
		Name, AppVersion string
		Dependencies     []struct{ Name, Alias string }
	}
	if !i.decodeFile(source, path.Join(source.Path, "Chart.yaml"), &chart) {
		return
	}
	for _, dependency := range chart.Dependencies {
		if dependency.Name == chartName {
			i.readValues(i.loadValueLayers(source), cmp.Or(dependency.Alias, chartName))
			return
		}
	}
	if chart.Name == chartName {
		i.addVersion(i.from, appVersion, chart.AppVersion)
		i.readValues(i.loadValueLayers(source), "")
	}
}

// loadValueLayers returns the values layers of a Helm source, by ascending precedence.
func (i installSourceReader) loadValueLayers(source v1alpha1.ApplicationSource) []map[string]any {
	helm := cmp.Or(source.Helm, &v1alpha1.ApplicationSourceHelm{})
	var layers []map[string]any
	add := func(content []byte) {
		layer, err := cmp.Or(i.inputs.Values, new(ParsedValues)).Do(string(content), func() (layer map[string]any, err error) {
			err = yaml.Unmarshal(content, &layer)
			return layer, err
		})
		if err == nil {
			layers = append(layers, layer)
		}
	}
	for _, name := range slices.Concat([]string{"values.yaml"}, helm.ValueFiles) {
		valuesSource := source
		if ref, rest, _ := strings.Cut(name, "/"); strings.HasPrefix(ref, "$") {
			for _, other := range i.app.Spec.Sources {
				if other.Ref == ref[1:] {
					valuesSource, name = other, rest
				}
			}
		} else if !path.IsAbs(name) {
			name = path.Join(source.Path, name)
		}
		if content, ok := i.readFile(valuesSource, name); ok {
			add(content)
		}
	}
	add(helm.ValuesYAML())
	for _, parameter := range helm.Parameters {
		if layer, err := strvals.ParseString(parameter.Name + "=" + strings.ReplaceAll(parameter.Value, ",", `\,`)); err == nil {
			layers = append(layers, layer)
		}
	}
	return layers
}

// readValues records the settings that the argo-cd chart would render from layers.
// key is the chart's name or alias if it is a dependency.
func (i installSourceReader) readValues(layers []map[string]any, key string) {
	// section merges the map at fields across layers. A later null removes a key.
	section := func(fields ...string) map[string]string {
		if key != "" {
			fields = slices.Insert(fields, 0, key)
		}
		joined := map[string]string{}
		for _, layer := range layers {
			found, _, _ := unstructured.NestedFieldNoCopy(layer, fields...)
			values, _ := found.(map[string]any)
			for name, value := range values {
				joined[name] = formatScalar(value)
			}
		}
		return joined
	}
	from := i.from
	from.namespace = cmp.Or(section()["namespaceOverride"], from.namespace)
	if config := section("configs", "cm"); config["create"] != "false" {
		if _, set := config[instanceLabelKey]; !set {
			// The chart's default, which is not Argo CD's.
			config[instanceLabelKey] = "argocd.argoproj.io/instance"
		}
		i.entries = append(i.entries, settingSource{origin: from, category: categoryConfig, data: removeEmptyValues(config)})
	}
	if params := section("configs", "params"); params["create"] != "false" {
		delete(params, "create")
		delete(params, "annotations")
		i.entries = append(i.entries, settingSource{origin: from, category: categoryParams, data: removeEmptyValues(params)})
	}
	i.readChartPlugins(from, layers, key)
	i.addVersion(from, imageTag, cmp.Or(section("repoServer", "image")["tag"], section("global", "image")["tag"]))
}

var installURLPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`argoproj/argo-cd(?:/(?:refs/(?:tags|heads)/)?([^/]+)/manifests/|\b.*[?&]ref=([^&]+))`)
})

// readKustomization looks for upstream's manifests in a kustomization and its local bases.
func (i installSourceReader) readKustomization(source v1alpha1.ApplicationSource, dir string, seen map[string]bool) {
	if seen[dir] {
		return
	}
	seen[dir] = true
	var kustomization struct {
		Resources, Bases []string
		Images           []struct{ Name, NewTag string }
	}
	if !slices.ContainsFunc([]string{"kustomization.yaml", "kustomization.yml", "Kustomization"}, func(name string) bool {
		return i.decodeFile(source, path.Join(dir, name), &kustomization)
	}) {
		return
	}
	for _, image := range kustomization.Images {
		if strings.HasSuffix(image.Name, "argoproj/argocd") {
			i.addVersion(i.from, imageTag, image.NewTag)
		}
	}
	for _, resource := range slices.Concat(kustomization.Resources, kustomization.Bases) {
		if match := installURLPattern().FindStringSubmatch(resource); match != nil {
			i.addVersion(i.from, installURL, match[1]+match[2])
		} else if resolved := path.Join(dir, resource); strings.Count(resolved, "/") < maxBaseDepth {
			i.readKustomization(source, resolved, seen)
		}
	}
}

// maxBaseDepth stops the recursion on a symlink cycle.
const maxBaseDepth = 12
