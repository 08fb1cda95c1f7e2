package tree

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/kubectl-drydock/drydock/lib/internal/git/gitdir"
)

// errSubmodule prefixes the reason why a submodule cannot be opened.
var errSubmodule = errors.New("submodule")

// IsUnavailable reports whether err is about a submodule or a Git object that could not be obtained,
// which is a failure outside the repository's content.
func IsUnavailable(err error) bool {
	return errors.Is(err, errSubmodule) || errors.Is(err, gitdir.ErrObjectMissing)
}

// IsUnavailableDir lists dir, and reports whether that fails with an error for which [IsUnavailable] is true.
func IsUnavailableDir(t Tree, dir string) bool {
	_, err := t.ReadDir(dir)
	return IsUnavailable(err)
}

func wrapSubmoduleError(err error) error {
	return fmt.Errorf("%w: %w", errSubmodule, hideNotExist(err))
}

// Module is one entry of .gitmodules.
type Module struct{ Name, Path, URL string }

// ReadModules returns the submodules that a repository's tree declares.
func ReadModules(t Tree) ([]Module, error) {
	if kind, err := Lstat(t, ".gitmodules"); kind != File {
		return nil, err
	}
	content, err := t.ReadFile(".gitmodules")
	if err != nil {
		return nil, err
	}
	settings, err := gitdir.ParseConfig(content)
	if err != nil {
		return nil, fmt.Errorf(".gitmodules: %w", err)
	}
	var modules []Module
	for _, s := range settings {
		if s.Section != "submodule" {
			continue
		}
		i := slices.IndexFunc(modules, func(m Module) bool { return m.Name == s.Subsection })
		if i < 0 {
			i, modules = len(modules), append(modules, Module{Name: s.Subsection})
		}
		switch s.Key {
		case "path":
			modules[i].Path = path.Clean(s.Value)
		case "url":
			modules[i].URL = s.Value
		}
	}
	return modules, nil
}

func (r *repository) newSubmoduleNode(name string, commit plumbing.Hash) *dirNode {
	return &dirNode{name: name, id: Digest(commit), submodule: true, load: func() ([]node, error) {
		urls, err := r.modules()
		if err != nil {
			return nil, err
		}
		t, err := r.submodule(name, urls[name], commit)
		if err != nil {
			return nil, wrapSubmoduleError(err)
		}
		nodes, err := getRootNode(t).list()
		return slices.Clone(nodes), err
	}}
}

// openSubmodule returns the node of the submodule whose index entry is commit, from the disk if it is checked out.
func (w *worktree) openSubmodule(name string, commit plumbing.Hash) node {
	n := node{Entry: Entry{path.Base(name), Dir}, dir: w.blobs.newSubmoduleNode(name, commit)}
	git, err := w.Git.OpenCheckout(name)
	if errors.Is(err, gitdir.ErrNoRepository) {
		return n
	}
	indexed := n.dir
	n.dir = &dirNode{name: name, submodule: true, load: func() ([]node, error) {
		if err != nil {
			return nil, wrapSubmoduleError(err)
		}
		rootDir := path.Join(w.rootDir, name)
		isStale, err := w.isStaleCheckout(rootDir, git, commit)
		if err != nil {
			return nil, wrapSubmoduleError(err)
		}
		if isStale {
			return indexed.load()
		}
		root, err := openWorktree(w.disk, rootDir, w.Nested(git))
		if err != nil {
			return nil, wrapSubmoduleError(err)
		}
		return root.load()
	}}
	return n
}

// isStaleCheckout reports whether the submodule at rootDir, whose repository is git, must be read at the commit indexed and
// not from the disk. If the two differ, the one that equals the baseline is not the change. If neither does, it is an error.
func (d *disk) isStaleCheckout(rootDir string, git *gitdir.Repository, indexed plumbing.Hash) (bool, error) {
	head, err := git.ReadRef("HEAD")
	if err != nil || head.Commit == indexed {
		return false, err
	}
	if d.getBaseline != nil {
		if base := findSubmoduleNode(d.getBaseline(), rootDir); base != nil && (base.id == Digest(indexed) || base.id == Digest(head.Commit)) {
			return base.id == Digest(head.Commit), nil
		}
	}
	return false, fmt.Errorf("commit %.7s is checked out, but the index has %.7s: run `git submodule update`, or stage the submodule with `git add`", head.Commit, indexed)
}

// findSubmoduleNode returns the root of the submodule at dir without opening it, or nil.
func findSubmoduleNode(t Tree, dir string) *dirNode {
	if resolved, err := getRootNode(t).find(dir); err == nil && resolved.dir != nil && resolved.dir.submodule {
		return resolved.dir
	}
	return nil
}

// IsSubmodule reports whether dir is the root of a submodule, and does not open it.
func IsSubmodule(t Tree, dir string) bool {
	return findSubmoduleNode(t, dir) != nil
}

// IsInSubmodule reports whether a parent directory of name, below the root of t, is a submodule. It opens none.
func IsInSubmodule(t Tree, name string) bool {
	for length := 0; ; length++ {
		i := strings.IndexByte(name[length:], '/')
		if i < 0 {
			return false
		}
		if length += i; IsSubmodule(t, name[:length]) {
			return true
		}
	}
}

// SkipSubmodule returns [fs.SkipDir] if dir is the root of a submodule. A [Walk] that must not fetch returns this for every directory.
func SkipSubmodule(t Tree, dir string) error {
	if IsSubmodule(t, dir) {
		return fs.SkipDir
	}
	return nil
}
