package appset

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/argoproj/argo-cd/v3/applicationset/generators"
	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"
	"github.com/bmatcuk/doublestar/v4"

	"github.com/kubectl-drydock/drydock/lib/internal/input"
	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

func (e *expansion) generateGit(s *spec) ([]params, error) {
	git := *s.Git
	repos := repoServer{expansion: e}
	for _, item := range git.Directories {
		repos.addPattern(item.Path, item.Exclude)
	}
	return e.runWithValues(generators.NewGitGenerator(repos, e.Settings.Namespace), &spec{Git: &git}, &git.Values)
}

func (e *expansion) generateOCI(s *spec) ([]params, error) {
	oci := *s.Oci
	repos := repoServer{expansion: e}
	for _, item := range oci.Directories {
		repos.addPattern(item.Path, item.Exclude)
	}
	return e.runWithValues(generators.NewOciGenerator(repos), &spec{Oci: &oci}, &oci.Values)
}

// repoServer replaces Argo CD's repo-server for one generator. It lists only
// the directories that match the generator's patterns.
type repoServer struct {
	*expansion
	patterns []string
}

func (r *repoServer) addPattern(pattern string, excluded bool) {
	if !excluded {
		r.patterns = append(r.patterns, pattern)
	}
}

// openView returns a view that may be used until release is called.
func (r repoServer) openView(url, revision string) (view input.View, release func(), err error) {
	r.inputsMutex.Lock()
	if err = context.Cause(r.ctx); err == nil {
		r.timer.pause()
		view, err = r.Inputs.Repository(r.ctx, url, revision)
		r.timer.resume()
	}
	return view, r.inputsMutex.Unlock, err
}

func (r repoServer) GetDirectories(_ context.Context, url, revision, _ string, _ bool, _ *v1alpha1.SourceIntegrity) ([]string, error) {
	view, release, err := r.openView(url, revision)
	defer release()
	if err != nil {
		return nil, err
	}
	found := map[string]bool{}
	for _, pattern := range r.patterns {
		depth := strings.Count(pattern, "/")
		// Only a character class can match a slash.
		hasDepthLimit := !strings.Contains(pattern, "[")
		err := walkDirectory(view, findLiteralDir(pattern), func(name string, kind tree.Kind) error {
			if kind != tree.Dir {
				return nil
			}
			if !r.Settings.HiddenDirectories && strings.Contains("/"+name, "/.") {
				return fs.SkipDir
			}
			if match, _ := path.Match(pattern, name); match {
				found[name] = true
				if _, _, err := view.Stat(name); err != nil {
					return err
				}
			}
			if hasDepthLimit && strings.Count(name, "/") >= depth {
				return fs.SkipDir
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return slices.Sorted(maps.Keys(found)), nil
}

func (r repoServer) GetOciDirectories(ctx context.Context, url, revision, project string, _ bool) ([]string, error) {
	return r.GetDirectories(ctx, url, revision, project, false, nil)
}

func (r repoServer) GetFiles(_ context.Context, url, revision, _, pattern string, _ bool, _ *v1alpha1.SourceIntegrity) (map[string][]byte, error) {
	return r.readFiles(url, revision, func(view input.View) ([]string, error) {
		if r.Settings.NewGlobbing {
			return r.expandGlob(view, path.Join(".", pattern), true)
		}
		return listPathspec(view, pattern)
	})
}

func (r repoServer) GetOciFiles(_ context.Context, url, revision, _, pattern string, _ bool) (map[string][]byte, error) {
	if cmp.Or(pattern, ".") == "." {
		pattern = "**"
	}
	return r.readFiles(url, revision, func(view input.View) ([]string, error) { return r.expandGlob(view, pattern, false) })
}

func (r repoServer) readFiles(url, revision string, list func(input.View) ([]string, error)) (map[string][]byte, error) {
	view, release, err := r.openView(url, revision)
	defer release()
	if err != nil {
		return nil, err
	}
	names, err := list(view)
	if err != nil {
		return nil, err
	}
	files := make(map[string][]byte, len(names))
	for _, name := range names {
		if files[name], err = view.ReadFile(name); err != nil {
			return nil, err
		}
	}
	return files, nil
}

// expandGlob lists what a doublestar pattern matches, through the symlinks that stay
// in the tree. Git generators count directories too, and then fail to read them.
func (r repoServer) expandGlob(view input.View, pattern string, includeDirs bool) ([]string, error) {
	if !doublestar.ValidatePattern(pattern) {
		return nil, fmt.Errorf("%q is not a valid pattern", pattern)
	}
	hasDepthLimit, depth := !strings.Contains(pattern, "**"), strings.Count(pattern, "/")
	var names []string
	var visit func(name string, ancestors []string) error
	visit = func(name string, ancestors []string) error {
		resolved, err := tree.Resolve(view.Snapshot, name)
		if isOutside(err) || err == nil && resolved.Kind == tree.Absent {
			return nil
		}
		if err = cmp.Or(view.RecordError(resolved.Name, err), context.Cause(r.ctx)); err != nil {
			return err
		}
		if (includeDirs || resolved.Kind == tree.File) && doublestar.MatchUnvalidated(pattern, name) {
			names = append(names, name)
		}
		if resolved.Kind != tree.Dir || slices.Contains(ancestors, resolved.Name) || hasDepthLimit && name != "." && strings.Count(name, "/") >= depth {
			return nil
		}
		entries, err := view.Snapshot.ReadDir(resolved.Name)
		err = view.RecordError(resolved.Name, err)
		for i := 0; i < len(entries) && err == nil; i++ {
			err = visit(path.Join(name, entries[i].Name), append(ancestors, resolved.Name))
		}
		return err
	}
	err := visit(findLiteralDir(pattern), nil)
	return names, err
}
