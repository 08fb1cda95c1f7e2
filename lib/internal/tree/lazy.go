package tree

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"
)

// A node is one entry of a lazy tree. Exactly one of file and dir is set.
type node struct {
	Entry
	file file
	dir  *dirNode
}

// A file is content that is read on demand.
type file interface {
	read() ([]byte, error)
	digest() (Digest, error)
}

// A dirNode is a directory that is listed on first use.
type dirNode struct {
	// name is the directory's path, for errors.
	name string
	// id is equal for directories with equal content, or zero if unknown. For a submodule it is the commit.
	id Digest
	// submodule marks the root of another repository.
	submodule bool
	// load returns a new slice, which the caller may change.
	load func() ([]node, error)

	once    sync.Once
	nodes   []node
	entries []Entry
	err     error
}

// list returns the nodes, sorted by name.
func (f *dirNode) list() ([]node, error) {
	f.once.Do(func() {
		nodes, err := f.load()
		if err != nil {
			f.err = wrapReadError(f.name, err)
			return
		}
		f.nodes = nodes
		slices.SortFunc(f.nodes, func(a, b node) int { return strings.Compare(a.Name, b.Name) })
		f.entries = make([]Entry, len(f.nodes))
		for i, n := range f.nodes {
			f.entries[i] = n.Entry
		}
	})
	return f.nodes, f.err
}

// find returns the zero node for a name that is not there.
func (f *dirNode) find(name string) (node, error) {
	resolved := node{Entry: Entry{".", Dir}, dir: f}
	if name == "." {
		return resolved, nil
	}
	for element := range strings.SplitSeq(name, "/") {
		if resolved.dir == nil {
			return node{}, nil
		}
		nodes, err := resolved.dir.list()
		i, found := slices.BinarySearchFunc(nodes, element, func(n node, name string) int { return strings.Compare(n.Name, name) })
		if err != nil || !found {
			return node{}, err
		}
		resolved = nodes[i]
	}
	return resolved, nil
}

func (f *dirNode) ReadDir(dir string) ([]Entry, error) {
	resolved, err := f.find(dir)
	if err != nil {
		return nil, err
	}
	if resolved.dir == nil {
		return nil, &fs.PathError{Op: "list", Path: dir, Err: fs.ErrNotExist}
	}
	if _, err := resolved.dir.list(); err != nil {
		return nil, err
	}
	return resolved.dir.entries, nil
}

func (f *dirNode) ReadFile(name string) ([]byte, error) {
	return withFile(f, name, file.read)
}

func (f *dirNode) Digest(name string) (Digest, error) {
	return withFile(f, name, file.digest)
}

func withFile[V any](f *dirNode, name string, get func(file) (V, error)) (value V, err error) {
	resolved, err := f.find(name)
	if err != nil {
		return value, err
	}
	if resolved.file == nil {
		return value, &fs.PathError{Op: "read", Path: name, Err: fs.ErrNotExist}
	}
	value, err = get(resolved.file)
	return value, wrapReadError(name, err)
}

// getRootNode returns the root of t as a dirNode.
func getRootNode(t Tree) *dirNode {
	switch t := t.(type) {
	case *dirNode:
		return t
	case *Snapshot:
		return getRootNode(t.Tree)
	case *subtree:
		if resolved, err := getRootNode(t.parent).find(t.dir); err == nil && resolved.dir != nil {
			return resolved.dir
		}
	}
	return &dirNode{name: ".", load: func() ([]node, error) {
		entries, err := t.ReadDir(".")
		nodes := make([]node, len(entries))
		for i, entry := range entries {
			if nodes[i].Entry = entry; entry.Kind == Dir {
				nodes[i].dir = getRootNode(&opaqueSubtree{subtree{t, entry.Name}})
			} else {
				nodes[i].file = treeFile{t, entry.Name}
			}
		}
		return nodes, err
	}}
}

// opaqueSubtree is a subtree that getRootNode does not unwrap.
type opaqueSubtree struct{ subtree }

// treeFile is a file that is read through the [Tree] interface.
type treeFile struct {
	tree Tree
	name string
}

func (m treeFile) read() ([]byte, error)   { return m.tree.ReadFile(m.name) }
func (m treeFile) digest() (Digest, error) { return m.tree.Digest(m.name) }

// wrapReadError wraps the read error of the listed entry name. The result
// contains no host path and never matches [fs.ErrNotExist].
func wrapReadError(name string, err error) error {
	if err == nil {
		return nil
	}
	if pathErr, ok := err.(*fs.PathError); ok { //nolint:errorlint // A wrapped error keeps its context.
		err = pathErr.Err
	}
	return fmt.Errorf("%s: %w", name, hideNotExist(err))
}

// hideNotExist returns an error with the text of err that does not match [fs.ErrNotExist].
func hideNotExist(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return errors.New(err.Error())
	}
	return err
}
