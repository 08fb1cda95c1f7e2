package settings

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
)

const pluginKind = "ConfigManagementPlugin"

// Plugin is the definition of a config management plugin, as a sidecar is given it.
type Plugin struct {
	// Name ends in the version, if there is one: that is how a source names the plugin.
	Name string
	// Init and Generate are commands with their arguments.
	Init, Generate []string
	// FileName and Glob are the static discovery rules.
	FileName, Glob string
	// File is empty for a rendered definition.
	File string
}

type pluginSpec struct {
	Version        string
	Init, Generate struct{ Command, Args []string }
	Discover       struct {
		FileName string
		Find     struct{ Glob string }
	}
}

// DefinesPlugin reports whether m is a plugin's definition, or a ConfigMap that may contain some.
func DefinesPlugin(m manifest.Manifest) bool {
	return m.Kind == pluginKind || m.Kind == "ConfigMap" && !isSettingsMap(m) && bytes.Contains(m.JSON, []byte(pluginKind))
}

// readPlugins records the plugin definitions in m. It skips invalid ones, with which a sidecar would not start.
func (f *collector) readPlugins(m manifest.Manifest, from origin) {
	documents := []string{string(m.JSON)}
	if m.Kind != pluginKind {
		var configMap struct {
			Data map[string]string `json:"data"`
		}
		_ = m.Decode(&configMap)
		documents = slices.Sorted(maps.Values(configMap.Data))
	}
	for _, document := range documents {
		var definition struct {
			Kind     string
			Metadata struct{ Name string }
			Spec     pluginSpec
		}
		if yaml.Unmarshal([]byte(document), &definition) == nil && definition.Kind == pluginKind {
			f.addPlugin(from, definition.Metadata.Name, definition.Spec)
		}
	}
}

// readChartPlugins records configs.cmp.plugins from layers, the argo-cd chart's values by ascending precedence.
func (f *collector) readChartPlugins(from origin, layers []map[string]any, key string) {
	specs := map[string]pluginSpec{}
	for _, layer := range layers {
		if key != "" {
			layer, _ = layer[key].(map[string]any)
		}
		configs, _ := layer["configs"].(map[string]any)
		section, _ := configs["cmp"].(map[string]any)
		plugins, _ := section["plugins"].(map[string]any)
		for name, values := range plugins {
			spec := specs[name]
			if text, err := yaml.Marshal(values); err != nil || values == nil || yaml.Unmarshal(text, &spec) != nil {
				spec = pluginSpec{}
			}
			specs[name] = spec
		}
	}
	for name, spec := range specs {
		f.addPlugin(from, name, spec)
	}
}

func (f *collector) addPlugin(from origin, name string, spec pluginSpec) {
	if name == "" || len(spec.Generate.Command) == 0 {
		return
	}
	name = strings.TrimSuffix(name+"-"+spec.Version, "-")
	f.entries = append(f.entries, settingSource{origin: from, category: categoryPlugin, name: name, plugin: Plugin{
		Name: name, Init: slices.Concat(spec.Init.Command, spec.Init.Args), Generate: slices.Concat(spec.Generate.Command, spec.Generate.Args),
		FileName: spec.Discover.FileName, Glob: spec.Discover.Find.Glob, File: from.file,
	}})
}

// listPlugins returns the highest-precedence definitions of each plugin, sorted by name.
func (f *collector) listPlugins() []Plugin {
	var plugins []Plugin
	highestPrecedence := map[string]precedence{}
	for _, entry := range f.listByCategory(categoryPlugin) {
		if entry.precedence >= highestPrecedence[entry.name] {
			plugins, highestPrecedence[entry.name] = append(plugins, entry.plugin), entry.precedence
		}
	}
	slices.SortStableFunc(plugins, func(a, b Plugin) int { return cmp.Compare(a.Name, b.Name) })
	return plugins
}
