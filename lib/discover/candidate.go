package discover

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"

	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
	"github.com/kubectl-drydock/drydock/lib/internal/parallel"
	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

// candidate is a kustomization or a chart that may be the root of an environment.
type candidate struct {
	dir     string
	isChart bool
	// variant is the NAME of the chart's values file, and values is that file's path relative to dir.
	variant, values string
	fleet           *Fleet
}

func (c *candidate) buildSource() v1alpha1.ApplicationSource {
	source := v1alpha1.ApplicationSource{Path: c.dir}
	if c.values != "" {
		source.Helm = &v1alpha1.ApplicationSourceHelm{ValueFiles: []string{c.values}}
	}
	return source
}

// listCandidates returns every chart and outermost kustomization. Those in likely declare Applications literally, so they are
// rendered first and their failures are reported.
func (s *Repository) listCandidates(x *scanResult) (likely, others []*candidate) {
	outermost := x.listOutermost()
	for _, dir := range x.kustomizations {
		if slices.Contains(outermost, dir) {
			likely = append(likely, &candidate{dir: dir})
		} else if !x.included[dir] {
			others = append(others, &candidate{dir: dir})
		}
	}
	for i, isLikely := range parallel.Map(x.charts, s.declaresApplications) {
		if isLikely {
			likely = append(likely, s.listVariants(x.charts[i])...)
		} else {
			others = append(others, s.listVariants(x.charts[i])...)
		}
	}
	return likely, others
}

// findApplicationSources returns the files that contain an Application or an ApplicationSet, and the kustomizations that include one
// transitively.
func (x *scanResult) findApplicationSources() map[string]bool {
	reaches := map[string]bool{}
	for _, o := range x.objects {
		reaches[o.File] = reaches[o.File] || IsApplicationOrSet(o.Manifest)
	}
	for _, root := range x.invalidFiles {
		reaches[root.Path] = true
	}
	for hasChanged := true; hasChanged; {
		hasChanged = false
		for _, dir := range x.kustomizations {
			if !reaches[dir] && slices.ContainsFunc(x.includes[dir], func(name string) bool { return reaches[name] }) {
				reaches[dir], hasChanged = true, true
			}
		}
	}
	return reaches
}

// listOutermost returns the kustomizations that include an Application or an ApplicationSet, and that no other kustomization
// includes.
func (x *scanResult) listOutermost() []string {
	reaches := x.findApplicationSources()
	return slices.DeleteFunc(slices.Clone(x.kustomizations), func(dir string) bool {
		return !reaches[dir] || x.included[dir] && !x.isExtendedOverlay(dir)
	})
}

// isExtendedOverlay reports whether dir, which is included, is also a standalone overlay: its base is in another directory, and only
// its siblings include it.
func (x *scanResult) isExtendedOverlay(dir string) bool {
	parent := path.Dir(dir)
	buildsOnBase := slices.ContainsFunc(x.includes[dir], func(name string) bool {
		_, isKustomization := x.includes[name]
		return isKustomization && !strings.HasPrefix(name, parent+"/")
	})
	for includer, names := range x.includes {
		if path.Dir(includer) != parent && slices.Contains(names, dir) {
			return false
		}
	}
	return buildsOnBase && parent != "." && !slices.ContainsFunc(splitWords(path.Base(dir)), isSharedName)
}

func isSharedName(word string) bool {
	return slices.Contains([]string{"base", "common", "shared"}, word)
}

var applicationKindLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^[- ]{0,2}"?kind"?: +["']?(Application(Set)?|App|GitApplication)\b`)
})

// declaresApplications reports whether a chart depends on argocd-apps, or has a template with the literal kind of an Application or ApplicationSet.
func (s *Repository) declaresApplications(chart string) bool {
	metadata, _ := s.Tree.Snapshot.ReadFile(path.Join(chart, "Chart.yaml")) // The render reports an unreadable file.
	if metadata = manifest.DecodeText(metadata); bytes.Contains(metadata, []byte("type: library")) {
		return false
	}
	found := bytes.Contains(metadata, []byte("argocd-apps"))
	_ = tree.Walk(s.Tree.Snapshot, path.Join(chart, "templates"), func(name string, kind tree.Kind) error {
		if !found && kind != tree.Dir {
			content, _ := s.newView().ReadFile(name)
			text := manifest.DecodeText(content)
			found = bytes.Contains(text, []byte("App")) && applicationKindLine().Match(text)
		}
		return nil
	})
	return found
}

// listVariants returns a candidate for each values-NAME.yaml or values/NAME.yaml of chart, or one without a values file if it has
// none.
func (s *Repository) listVariants(chart string) []*candidate {
	var all []*candidate
	for _, location := range []struct{ dir, prefix string }{{".", "values-"}, {"values", ""}} {
		entries, _ := s.newView().ReadDir(path.Join(chart, location.dir))
		for _, entry := range entries {
			extension := path.Ext(entry.Name)
			name, prefixed := strings.CutPrefix(strings.TrimSuffix(entry.Name, extension), location.prefix)
			if prefixed && entry.Kind != tree.Dir && (extension == ".yaml" || extension == ".yml") && !s.Exclusions.Match(path.Join(chart, location.dir, entry.Name)) {
				all = append(all, &candidate{dir: chart, isChart: true, variant: name, values: path.Join(location.dir, entry.Name)})
			}
		}
	}
	if !slices.ContainsFunc(all, func(c *candidate) bool { return !isSampleName(c.variant) }) {
		all = append(all, &candidate{dir: chart, isChart: true})
	}
	return all
}
