package discover

import (
	"path"
	"slices"
	"strings"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/source"
	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

// isSampleName reports whether a name suggests sample data. The name alone never excludes anything.
func isSampleName(name string) bool {
	return slices.Contains([]string{
		"testdata", "test-data", "test_data", "tests", "fixtures", "__fixtures__", "__snapshots__",
		"example", "examples", "sample", "samples", "docs",
	}, strings.ToLower(name))
}

// findSuspectDirectory returns the outermost directory of name, below root, whose name suggests sample data, or "".
func findSuspectDirectory(root, name string) (found string) {
	for ; name != root && name != "."; name = path.Dir(name) {
		// Further down, "test" and "e2e" are usually environments.
		if isSampleName(path.Base(name)) || name == "test" || name == "e2e" {
			found = name
		}
	}
	return found
}

// isToolchainDirectory reports whether dir belongs to a toolchain whose files are beside it.
func isToolchainDirectory(t tree.Tree, dir string) bool {
	marker, known := map[string]string{"testdata": "*.go", "node_modules": "package.json"}[path.Base(dir)]
	return known && hasEntry(t, path.Dir(dir), marker)
}

func hasEntry(t tree.Tree, dir, pattern string) bool {
	entries, _ := t.ReadDir(dir) // An unreadable directory is no evidence.
	return slices.ContainsFunc(entries, func(entry tree.Entry) bool {
		matches, _ := path.Match(pattern, entry.Name)
		return matches
	})
}

// removeSamples moves the directories for which there is evidence of sample data from x.objects to x.samples.
func (s *Repository) removeSamples(x *scanResult, root string) {
	suspects := map[string][]*Object{}
	var others []*Object
	for _, o := range x.objects {
		if dir := findSuspectDirectory(root, path.Dir(o.File)); dir != "" {
			suspects[dir] = append(suspects[dir], o)
		} else if IsApplicationOrSet(o.Manifest) {
			others = append(others, o)
		}
	}
	for _, invalid := range x.invalidFiles {
		if dir := findSuspectDirectory(root, path.Dir(invalid.Path)); dir != "" && suspects[dir] == nil {
			suspects[dir] = []*Object{}
		}
	}
	for dir, objects := range suspects {
		if s.isSampleDirectory(x, root, dir, objects, others) {
			x.samples = append(x.samples, dir)
		}
	}
	slices.Sort(x.samples)
	x.objects = slices.DeleteFunc(x.objects, func(o *Object) bool { return x.findSample(o.File) != "" })
	x.invalidFiles = slices.DeleteFunc(x.invalidFiles, func(r *fleet.Root) bool { return x.findSample(r.Path) != "" })
}

// findSample returns the sample directory that contains name, or "".
func (x *scanResult) findSample(name string) string {
	if i := slices.IndexFunc(x.samples, func(dir string) bool { return dir == name || tree.IsWithin(dir, name) }); i >= 0 {
		return x.samples[i]
	}
	return ""
}

// isSampleDirectory reports whether dir is separate from the fleet: nothing
// outside includes it, it is not one of several sibling Application
// directories, and each of its Applications either names only Git paths that do not
// exist here or copies one of others.
func (s *Repository) isSampleDirectory(x *scanResult, root, dir string, objects, others []*Object) bool {
	if path.Base(dir) == "docs" && !hasEntry(s.Tree.Snapshot, dir, "*.md") {
		return false
	}
	for includer, names := range x.includes {
		if !tree.IsWithin(dir, includer) && slices.ContainsFunc(names, func(name string) bool { return tree.IsWithin(dir, name) }) {
			return false
		}
	}
	parent := path.Dir(dir)
	isDistinct := func(o *Object) bool {
		return !slices.ContainsFunc(others, func(other *Object) bool { return hasSameContent(o, other) })
	}
	if parent != root && (len(objects) == 0 || slices.ContainsFunc(objects, isDistinct)) && slices.ContainsFunc(others, func(o *Object) bool { return tree.IsWithin(parent, o.File) }) {
		return false
	}
	return !slices.ContainsFunc(objects, func(o *Object) bool {
		isSibling := func(other *Object) bool {
			_, rest, nested := strings.Cut(strings.TrimPrefix(other.File, parent+"/"), "/")
			return nested && path.Join(dir, rest) == o.File && other.Name != o.Name
		}
		isOriginal := func(other *Object) bool { return other.Kind == o.Kind && other.Name == o.Name }
		if slices.ContainsFunc(others, isOriginal) {
			return !isSampleName(path.Base(dir)) // An environment called "test" repeats the names of the others.
		}
		return IsApplicationOrSet(o.Manifest) && (len(listReferences(o)) == 0 || s.deploysLocalPath(o) || slices.ContainsFunc(others, isSibling))
	})
}

// deploysLocalPath reports whether an Application or ApplicationSet names a path
// that exists here. The URL is not compared, as a fork's is not known yet.
func (s *Repository) deploysLocalPath(o *Object) bool {
	return slices.ContainsFunc(listReferences(o), func(r source.Reference) bool {
		return slices.ContainsFunc(r.Paths, func(name string) bool {
			prefix, _, _ := strings.Cut(name, "*")
			if prefix != name {
				prefix = path.Dir(prefix)
			}
			if prefix = path.Clean(prefix); prefix == "." {
				return s.Tree.IsSelf(r.URL)
			}
			kind, err := tree.Lstat(s.Tree.Snapshot, prefix)
			return err == nil && kind != tree.Absent
		})
	})
}

// removeSampleCandidates drops each candidate whose path or values file suggests sample data, unless
// it renders an Application that deploys a path of this repository and that no other root has.
func (n *inference) removeSampleCandidates(candidates []*candidate, committed []*Fleet) []*candidate {
	isSuspect := func(c *candidate) bool {
		return isSampleName(c.variant) || findSuspectDirectory(n.Tree.Dir, c.dir) != ""
	}
	known := map[string]bool{}
	fleets := slices.Clone(committed)
	for _, c := range candidates {
		if !isSuspect(c) {
			fleets = append(fleets, c.fleet)
		}
	}
	for _, f := range fleets {
		for _, o := range f.Objects {
			known[o.Kind+"/"+o.Name] = true
		}
	}
	return slices.DeleteFunc(candidates, func(c *candidate) bool {
		isEnvironmentName := !isSampleName(c.variant) && !isSampleName(path.Base(findSuspectDirectory(n.Tree.Dir, c.dir)))
		isSample := isSuspect(c) && !slices.ContainsFunc(c.fleet.Objects, func(o *Object) bool {
			return IsApplicationOrSet(o.Manifest) && (isEnvironmentName || !known[o.Kind+"/"+o.Name]) && n.deploysLocalPath(o)
		})
		if isSample && c.fleet.declaresApplications() {
			n.skippedSamples = append(n.skippedSamples, path.Join(c.dir, c.values))
		}
		return isSample
	})
}

// FindSample returns the path that contains name and that inference skipped as sample data, or "".
func (s *Repository) FindSample(name string) string {
	return (&scanResult{samples: s.skippedSamples}).findSample(name)
}
