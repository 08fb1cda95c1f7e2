package kustomize

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"reflect"
	"slices"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/kubectl-drydock/drydock/lib/internal/input"
	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

// resolvedReference is a reference in a kustomization, and its target.
type resolvedReference struct {
	ref  string
	role referenceRole
	// If remote is false, name is the target's path with symlinks resolved.
	remote bool
	name   string
	kind   tree.Kind
}

// layerBuilder builds a Layer. It continues after an error, so that as many inputs as possible are recorded.
type layerBuilder struct {
	view  input.View
	layer Layer
	files map[string]input.File
	err   error
}

func newLayerBuilder(view input.View) *layerBuilder {
	return &layerBuilder{view: view, files: map[string]input.File{}}
}

// resolveReference resolves ref relative to dir, and adds its target to the layer.
func (l *layerBuilder) resolveReference(dir, ref string, role referenceRole) resolvedReference {
	resolved := resolvedReference{ref: ref, role: role, remote: isHTTP(ref)}
	if resolved.remote {
		return resolved
	}
	if path.IsAbs(ref) {
		l.recordError(dir, fmt.Errorf("%s %w", ref, tree.ErrOutside))
		return resolved
	}
	var err error
	if resolved.name, resolved.kind, err = l.addPath(path.Join(dir, ref)); err != nil {
		l.recordError(dir, err)
	}
	if resolved.kind != tree.File {
		_, resolved.remote = parseGitReference(ref)
	}
	return resolved
}

func (l *layerBuilder) recordError(dir string, err error) {
	l.err = cmp.Or(l.err, wrapKustomizationError(dir, err))
}

func wrapKustomizationError(dir string, err error) error {
	return fmt.Errorf("kustomization in %s: %w", dir, err)
}

// addPath adds the clean path requested to the layer, and returns its resolved path and kind.
func (l *layerBuilder) addPath(requested string) (string, tree.Kind, error) {
	name, kind, err := l.view.Stat(requested)
	if err != nil {
		return "", tree.Absent, err
	}
	if name != requested {
		if l.layer.Links == nil {
			l.layer.Links = map[string]string{}
		}
		l.layer.Links[requested] = name
	}
	switch kind {
	case tree.File:
		file, err := l.view.File(name)
		if err != nil {
			return "", tree.Absent, err
		}
		l.files[name] = file
	case tree.Dir:
		l.layer.Directories = append(l.layer.Directories, name)
	default:
		l.layer.Absent = append(l.layer.Absent, name)
	}
	return name, kind, nil
}

// buildLayer returns the layer, or nil if nothing was listed.
func (l *layerBuilder) buildLayer() *Layer {
	if len(l.files) > 0 {
		l.layer.Files = input.NewBundle(slices.Collect(maps.Values(l.files)))
	} else if len(l.layer.Directories)+len(l.layer.Absent) == 0 {
		return nil
	}
	return &l.layer
}

// kustomizationDir contains one kustomization and its direct references. Plans share it and must not modify it.
type kustomizationDir struct {
	layer *Layer
	// file is the kustomization's path, and kustomization is nil if there is none that parses.
	file          string
	kustomization *types.Kustomization
	parseErr      error
	references    []resolvedReference
	// inlinePlugins are the plugin configurations written in the kustomization itself.
	inlinePlugins []string
}

type kustomizationDirKey string

// readKustomizationDir reads the kustomization in dir. It is not recursive, so that reference cycles cannot deadlock concurrent plans.
func readKustomizationDir(v input.View, dir string) (*kustomizationDir, error) {
	return input.ComputeShared(v, kustomizationDirKey(dir), func(v input.View) (*kustomizationDir, error) {
		l, f := newLayerBuilder(v), &kustomizationDir{}
		l.layer.Directories = []string{dir}
		for _, base := range konfig.RecognizedKustomizationFileNames() {
			if resolved := l.resolveReference(dir, base, roleFile); resolved.kind == tree.File {
				content, err := l.files[resolved.name].ReadYAML()
				if err != nil {
					return nil, err
				}
				f.parseFile(l, path.Join(dir, base), content)
			}
		}
		f.layer = l.buildLayer()
		return f, l.err
	})
}

func (f *kustomizationDir) parseFile(l *layerBuilder, file string, content []byte) {
	f.file = file
	if f.kustomization, f.parseErr = parseKustomization(content); f.parseErr != nil {
		return
	}
	record := visitor(func(ref string, role referenceRole) string {
		f.references = append(f.references, l.resolveReference(path.Dir(file), ref, role))
		return ref
	})
	record.visitKustomization(f.kustomization)
	for _, list := range getPluginLists(f.kustomization) {
		for _, entry := range *list {
			if _, inline := parseInlineObjects(entry); inline {
				f.inlinePlugins = append(f.inlinePlugins, entry)
			} else {
				record(entry, rolePlugins)
			}
		}
	}
}

// hasOnlyResources reports whether the kustomization lists resources without generating or transforming any.
func (f *kustomizationDir) hasOnlyResources() bool {
	k := f.kustomization
	return k == nil || reflect.DeepEqual(k, &types.Kustomization{TypeMeta: k.TypeMeta, MetaData: k.MetaData, Resources: k.Resources})
}

// ListReferences returns the local files and directories that the kustomization in dir
// names directly: its resources, bases and components, and then all the others.
func ListReferences(v input.View, dir string) (resources, others []string, err error) {
	if dir, _, err = v.Stat(dir); err != nil {
		return nil, nil, err
	}
	f, err := readKustomizationDir(v, dir)
	if f == nil {
		return nil, nil, err
	}
	if f.parseErr != nil {
		return nil, nil, fmt.Errorf("%s: %w", f.file, f.parseErr)
	}
	links, l := slices.Clone(f.references), newLayerBuilder(v)
	record := visitor(func(ref string, role referenceRole) string {
		links = append(links, l.resolveReference(dir, ref, role))
		return ref
	})
	for _, entry := range f.inlinePlugins {
		objects, _ := parseInlineObjects(entry)
		for _, config := range decodePluginConfigs(objects) {
			record.visitPlugin(config)
		}
	}
	if f.kustomization != nil {
		for _, entry := range listChartEntries(f.kustomization) {
			record.visitAll(append([]string{entry.chartDir()}, entry.valuesFiles()...), roleFile)
		}
	}
	for _, resolved := range links {
		switch {
		case resolved.remote || resolved.kind == tree.Absent:
		case resolved.role == roleResource:
			resources = append(resources, resolved.name)
		default:
			others = append(others, resolved.name)
		}
	}
	return resources, others, cmp.Or(err, l.err)
}
