package tree

import (
	"path"
	"slices"
	"strings"
)

type subtree struct {
	parent Tree
	dir    string
}

// Sub returns the tree whose root is the directory dir of t.
func Sub(t Tree, dir string) Tree {
	if dir = path.Clean(dir); dir == "." {
		return t
	}
	return &subtree{t, dir}
}

// qualifyName prefixes name with s.dir. It does not clean the result, so ".." cannot leave the subtree.
func (s *subtree) qualifyName(name string) string {
	if name == "." {
		return s.dir
	}
	return s.dir + "/" + name
}

func (s *subtree) ReadDir(dir string) ([]Entry, error) { return s.parent.ReadDir(s.qualifyName(dir)) }
func (s *subtree) ReadFile(name string) ([]byte, error) {
	return s.parent.ReadFile(s.qualifyName(name))
}
func (s *subtree) Digest(name string) (Digest, error) { return s.parent.Digest(s.qualifyName(name)) }

// ExcludePaths returns t without the paths in names, none of which may be ".".
func ExcludePaths(t Tree, names ...string) Tree {
	for _, name := range names {
		t = getRootNode(t).removePath(name)
	}
	return t
}

func (f *dirNode) removePath(name string) *dirNode {
	first, rest, isNested := strings.Cut(name, "/")
	return &dirNode{name: f.name, submodule: f.submodule, load: func() ([]node, error) {
		nodes, err := f.list()
		nodes = slices.Clone(nodes)
		i := slices.IndexFunc(nodes, func(n node) bool { return n.Name == first })
		if i < 0 || isNested && nodes[i].dir == nil {
			return nodes, err
		}
		if isNested {
			nodes[i].dir = nodes[i].dir.removePath(rest)
			if left, err := nodes[i].dir.list(); err != nil || len(left) > 0 {
				return nodes, nil //nolint:nilerr // Listing that directory returns the error.
			}
		}
		return slices.Delete(nodes, i, i+1), nil
	}}
}
