package source

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/kubectl-drydock/drydock/lib/internal/git/gitdir"
	"github.com/kubectl-drydock/drydock/lib/internal/memo"
	"github.com/kubectl-drydock/drydock/lib/internal/source/repourl"
	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

// clone reads commits from a local repository and fetches missing ones into the cache. git is nil for a plain directory.
type clone struct {
	store   *store
	git     *gitdir.Repository
	remotes []gitdir.Remote
	commits *memo.Map[plumbing.Hash, *tree.Snapshot]
}

func (s *store) newClone(git *gitdir.Repository) clone {
	c := clone{store: s, git: git, commits: &memo.Map[plumbing.Hash, *tree.Snapshot]{}}
	if git != nil {
		c.remotes = git.Config.Remotes()
	}
	return c
}

// originURL returns the URL of the first remote, or "".
func (c clone) originURL() string {
	if len(c.remotes) == 0 {
		return ""
	}
	return c.remotes[0].URLs[0]
}

// openCommit returns a commit from the local objects, or else from a remote.
func (c clone) openCommit(id plumbing.Hash) (*tree.Snapshot, error) {
	return c.commits.Do(id, func() (*tree.Snapshot, error) {
		t, err := c.openLocalTree(id)
		if errors.Is(err, gitdir.ErrObjectMissing) && len(c.remotes) > 0 {
			fetched, fetchErr := c.fetchRevision(id.String())
			if fetchErr != nil {
				return nil, fmt.Errorf("%w, and %w", err, fetchErr)
			}
			return fetched, nil
		}
		return &tree.Snapshot{Tree: t, URL: repourl.Redact(c.originURL()), Revision: id.String()}, err
	})
}

func (c clone) openLocalTree(id plumbing.Hash) (t tree.Tree, err error) {
	modules := func() ([]tree.Module, error) { return tree.ReadModules(t) }
	if t, err = tree.OpenSharedCommit(c.openObjects(id), id, c.newSubmoduleOpener(modules)); err == nil {
		_, err = t.ReadDir(".")
	}
	return t, err
}

// fetchRevision fetches revision from the first remote that has it. If all fail, it returns the first remote's error.
func (c clone) fetchRevision(revision string) (*tree.Snapshot, error) {
	first := errors.New("the repository has no remote")
	for i, remote := range c.remotes {
		snapshot, err := c.fetchFrom(remote.URLs[0], revision)
		if err == nil {
			return snapshot, nil
		}
		if i == 0 {
			first = err
		}
	}
	return nil, fmt.Errorf("it could not be fetched: %w", first)
}

// fetchFrom fetches revision from url, which must be a configured remote: only those may be host directories.
func (c clone) fetchFrom(url, revision string) (*tree.Snapshot, error) {
	s := c.store
	if !repourl.IsLocal(url) {
		return s.remote.Repository(s.ctx, url, revision)
	}
	dir := filepath.FromSlash(strings.TrimPrefix(url, "file://"))
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(c.git.Root, dir)
	}
	git, err := gitdir.Open(dir, s.getenv)
	if err != nil {
		return nil, fmt.Errorf("the remote on this machine: %w", err)
	}
	s.registerCloser(git)
	found, err := git.Lookup(revision, revision, "refs/tags/"+revision, "refs/heads/"+revision)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", revision, err)
	}
	t, err := s.newClone(git).openLocalTree(found.Commit)
	return &tree.Snapshot{Tree: t, URL: url, Revision: found.Commit.String()}, err
}

// newTreeCheckout returns the Git inputs that [tree.OpenWorkingTree] needs for this clone.
func (c clone) newTreeCheckout() tree.Checkout {
	head, _ := c.git.ReadRef("HEAD") // A corrupt HEAD is reported where the revision is needed.
	modules := func() ([]tree.Module, error) {
		t, err := tree.OpenSharedCommit(c.openObjects(head.Commit), head.Commit, nil)
		if err != nil {
			return nil, err
		}
		return tree.ReadModules(t)
	}
	return tree.Checkout{
		Git: c.git, Objects: c.openObjects(head.Commit), Submodule: c.newSubmoduleOpener(modules),
		Nested:      func(git *gitdir.Repository) tree.Checkout { return c.store.newClone(git).newTreeCheckout() },
		GetBaseline: func() tree.Tree { return c.store.getBaselineCommit(c.git) },
	}
}

// newSubmoduleOpener returns a function that opens a submodule commit from the first source that has it:
// the submodule's checkout, its Git directory, its --repo-map directory or its URL.
func (c clone) newSubmoduleOpener(readModules func() ([]tree.Module, error)) tree.Submodules {
	readModules = sync.OnceValues(readModules)
	return func(path, url string, id plumbing.Hash) (tree.Tree, error) {
		url = repourl.Join(repourl.Redact(c.originURL()), url)
		var localRepositories []*gitdir.Repository
		if git, err := c.git.OpenCheckout(path); err == nil {
			localRepositories = append(localRepositories, git)
		}
		modules, _ := readModules() // On error, fall back to the URL.
		if i := slices.IndexFunc(modules, func(m tree.Module) bool { return m.Path == path }); i >= 0 {
			if git, err := c.git.OpenModule(modules[i].Name); err == nil {
				localRepositories = append(localRepositories, git)
			}
		}
		if m, mapped := c.store.mappings[repourl.Normalize(url)]; mapped && m.git != nil {
			localRepositories = append(localRepositories, m.git)
		}
		for _, git := range localRepositories {
			if t, err := c.store.newClone(git).openLocalTree(id); !errors.Is(err, gitdir.ErrObjectMissing) {
				return t, err
			}
		}
		if repourl.IsLocal(url) {
			return nil, fmt.Errorf("commit %s is not available locally, and .gitmodules has no URL to fetch it from: run `git submodule update --init`", id)
		}
		snapshot, err := c.store.remote.Repository(c.store.ctx, url, id.String())
		if err != nil {
			return nil, err
		}
		return snapshot.Tree, nil
	}
}

// openObjects returns the object database for commit. In a partial clone it fetches missing blobs.
func (c clone) openObjects(commit plumbing.Hash) tree.Objects {
	if !c.git.Config.IsPartialClone() {
		return c.git
	}
	return &promisorObjects{c.git, sync.OnceValues(func() (map[tree.Digest]func() ([]byte, error), error) {
		fetched, err := c.fetchRevision(commit.String())
		if err != nil {
			return nil, err
		}
		return tree.ListBlobs(fetched)
	})}
}

// promisorObjects reads the blobs that a partial clone omits from a fetched copy of one commit.
type promisorObjects struct {
	local      tree.Objects
	fetchBlobs func() (map[tree.Digest]func() ([]byte, error), error)
}

func (p *promisorObjects) Object(kind plumbing.ObjectType, id plumbing.Hash) ([]byte, error) {
	content, err := p.local.Object(kind, id)
	if kind != plumbing.BlobObject || !errors.Is(err, gitdir.ErrObjectMissing) {
		return content, err
	}
	blobs, fetchErr := p.fetchBlobs()
	if fetchErr != nil {
		return nil, fmt.Errorf("%w, and %w", err, fetchErr)
	}
	if read, ok := blobs[tree.Digest(id)]; ok {
		return read()
	}
	return nil, err
}
