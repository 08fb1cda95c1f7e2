package source

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kubectl-drydock/drydock/lib/internal/git/gitdir"
	"github.com/kubectl-drydock/drydock/lib/internal/source/repourl"
	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

// Version is the head or the baseline of the repository, and implements [input.Sources] for
// its Applications. It is immutable and safe for concurrent use.
type Version struct {
	// Snapshot is the tree read by sources that refer to this repository at a followed revision.
	Snapshot *tree.Snapshot
	// Dir is the requested directory relative to the snapshot's root, or ".". It may be missing from a baseline.
	Dir string
	// Description is a label such as "working tree at 1a2b3c4". It contains no host path.
	Description string
	// Reviewed is true for a baseline, unless it is an earlier push to the branch under review.
	Reviewed bool

	store *store
	// location is the host location of Dir.
	location location
	identity identity
	mapped   *mappedSnapshots
}

// WithAliases returns a copy of s that treats aliases as URLs of this repository and also follows
// followRevisions. Pass the same values for the head and the baseline.
func (s *Version) WithAliases(aliases, followRevisions []string) *Version {
	extended := *s
	extended.identity = s.identity.extend(aliases, followRevisions)
	return &extended
}

// IsSelf reports whether url names this repository.
func (s *Version) IsSelf(url string) bool {
	key := repourl.Normalize(url)
	if m, mapped := s.store.mappings[key]; mapped {
		return s.store.isAlias(m)
	}
	return key != "" && s.identity.urls[key]
}

// FollowsRevision reports whether a source of this repository at revision resolves to s.Snapshot.
func (s *Version) FollowsRevision(revision string) bool {
	return s.identity.revisions[trimBranchPrefix(revision)]
}

// Repository implements [input.Sources]. It returns s.Snapshot for this repository at a followed revision.
func (s *Version) Repository(ctx context.Context, url, revision string) (*tree.Snapshot, error) {
	if s.IsSelf(url) {
		if s.FollowsRevision(revision) {
			return s.Snapshot, nil
		}
		return s.store.openPinnedRevision(ctx, url, revision)
	}
	if m, mapped := s.store.mappings[repourl.Normalize(url)]; mapped {
		return s.openMappedDirectory(m)
	}
	return s.store.fetchExternal(ctx, url, revision)
}

// Chart implements [input.Sources].
func (s *Version) Chart(ctx context.Context, url, name, version string, passCredentials bool) (*tree.Snapshot, error) {
	if m, mapped := s.store.findChartMapping(url, name); mapped {
		return s.openMappedChart(m, name, version)
	}
	return s.store.remote.Chart(ctx, url, name, version, passCredentials)
}

// Download implements [input.Sources].
func (s *Version) Download(ctx context.Context, url string) ([]byte, error) {
	return s.store.remote.Download(ctx, url)
}

// reroot returns a copy of s whose root is s.Dir.
func (s *Version) reroot() *Version {
	if s.Dir == "." {
		return s
	}
	rerooted := *s
	rerooted.Snapshot = &tree.Snapshot{Tree: openSubtreeOrEmpty(s.Snapshot, s.Dir), Revision: s.Snapshot.Revision}
	rerooted.Dir, rerooted.mapped = ".", &mappedSnapshots{}
	return &rerooted
}

// openSubtreeOrEmpty returns the subtree of t at dir, or an empty tree if dir
// is not a directory, as in a baseline that predates it.
func openSubtreeOrEmpty(t tree.Tree, dir string) tree.Tree {
	if kind, err := tree.Lstat(t, dir); err == nil && kind != tree.Dir {
		return tree.NewMemory(nil, nil)
	}
	return tree.Sub(t, dir)
}

func (s *store) fetchExternal(ctx context.Context, url, revision string) (*tree.Snapshot, error) {
	switch {
	case repourl.Normalize(url) == "":
		return nil, errors.New("the source has no repoURL")
	case repourl.IsLocal(url):
		return nil, fmt.Errorf("repoURL %s is a directory of this machine, which a repository may not ask to read: allow it with --repo-map URL=PATH", url)
	}
	return s.remote.Repository(ctx, url, revision)
}

type revisionKey struct{ url, revision string }

// openPinnedRevision opens this repository at a revision that is not followed.
func (s *store) openPinnedRevision(ctx context.Context, url, revision string) (*tree.Snapshot, error) {
	key := repourl.Normalize(url)
	return s.revisions.Do(revisionKey{key, revision}, func() (*tree.Snapshot, error) {
		loc, found, err := s.lookUpRevision(url, revision)
		switch {
		case err == nil:
			return loc.openCommit(found.Commit)
		case !errors.Is(err, gitdir.ErrUnknownRevision):
			return nil, fmt.Errorf("revision %s: %w", revision, err)
		}
		for _, loc := range s.locations {
			for _, remote := range loc.remotes {
				if repourl.IsLocal(url) && repourl.Normalize(remote.URLs[0]) == key {
					return loc.fetchFrom(remote.URLs[0], revision)
				}
			}
		}
		snapshot, err := s.fetchExternal(ctx, url, revision)
		if err != nil {
			return nil, fmt.Errorf("revision %s of this repository is not in the checkout (to read the checkout in its place, pass --follow-revision): %w", revision, err)
		}
		return snapshot, nil
	})
}

// lookUpRevision finds revision in the local checkouts. Argo CD queries the remote, so a
// remote-tracking ref of url takes precedence over a local branch.
func (s *store) lookUpRevision(url, revision string) (location, gitdir.Revision, error) {
	branch := trimBranchPrefix(revision)
	for _, loc := range s.locations {
		if loc.git == nil {
			continue
		}
		refs := []string{"refs/tags/" + revision, "refs/heads/" + branch, revision}
		for _, remote := range loc.remotes {
			i := len(refs)
			if hasURL(remote, url) {
				i = 0
			}
			refs = slices.Insert(refs, i, "refs/remotes/"+remote.Name+"/"+branch)
		}
		if found, err := loc.git.Lookup(revision, refs...); !errors.Is(err, gitdir.ErrUnknownRevision) {
			return loc, found, err
		}
	}
	return location{}, gitdir.Revision{}, gitdir.ErrUnknownRevision
}
