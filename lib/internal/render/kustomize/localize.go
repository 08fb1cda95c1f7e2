package kustomize

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"

	"github.com/kubectl-drydock/drydock/lib/internal/render/job"
	"github.com/kubectl-drydock/drydock/lib/internal/source/repourl"
	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

// localizer rewrites one kustomization so that all its references resolve on the build's filesystem.
type localizer struct {
	*build
	dir           string
	kustomization *types.Kustomization
	// namespace is the kustomization's own, or else that of the nearest one that includes it.
	namespace string
	// charts are the components that hold inflated charts.
	charts      []string
	changeCount int
	err         error
}

// localize returns the kustomization of dir with no remote reference and no chart left in it.
func (b *build) localize(dir string, content []byte) ([]byte, error) {
	k, err := parseKustomization(content)
	if err != nil {
		return content, nil //nolint:nilerr // Kustomize reports it, with the path that led here.
	}
	l := &localizer{build: b, dir: dir, kustomization: k, namespace: k.Namespace}
	if pending := b.inheritedNamespaces[dir]; len(pending) > 0 {
		l.namespace = cmp.Or(l.namespace, pending[len(pending)-1])
		b.inheritedNamespaces[dir] = pending[:len(pending)-1]
	}
	visitor(l.rewriteReference).visitKustomization(k)
	for _, entry := range listChartEntries(k) {
		entry.Namespace = cmp.Or(entry.Namespace, l.namespace)
		if err := l.inflateChart(entry); err != nil {
			return nil, err
		}
	}
	for _, list := range getPluginLists(k) {
		if err := l.rewritePlugins(list); err != nil {
			return nil, err
		}
	}
	if l.err != nil || l.changeCount == 0 {
		return content, l.err
	}
	k.HelmCharts, k.Components = nil, append(l.charts, k.Components...)
	return yaml.Marshal(k)
}

// rewriteReference is a [visitor] that replaces a remote reference with its local path.
func (l *localizer) rewriteReference(ref string, role referenceRole) string {
	local := l.resolveLocalPath(ref, role)
	if local != ref {
		l.changeCount++
		l.rewrittenRefs = append(l.rewrittenRefs, local, ref)
	}
	if role == roleResource && l.err == nil {
		if dir, found, _ := l.files.resolvePath(path.Join(l.dir, local)); found.kind == tree.Dir {
			l.inheritedNamespaces[dir] = append(l.inheritedNamespaces[dir], l.namespace)
		}
	}
	return local
}

func (l *localizer) resolveLocalPath(ref string, role referenceRole) string {
	if !mayBeRemote(ref) {
		return ref
	}
	if !isHTTP(ref) {
		if _, found, _ := l.files.resolvePath(path.Join(l.dir, ref)); found.kind == tree.File {
			return "./" + ref // Without the prefix, Kustomize would clone a file that does not parse.
		}
	}
	if i := slices.IndexFunc(l.job.Mounts, func(m Mount) bool { return m.Reference == ref }); i > 0 && role != roleFile {
		return l.toRelativePath(mountPath(i, l.job.Mounts[i].Dir))
	}
	for _, file := range l.job.Downloads {
		if file.Name == ref {
			base, _, _ := strings.Cut(path.Base(ref), "?")
			return l.files.addVirtualFile(file, base)
		}
	}
	l.err = cmp.Or[error](l.err, &job.UntrackedInputError{Name: repourl.Redact(ref)})
	return ref
}

// toRelativePath converts the absolute path name to a path relative to l.dir.
func (l *localizer) toRelativePath(name string) string {
	return strings.Repeat("../", strings.Count(l.dir, "/")) + name[1:]
}

// rewritePlugins rewrites a list of plugin configurations. If any has to change, all become inline.
func (l *localizer) rewritePlugins(list *[]string) error {
	// Kustomize runs the inline ones first.
	var inline, referenced []pluginConfig
	for i, entry := range *list {
		if objects, ok := parseInlineObjects(entry); ok {
			inline = append(inline, decodePluginConfigs(objects)...)
			continue
		}
		(*list)[i] = l.rewriteReference(entry, rolePlugins)
		if l.err != nil {
			return l.err
		}
		configs, err := l.loadConfigurations(path.Join(l.dir, (*list)[i]))
		if err != nil {
			return err
		}
		referenced = append(referenced, configs...)
	}
	before := l.changeCount
	var entries []string
	for _, config := range append(inline, referenced...) {
		if config.builtinKind() == helmGenerator {
			chart, err := config.toChartEntry()
			if err == nil {
				err = l.inflateChart(chart)
			}
			if err != nil {
				return err
			}
			continue
		}
		if l.job.Options.SkipsExecFunctions && config.isExecFunction() {
			l.changeCount++
			continue
		}
		if config.isKSOPS() {
			generators, err := l.generateKSOPS(config)
			if err != nil {
				return err
			}
			entries = append(entries, generators...)
			continue
		}
		visitor(l.rewriteReference).visitPlugin(config)
		entry, err := json.Marshal(config)
		if err != nil {
			return err
		}
		entries = append(entries, string(entry))
	}
	if l.changeCount > before {
		*list = entries
	}
	return nil
}

// loadConfigurations returns the plugin configurations in a file, or those that a directory builds.
func (l *localizer) loadConfigurations(name string) ([]pluginConfig, error) {
	name, found, err := l.files.resolvePath(name)
	if err != nil {
		return nil, err
	}
	if found.kind == tree.Dir {
		return l.buildConfigurations(name)
	}
	if !l.job.Options.Unrestricted && !tree.IsWithin(l.dir, name) {
		return nil, newOutsideRootError(name, l.dir)
	}
	content, err := l.files.read(name)
	if err != nil {
		return nil, err
	}
	objects, err := parseObjects(content)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return decodePluginConfigs(objects), nil
}

func newOutsideRootError(name, dir string) error {
	return fmt.Errorf("security; file '%s' is not in or below '%s'", name, dir)
}

// buildConfigurations builds dir and returns its plugin configurations. A wrapper kustomization retains the local-config objects that
// a build would otherwise drop.
func (b *build) buildConfigurations(dir string) ([]pluginConfig, error) {
	if b.inProgress[dir] {
		return nil, fmt.Errorf("cycle detected: the plugin configurations in %s depend on themselves", dir)
	}
	b.inProgress[dir] = true
	defer delete(b.inProgress, dir)

	const wrapper = "/plugins"
	err := b.files.addKustomization(wrapper, types.Kustomization{
		Resources:         []string{".." + dir},
		CommonAnnotations: map[string]string{konfig.IgnoredByKustomizeAnnotation: "false"},
	})
	if err != nil {
		return nil, err
	}
	b.rewrittenRefs = append(b.rewrittenRefs, ".."+mountPath(0, ".")+"/", "")

	objects, err := b.runKustomizer(wrapper, Options{Unrestricted: b.job.Options.Unrestricted, Reorder: krusty.ReorderOptionNone})
	if err != nil {
		return nil, err
	}
	return decodePluginConfigs(objects.Resources()), nil
}
