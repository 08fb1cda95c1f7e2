package kustomize

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/hasher"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

// ContainsKustomization reports whether entries includes a kustomization file.
func ContainsKustomization(entries []tree.Entry) bool {
	return slices.ContainsFunc(entries, func(e tree.Entry) bool { return e.Kind != tree.Dir && IsKustomization(e.Name) })
}

// IsKustomization reports whether a file with this base name makes its directory a kustomization.
func IsKustomization(base string) bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), base)
}

// referenceRole specifies how Kustomize uses a reference.
type referenceRole uint8

const (
	// roleFile is a file that is read as data.
	roleFile referenceRole = iota
	// roleResource is a file of objects or a directory to build.
	roleResource
	// rolePlugins is like roleResource, but its objects are plugin configurations.
	rolePlugins
)

// A visitor is called for a reference and returns its replacement.
type visitor func(ref string, role referenceRole) string

func (visit visitor) visitAll(refs []string, role referenceRole) {
	for i, ref := range refs {
		refs[i] = visit(ref, role)
	}
}

func (visit visitor) visitFile(ref string) string {
	if ref == "" {
		return ""
	}
	return visit(ref, roleFile)
}

// visitKeyedFile visits a generator's "path" or "key=path".
func (visit visitor) visitKeyedFile(source string) string {
	if key, ref, keyed := strings.Cut(source, "="); keyed {
		return key + "=" + visit.visitFile(ref)
	}
	return visit.visitFile(source)
}

// visitPatch visits a strategic merge patch, unless it is given inline.
func (visit visitor) visitPatch(ref string) string {
	if _, inline := parseInlineObjects(ref); inline {
		return ref
	}
	return visit.visitFile(ref)
}

func (visit visitor) visitGenerator(args *types.GeneratorArgs) {
	for i, source := range args.FileSources {
		args.FileSources[i] = visit.visitKeyedFile(source)
	}
	visit.visitAll(args.EnvSources, roleFile)
}

// visitKustomization visits every reference in k, except those in charts and in [getPluginLists].
func (visit visitor) visitKustomization(k *types.Kustomization) {
	visit.visitAll(k.Resources, roleResource)
	visit.visitAll(k.Components, roleResource)
	visit.visitAll(k.Configurations, roleFile)
	visit.visitAll(k.Crds, roleFile)
	if ref, ok := k.OpenAPI["path"]; ok {
		k.OpenAPI["path"] = visit.visitFile(ref)
	}
	for i := range k.ConfigMapGenerator {
		visit.visitGenerator(&k.ConfigMapGenerator[i].GeneratorArgs)
	}
	for i := range k.SecretGenerator {
		visit.visitGenerator(&k.SecretGenerator[i].GeneratorArgs)
	}
	for i, patch := range k.PatchesStrategicMerge { //nolint:staticcheck // Kustomize still reads it.
		k.PatchesStrategicMerge[i] = types.PatchStrategicMerge(visit.visitPatch(string(patch))) //nolint:staticcheck // As above.
	}
	for _, patches := range [][]types.Patch{k.Patches, k.PatchesJson6902} { //nolint:staticcheck // As above.
		for i := range patches {
			patches[i].Path = visit.visitFile(patches[i].Path)
		}
	}
	for i := range k.Replacements {
		k.Replacements[i].Path = visit.visitFile(k.Replacements[i].Path)
	}
}

// getPluginLists returns the fields whose entries are plugin configurations, inline or by reference.
func getPluginLists(k *types.Kustomization) []*[]string {
	return []*[]string{&k.Generators, &k.Transformers, &k.Validators}
}

// pluginConfig is the configuration of one generator, transformer or validator.
type pluginConfig map[string]any

// builtinKind returns the kind of a plugin that is part of Kustomize, and "" for any other.
func (c pluginConfig) builtinKind() string {
	version, _ := c["apiVersion"].(string)
	if strings.TrimPrefix(version, "/") != konfig.BuiltinPluginApiVersion {
		return ""
	}
	kind, _ := c["kind"].(string)
	return kind
}

// visitPlugin visits the files that a built-in plugin or KSOPS reads. They are relative to
// the kustomization that uses the plugin, wherever its configuration is.
func (visit visitor) visitPlugin(config pluginConfig) {
	fields := map[string]any(config)
	if config.isKSOPS() {
		visit.visitKSOPS(fields)
	}
	switch config.builtinKind() {
	case "PatchTransformer", "PatchJson6902Transformer":
		replaceStrings(fields, visit.visitFile, "path")
	case "PatchStrategicMergeTransformer":
		replaceStrings(fields, visit.visitPatch, "paths")
	case "ConfigMapGenerator", "SecretGenerator":
		replaceStrings(fields, visit.visitKeyedFile, "files")
		replaceStrings(fields, visit.visitFile, "envs")
	case "ReplacementTransformer":
		replaceStrings(fields, visit.visitFile, "replacements", "path")
	case "ValueAddTransformer":
		replaceStrings(fields, visit.visitFile, "targetFilePath")
	}
}

// replaceStrings replaces the strings at a path of keys, through lists. Like
// the plugins' own decoding, it ignores the case of keys.
func replaceStrings(value any, replace func(string) string, keys ...string) any {
	switch value := value.(type) {
	case string:
		if len(keys) == 0 {
			return replace(value)
		}
	case []any:
		for i, item := range value {
			value[i] = replaceStrings(item, replace, keys...)
		}
	case map[string]any:
		var matches []string
		for key := range value {
			if len(keys) > 0 && strings.EqualFold(key, keys[0]) {
				matches = append(matches, key)
			}
		}
		slices.Sort(matches)
		for _, key := range matches {
			value[key] = replaceStrings(value[key], replace, keys[1:]...)
		}
	}
	return value
}

// parseKustomization reads a kustomization, with its older fields moved to the newer ones.
func parseKustomization(content []byte) (*types.Kustomization, error) {
	var k types.Kustomization
	if err := k.Unmarshal(content); err != nil {
		return nil, err
	}
	k.FixKustomization()
	return &k, nil
}

func parseObjects(content []byte) ([]*resource.Resource, error) {
	return resource.NewFactory(&hasher.Hasher{}).SliceFromBytes(content)
}

// parseInlineObjects parses entry as inline objects. It returns false if entry is a reference instead.
func parseInlineObjects(entry string) ([]*resource.Resource, bool) {
	objects, err := parseObjects([]byte(entry))
	return objects, err == nil
}

// decodePluginConfigs converts objects to plugin configurations. It skips invalid ones, which Kustomize reports.
func decodePluginConfigs(objects []*resource.Resource) []pluginConfig {
	var configs []pluginConfig
	for _, object := range objects {
		if config, err := object.Map(); err == nil {
			configs = append(configs, config)
		}
	}
	return configs
}
