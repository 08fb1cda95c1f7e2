package drydock

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/kubectl-drydock/drydock/lib/internal/input"
	"github.com/kubectl-drydock/drydock/lib/internal/memo"
	"github.com/kubectl-drydock/drydock/lib/internal/source/repourl"
	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

// Sources lets a program supply what drydock would fetch. A hook is asked once
// in a call for each distinct source that is neither this repository nor in
// RepoMap, before the source cache, and whatever Offline and AllowURLs say.
// Hooks run concurrently, and their arguments are the repository's own, untrusted text.
//
// A hook that is nil, or returns [ErrNotSupplied], leaves the source to drydock.
// Any other error fails the Applications that need it.
type Sources struct {
	// Repository returns a Git repository, or the artifact that an oci:// URL names.
	Repository func(ctx context.Context, url, revision string) (Content, error)
	// Chart returns a chart, unpacked, with Chart.yaml at the root. Version may be a range.
	Chart func(ctx context.Context, url, name, version string) (Content, error)
	// File returns what an HTTP(S) URL holds: a values file, or a resource of a kustomization.
	File func(ctx context.Context, url string) ([]byte, error)
}

// ErrNotSupplied is what a hook of [Sources] returns to have drydock fetch the source itself.
var ErrNotSupplied = errors.New("the hook does not supply this source")

// Content is a repository, chart or artifact at one revision.
type Content struct {
	// Files is read whole into memory, less any .git.
	Files fs.FS
	// Revision is the commit id, chart version or digest, which ARGOCD_APP_REVISION gives.
	Revision string
}

// hookedSources asks the hooks, and then the fetcher.
type hookedSources struct {
	hooks     Sources
	fetcher   input.Sources
	snapshots memo.Map[sourceName, *tree.Snapshot]
	files     memo.Map[string, []byte]
}

type sourceName struct{ url, chart, revision string }

func (s *hookedSources) Repository(ctx context.Context, url, revision string) (*tree.Snapshot, error) {
	if s.hooks.Repository != nil {
		snapshot, err := s.callHook(sourceName{url, "", revision}, func() (Content, error) { return s.hooks.Repository(ctx, url, revision) })
		if !errors.Is(err, ErrNotSupplied) {
			return snapshot, err
		}
	}
	return s.fetcher.Repository(ctx, url, revision)
}

func (s *hookedSources) Chart(ctx context.Context, url, name, version string, passCredentials bool) (*tree.Snapshot, error) {
	if s.hooks.Chart != nil {
		snapshot, err := s.callHook(sourceName{url, name, version}, func() (Content, error) { return s.hooks.Chart(ctx, url, name, version) })
		if !errors.Is(err, ErrNotSupplied) {
			return snapshot, err
		}
	}
	return s.fetcher.Chart(ctx, url, name, version, passCredentials)
}

func (s *hookedSources) Download(ctx context.Context, url string) ([]byte, error) {
	if s.hooks.File != nil {
		content, err := s.files.Do(url, func() ([]byte, error) { return s.hooks.File(ctx, url) })
		if !errors.Is(err, ErrNotSupplied) {
			return content, wrapHookError(url, err)
		}
	}
	return s.fetcher.Download(ctx, url)
}

func (s *hookedSources) callHook(name sourceName, hook func() (Content, error)) (*tree.Snapshot, error) {
	return s.snapshots.Do(name, func() (*tree.Snapshot, error) {
		content, err := hook()
		var files tree.Tree
		if err == nil {
			files, err = readTree(content.Files)
		}
		if err != nil {
			return nil, wrapHookError(name.url, err)
		}
		return &tree.Snapshot{Tree: files, URL: repourl.Redact(name.url), Revision: content.Revision}, nil
	})
}

// wrapHookError does not wrap err, because a planner treats [fs.ErrNotExist] as a missing optional file.
func wrapHookError(url string, err error) error {
	if err == nil || errors.Is(err, ErrNotSupplied) {
		return err
	}
	return fmt.Errorf("%s: %s", repourl.Redact(url), err.Error())
}

// readTree keeps symlinks as such, so that they are confined like those of any tree.
func readTree(from fs.FS) (tree.Tree, error) {
	if from == nil {
		return nil, errors.New("the hook returned no files")
	}
	files, links := map[string][]byte{}, map[string]string{}
	err := fs.WalkDir(from, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.Name() == ".git" && name != ".":
			if entry.IsDir() {
				return fs.SkipDir
			}
		case entry.Type() == fs.ModeSymlink:
			links[name], err = fs.ReadLink(from, name)
		case entry.Type().IsRegular():
			files[name], err = fs.ReadFile(from, name)
		}
		return err
	})
	return tree.NewMemory(files, links), err
}
