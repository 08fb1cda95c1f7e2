package discover

import (
	"errors"
	"io/fs"
	"path"
	"slices"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/parallel"
	"github.com/kubectl-drydock/drydock/lib/internal/render/kustomize"
	"github.com/kubectl-drydock/drydock/lib/internal/source"
	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

// scanResult is what a scan finds below one path.
type scanResult struct {
	// objects excludes the Applications and ApplicationSets in Kustomize patches.
	objects      []*Object
	invalidFiles []*fleet.Root
	// charts, kustomizations and the samples that were skipped are directories.
	charts, kustomizations, samples []string
	// hasSkippedSubmodule is set if scope.skipsSubmodules had an effect.
	hasSkippedSubmodule bool
	// includes maps a kustomization to the files and directories that it takes as resources.
	includes map[string][]string
	// included contains the paths that a kustomization names as a resource, and patches those that it names in any other field.
	included, patches map[string]bool
}

// scope is what one scan covers.
type scope struct {
	root string
	// skipsSamples skips directories of test data and examples.
	skipsSamples bool
	// skipsSubmodules skips the submodules that are not checked out, or cannot be opened.
	skipsSubmodules bool
}

// scan indexes a directory, or a single file, that the user named.
func (s *Repository) scan(root string) (*scanResult, error) {
	return s.scanOnce(scope{root: root})
}

// scanAll indexes the requested directory, without its sample data. It requires every submodule only if no other file declares an
// Application.
func (s *Repository) scanAll() (*scanResult, error) {
	x, err := s.scanOnce(scope{root: s.Tree.Dir, skipsSamples: true, skipsSubmodules: true})
	if err != nil || !x.hasSkippedSubmodule || slices.ContainsFunc(x.objects, func(o *Object) bool { return IsApplicationOrSet(o.Manifest) }) {
		return x, err
	}
	return s.scanOnce(scope{root: s.Tree.Dir, skipsSamples: true})
}

func (s *Repository) scanOnce(scope scope) (*scanResult, error) {
	return s.scans.Do(scope, func() (*scanResult, error) {
		x := &scanResult{includes: map[string][]string{}, included: map[string]bool{}, patches: map[string]bool{}}
		files, err := x.listFiles(s.Tree, scope, s.Exclusions)
		if err != nil {
			return nil, err
		}
		s.linkKustomizations(x)
		type outcome struct {
			parsedFile
			err error
		}
		for i, file := range parallel.Map(files, func(name string) outcome {
			parsed, err := s.parseFile(name)
			return outcome{parsed, err}
		}) {
			if file.err != nil {
				return nil, file.err
			}
			x.addFile(files[i], file.parsedFile)
		}
		if scope.skipsSamples {
			s.removeSamples(x, scope.root)
		}
		return x, nil
	})
}

// listFiles records the charts and kustomizations in scope, and returns the files that may contain objects.
func (x *scanResult) listFiles(version *source.Version, scope scope, exclusions Exclusions) ([]string, error) {
	t, root := version.Snapshot, scope.root
	kind, err := tree.Lstat(t, root)
	if err != nil || kind == tree.File {
		return []string{root}, err
	}
	var files []string
	err = tree.Walk(t, root, func(name string, kind tree.Kind) error {
		dir, base := path.Dir(name), path.Base(name)
		switch {
		case exclusions.Match(name):
			return fs.SkipDir
		case kind == tree.Dir:
			if (base == "templates" || base == "charts" || base == "crds") && isChart(t, dir) {
				return fs.SkipDir
			}
			if scope.skipsSubmodules && tree.IsSubmodule(t, name) && (!version.IsSubmoduleCheckedOut(name) || tree.IsUnavailableDir(t, name)) {
				x.hasSkippedSubmodule = true
				return fs.SkipDir
			}
			if scope.skipsSamples && isToolchainDirectory(t, name) {
				x.samples = append(x.samples, name)
				return fs.SkipDir
			}
		case base == "Chart.yaml":
			x.charts = append(x.charts, dir)
		case kustomize.IsKustomization(base):
			x.kustomizations = append(x.kustomizations, dir)
		case !isManifestName(base):
		case kind == tree.File:
			files = append(files, name)
		default:
			at, err := tree.Resolve(t, name)
			if at.Kind == tree.File && err == nil {
				files = append(files, at.Name)
			}
		}
		return nil
	})
	slices.Sort(files)
	return slices.Compact(files), err
}

func isManifestName(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(name))
}

// isSourceMarker reports whether a file's name makes its directory a chart or a kustomization.
func isSourceMarker(base string) bool {
	return base == "Chart.yaml" || kustomize.IsKustomization(base)
}

func isChart(t tree.Tree, dir string) bool {
	kind, _ := tree.Lstat(t, path.Join(dir, "Chart.yaml"))
	return kind == tree.File || kind == tree.Symlink
}

func isKustomization(t tree.Tree, dir string) bool {
	entries, _ := t.ReadDir(dir)
	return kustomize.ContainsKustomization(entries)
}

// linkKustomizations records the paths that each kustomization names. One that does not parse is assumed to include the files beside
// it; its render reports the error.
func (s *Repository) linkKustomizations(x *scanResult) {
	type references struct{ resources, others []string }
	for i, found := range parallel.Map(x.kustomizations, func(dir string) references {
		resources, others, err := kustomize.ListReferences(s.newView(), dir)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			entries, _ := s.Tree.Snapshot.ReadDir(dir)
			for _, entry := range entries {
				if entry.Kind == tree.File {
					resources = append(resources, path.Join(dir, entry.Name))
				}
			}
		}
		return references{resources, others}
	}) {
		x.includes[x.kustomizations[i]] = found.resources
		for _, name := range found.resources {
			x.included[name] = true
		}
		for _, name := range found.others {
			x.patches[name] = true
		}
	}
}

func (x *scanResult) addFile(name string, file parsedFile) {
	isPatch := x.patches[name] && !x.included[name]
	for _, object := range file.objects {
		if !isPatch || object.isSetting() {
			object.File, object.included = name, x.included[name]
			x.objects = append(x.objects, &object)
		}
	}
	if file.invalid != nil && !isPatch {
		root := *file.invalid
		root.Path = name
		x.invalidFiles = append(x.invalidFiles, &root)
	}
}

// listStandalone returns the objects and invalid files that inference treats as committed. A file that a kustomization includes
// counts only once it is rendered, except for settings, which the first pass needs.
func (x *scanResult) listStandalone() ([]*Object, []*fleet.Root) {
	objects := slices.DeleteFunc(slices.Clone(x.objects), func(o *Object) bool {
		return o.included && (!o.isSetting() || o.Kind == "Secret")
	})
	return objects, slices.DeleteFunc(slices.Clone(x.invalidFiles), func(r *fleet.Root) bool { return x.included[r.Path] })
}
