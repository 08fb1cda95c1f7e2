package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/kubectl-drydock/drydock/lib/internal/cache"
	"github.com/kubectl-drydock/drydock/lib/internal/git/gitpack"
	"github.com/kubectl-drydock/drydock/lib/internal/source/remote/access"
	"github.com/kubectl-drydock/drydock/lib/internal/source/repourl"
	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

// Repository returns a Git repository at a branch, tag, commit or semver range,
// or the artifact that an oci:// URL names. Submodules are fetched when first read.
func (f *Fetcher) Repository(ctx context.Context, url, revision string) (*tree.Snapshot, error) {
	url = strings.TrimRight(strings.TrimSpace(url), "/")
	if strings.HasPrefix(url, "oci://") {
		s := source{kind: kindArtifact, url: url, revision: revision}
		return f.openOnce(s, func() (*tree.Snapshot, error) { return f.openFromRegistry(ctx, s) })
	}
	s := source{kind: kindGit, url: url, revision: cmp.Or(revision, "HEAD")}
	return f.openOnce(s, func() (*tree.Snapshot, error) {
		location, err := parseLocation(url, access.HTTPS, access.HTTP, access.SSH)
		if err != nil {
			return nil, err
		}
		if err := f.policy.CheckAllowed(location); err != nil {
			return nil, err
		}
		open := func(commit string) (*tree.Snapshot, error) { return f.fetchCommit(ctx, s.withRevision(commit)) }
		if plumbing.IsHash(revision) {
			return open(strings.ToLower(revision))
		}
		return openFloating(ctx, f, s, func() (string, error) { return f.resolveGit(ctx, s) }, open)
	})
}

// minAbbreviatedIDLength is the shortest abbreviated commit ID that Argo CD accepts.
const minAbbreviatedIDLength = 7

func (f *Fetcher) resolveGit(ctx context.Context, s source) (string, error) {
	server, err := f.connectServer(ctx, s)
	if err != nil {
		return "", err
	}
	if commit, found := server.Resolve(s.revision); found {
		return commit.String(), nil
	}
	digits := strings.ToLower(s.revision)
	if len(digits) < minAbbreviatedIDLength || strings.Trim(digits, "0123456789abcdef") != "" {
		return "", gitpack.ErrNoCommit
	}
	if last, _ := f.loadResolution(s); strings.HasPrefix(last, digits) {
		return last, nil
	}
	history, err := f.fetchHistory(ctx, s, server)
	if err != nil {
		return "", err
	}
	commit, err := history.FindCommit(digits)
	if err != nil {
		return "", err
	}
	// Extract the commit from the fetched history to avoid a second fetch.
	_, err = f.openCommit(ctx, s.withRevision(commit.String()), func() (*gitpack.Pack, error) { return history.ExtractCommit(commit, f.client.MaxBytes()) })
	return commit.String(), err
}

func (f *Fetcher) connectServer(ctx context.Context, s source) (*gitpack.Server, error) {
	return f.servers.Do(s.url, func() (*gitpack.Server, error) {
		return runOnline(ctx, f, s, func(ctx context.Context) (*gitpack.Server, error) { return gitpack.Connect(ctx, f.client, s.url) })
	})
}

func (f *Fetcher) fetchHistory(ctx context.Context, s source, server *gitpack.Server) (*gitpack.Pack, error) {
	return f.histories.Do(s.url, func() (*gitpack.Pack, error) { return runOnline(ctx, f, s, server.FetchHistory) })
}

// fetchCommit opens s, whose revision must be a full commit ID.
func (f *Fetcher) fetchCommit(ctx context.Context, s source) (*tree.Snapshot, error) {
	return f.openCommit(ctx, s, func() (*gitpack.Pack, error) {
		server, err := f.connectServer(ctx, s)
		if err != nil {
			return nil, err
		}
		commit := plumbing.NewHash(s.revision)
		pack, err := runOnline(ctx, f, s, func(ctx context.Context) (*gitpack.Pack, error) { return server.Fetch(ctx, commit) })
		if !errors.Is(err, gitpack.ErrNeedsHistory) {
			return pack, err
		}
		history, err := f.fetchHistory(ctx, s, server)
		if err != nil {
			return nil, err
		}
		return history.ExtractCommit(commit, f.client.MaxBytes())
	})
}

func (f *Fetcher) openCommit(ctx context.Context, s source, fetch func() (*gitpack.Pack, error)) (*tree.Snapshot, error) {
	return f.snapshots.Do(s, func() (*tree.Snapshot, error) {
		return openImmutable(ctx, f, cache.Git, s, func() ([]byte, error) {
			pack, err := fetch()
			if err != nil {
				return nil, err
			}
			return pack.Encode(), nil
		}, func(entry []byte) (*tree.Snapshot, error) {
			pack, err := gitpack.Decode(entry)
			if err != nil {
				return nil, err
			}
			objects, err := pack.Objects()
			if err != nil {
				return nil, err
			}
			commit, _ := gitpack.PeelTags(objects, plumbing.NewHash(s.revision))
			files, err := tree.OpenCommit(objects, commit, f.newSubmoduleOpener(ctx, s.url))
			if err != nil {
				return nil, err
			}
			return &tree.Snapshot{Tree: files, URL: s.redactedURL(), Revision: commit.String()}, nil
		})
	})
}

func (f *Fetcher) newSubmoduleOpener(ctx context.Context, parent string) tree.Submodules {
	return func(path, url string, commit plumbing.Hash) (tree.Tree, error) {
		if url == "" {
			return nil, fmt.Errorf(".gitmodules has no URL for %s", path)
		}
		snapshot, err := f.Repository(ctx, repourl.Join(parent, url), commit.String())
		if err != nil {
			return nil, err
		}
		return snapshot.Tree, nil
	}
}
