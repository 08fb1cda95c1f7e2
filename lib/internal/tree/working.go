package tree

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/kubectl-drydock/drydock/lib/internal/git/gitdir"
)

// Checkout contains the Git inputs of a working tree.
type Checkout struct {
	Git *gitdir.Repository
	// Objects supplies the files that a sparse checkout leaves off the disk.
	Objects Objects
	// Submodule opens the submodules that are not checked out.
	Submodule Submodules
	// Nested describes a submodule that is checked out.
	Nested func(*gitdir.Repository) Checkout
	// GetBaseline returns the commit that the working tree is compared with. It may be nil.
	GetBaseline func() Tree
}

// OpenWorkingTree returns what a checkout of a commit of the working tree at root would contain: the
// tracked files, and the untracked ones that Git does not ignore. Each directory is
// read when it is first needed, and a file that changes afterwards is an error.
func OpenWorkingTree(root *os.Root, checkout Checkout) (Tree, error) {
	return openWorktree(&disk{root: root, getBaseline: checkout.GetBaseline}, ".", checkout)
}

// OpenDirectory returns the tree of all files below root, except ".git".
func OpenDirectory(root *os.Root) Tree {
	w := &worktree{disk: &disk{root: root}, rootDir: "."}
	return (&diskDir{worktree: w, dir: "."}).newDirNode()
}

// disk is the state that a working tree shares with its submodules.
type disk struct {
	root        *os.Root
	getBaseline func() Tree
	// cachedBytes counts the bytes held for files that were hashed and not yet read.
	cachedBytes atomic.Int64
}

// worktree is the working tree of one repository, or a plain directory if Git is nil.
type worktree struct {
	*disk
	Checkout
	// rootDir is the repository's directory below the disk's root.
	rootDir string
	blobs   *repository

	ignoreCase, autoCRLF, sparse, symlinks bool
	// hasLFSFilter is set if Git is configured to run Git LFS.
	hasLFSFilter bool
	// outerAttributes returns the attribute rules with lower and higher precedence than the tree's .gitattributes files.
	outerAttributes func() ([2][]rule, error)
}

func openWorktree(d *disk, rootDir string, checkout Checkout) (*dirNode, error) {
	git := checkout.Git
	w := &worktree{
		disk: d, Checkout: checkout, rootDir: rootDir,
		blobs:        &repository{objects: checkout.Objects, submodule: checkout.Submodule},
		ignoreCase:   git.Config.Bool("core.ignorecase", false),
		autoCRLF:     git.Config.Bool("core.autocrlf", false),
		sparse:       git.Config.Bool("core.sparsecheckout", false),
		symlinks:     git.Config.Bool("core.symlinks", true),
		hasLFSFilter: git.Config.Get("filter.lfs.clean") != "" || git.Config.Get("filter.lfs.process") != "",
	}
	w.outerAttributes = sync.OnceValues(func() (rules [2][]rule, err error) {
		files, err := git.ReadAttributes()
		for i, content := range files {
			rules[i] = appendAttributeRules(nil, "", content, w.ignoreCase)
		}
		return rules, err
	})
	index, indexErr := git.ReadIndex()
	excludes, err := git.ReadExcludes()
	if err = errors.Join(indexErr, err); err != nil {
		return nil, err
	}
	root := &diskDir{worktree: w, dir: ".", index: index}
	for _, content := range excludes {
		root.ignoreRules = appendIgnoreRules(root.ignoreRules, "", content, w.ignoreCase)
	}
	return w.blobs.setRoot(root.newDirNode()), nil
}

// open opens name with O_NONBLOCK, which does not affect files or directories but saves package os four system calls.
func (w *worktree) open(name string) (*os.File, error) {
	return w.root.OpenFile(path.Join(w.rootDir, name), os.O_RDONLY|syscall.O_NONBLOCK, 0)
}

// listDirectory returns the entries of dir on disk.
func (w *worktree) listDirectory(dir string) ([]fs.FileInfo, error) {
	f, err := w.open(dir)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return f.Readdir(-1)
}
