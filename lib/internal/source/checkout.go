package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/kubectl-drydock/drydock/lib/internal/git/gitdir"
	"github.com/kubectl-drydock/drydock/lib/internal/input"
	"github.com/kubectl-drydock/drydock/lib/internal/memo"
	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

// store contains the state that the head and the baseline share.
type store struct {
	ctx    context.Context
	remote input.Sources
	getenv func(string) string
	// exclude lists the host directories to remove from every tree.
	exclude []string
	// locations are --path, then --path-orig if it is given.
	locations []location
	// mappings contains the --repo-map entries by normalised URL.
	mappings map[string]repoMapping
	// baselineCommit is set once the baseline is open, unless that is a directory.
	baselineCommit atomic.Pointer[tree.Snapshot]

	checkouts memo.Map[checkoutKey, *checkout]
	revisions memo.Map[revisionKey, *tree.Snapshot]
	charts    memo.Map[chartKey, *tree.Snapshot]

	mu      sync.Mutex
	closers []io.Closer
}

type checkoutKey struct {
	root  string
	isGit bool
}

// checkout is the root of a Git repository or a plain directory on the host.
type checkout struct {
	clone
	// root is an absolute path without symlinks. It is empty for a bare repository.
	root            string
	rootHandle      *os.Root
	openWorkingTree func() (tree.Tree, error)
}

// location is a directory of a checkout.
type location struct {
	*checkout
	dir string
}

func (p location) hostPath() string {
	return filepath.Join(p.root, filepath.FromSlash(p.dir))
}

// toStandaloneRoot returns p as the root of a separate checkout without Git metadata.
func (p location) toStandaloneRoot() location {
	if p.dir == "." {
		return p
	}
	c := *p.checkout
	c.root = p.hostPath()
	c.openWorkingTree = sync.OnceValues(func() (tree.Tree, error) {
		fullTree, err := p.openWorkingTree()
		return tree.Sub(fullTree, p.dir), err
	})
	c.clone = p.store.newClone(nil)
	return location{&c, "."}
}

func (s *store) registerCloser(c io.Closer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closers = append(s.closers, c)
}

func (s *store) close() (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, c := range s.closers {
		err = errors.Join(err, c.Close())
	}
	s.closers = nil
	return err
}

// locateDirectory returns the location of the directory name in its checkout. Errors start with name.
func (s *store) locateDirectory(name string) (location, error) {
	dir := resolveRealPath(name)
	info, err := os.Stat(dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return location{}, fmt.Errorf("%s: no such directory", name)
	case err != nil:
		return location{}, fmt.Errorf("%s: %w", name, errors.Unwrap(err))
	case !info.IsDir():
		return location{}, fmt.Errorf("%s is a file, not a directory", name)
	}
	loc, err := s.locateInRepository(dir)
	if errors.Is(err, gitdir.ErrNoRepository) {
		loc, err = s.openPlainDirectory(dir)
	}
	if err != nil {
		return location{}, fmt.Errorf("%s: %w", name, err)
	}
	return loc, nil
}

// locateInRepository locates dir in its Git repository. It returns
// [gitdir.ErrNoRepository] if there is none, or if Git ignores dir.
func (s *store) locateInRepository(dir string) (location, error) {
	git, err := gitdir.Find(dir, s.getenv)
	if err != nil {
		return location{}, err
	}
	s.registerCloser(git)
	if git.Root == "" {
		return location{&checkout{clone: s.newClone(git), openWorkingTree: func() (tree.Tree, error) {
			return nil, errors.New("a bare repository has no working tree: name a revision with --ref")
		}}, "."}, nil
	}
	c, err := s.openCheckout(git.Root, git)
	if err != nil {
		return location{}, err
	}
	name, _ := makeRelative(c.root, dir)
	if name == "." {
		return location{c, name}, nil
	}
	working, err := c.openWorkingTree()
	if err != nil {
		return location{}, err
	}
	kind, err := tree.Lstat(working, name)
	if err == nil && kind != tree.Dir {
		err = gitdir.ErrNoRepository
	}
	return location{c, name}, err
}

// openPlainDirectory opens dir without Git metadata.
func (s *store) openPlainDirectory(dir string) (location, error) {
	c, err := s.openCheckout(dir, nil)
	return location{c, "."}, err
}

func (s *store) openCheckout(root string, git *gitdir.Repository) (*checkout, error) {
	return s.checkouts.Do(checkoutKey{root, git != nil}, func() (*checkout, error) {
		disk, err := os.OpenRoot(root)
		if err != nil {
			return nil, errors.Unwrap(err)
		}
		s.registerCloser(disk)
		c := &checkout{clone: s.newClone(git), root: root, rootHandle: disk}
		c.openWorkingTree = sync.OnceValues(func() (tree.Tree, error) {
			if git == nil {
				return tree.OpenDirectory(disk), nil
			}
			return tree.OpenWorkingTree(disk, c.newTreeCheckout())
		})
		return c, nil
	})
}

func (c *checkout) openWorkingState() (treeState, error) {
	working, err := c.openWorkingTree()
	v := treeState{snapshot: &tree.Snapshot{Tree: working}, description: "folder", isWorkingTree: true}
	if err != nil || c.git == nil {
		return v, err
	}
	head, err := c.git.ReadRef("HEAD")
	v.branch, v.description = c.extractBranchName(head.Ref), "working tree"
	if !head.Commit.IsZero() {
		v.snapshot.Revision = head.Commit.String()
		v.description += " at " + abbreviateID(v.snapshot.Revision)
	}
	return v, err
}

// extractBranchName returns the branch that a local or remote-tracking ref names, or "".
func (c *checkout) extractBranchName(ref string) string {
	if branch, ok := strings.CutPrefix(ref, "refs/heads/"); ok {
		return branch
	}
	tracking, ok := strings.CutPrefix(ref, "refs/remotes/")
	if !ok {
		return ""
	}
	for _, remote := range c.remotes {
		if branch, ok := strings.CutPrefix(tracking, remote.Name+"/"); ok {
			return branch
		}
	}
	_, branch, _ := strings.Cut(tracking, "/")
	return branch
}

// findDefaultBranchRef returns the remote-tracking ref that a remote's HEAD names, or "".
func (c *checkout) findDefaultBranchRef(remote string) string {
	name := "refs/remotes/" + remote + "/HEAD"
	if head, err := c.git.ReadRef(name); err == nil && head.Ref != name {
		return head.Ref
	}
	return ""
}
