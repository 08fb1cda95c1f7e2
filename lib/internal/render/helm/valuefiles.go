package helm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"

	"github.com/kubectl-drydock/drydock/lib/internal/input"
	"github.com/kubectl-drydock/drydock/lib/internal/render/job"
	"github.com/kubectl-drydock/drydock/lib/internal/source/repourl"
)

// location is a file or a glob in a repository, or a URL.
type location struct {
	view input.View
	// name has its symlinks resolved, unless it is a glob or a glob match.
	name   string
	remote bool
}

func (l location) isGlob() bool {
	return !l.remote && strings.ContainsAny(l.name, "*?[")
}

func (l location) open(ctx context.Context) (input.File, error) {
	if l.remote {
		return l.view.ReadSet.Download(ctx, l.name)
	}
	return l.view.File(l.name)
}

// resolveLocation resolves an entry of valueFiles or fileParameters.
func resolveLocation(src job.Source, entry string) (location, error) {
	resolved, dir := location{view: src.View}, cmp.Or(src.DeclaredDir, src.Dir)
	if ref, rest, _ := strings.Cut(entry, "/"); strings.HasPrefix(ref, "$") && src.Ref != nil {
		view, found, err := src.Ref(ref)
		if err != nil {
			return resolved, err
		}
		if found {
			resolved.view, entry = view, "/"+rest
		}
	}
	entry = substituteEnv(src.Env, entry)
	if u, err := url.Parse(entry); err == nil && u.Scheme != "" {
		resolved.name, resolved.remote = entry, true
		return resolved, checkScheme(u.Scheme, src.Target.ValueFileSchemes)
	}
	if path.IsAbs(entry) {
		dir = "."
	}
	if resolved.name = path.Join(dir, entry); resolved.isGlob() {
		return resolved, nil
	}
	var err error
	resolved.name, err = resolveSymlinks(resolved.view, resolved.name)
	return resolved, err
}

// maxSymlinkDepth is the limit of Argo CD's resolveFileOrDirectory.
const maxSymlinkDepth = 10

// resolveSymlinks mirrors Argo CD's resolveSymbolicLinkRecursive: the target of a symlink is joined lexically to the directory of
// name, even if that directory is itself a symlink.
func resolveSymlinks(view input.View, name string) (string, error) {
	for range maxSymlinkDepth + 1 {
		resolved, _, statErr := view.Stat(name)
		if statErr == nil && resolved == name {
			return name, nil
		}
		target, isSymlink, err := view.ReadLink(name)
		if err != nil || !isSymlink || path.IsAbs(target) {
			return resolved, cmp.Or(statErr, err)
		}
		name = path.Join(path.Dir(name), target)
	}
	return "", fmt.Errorf("it has more than %d levels of symlinks", maxSymlinkDepth)
}

func checkScheme(scheme string, allowed []string) error {
	switch {
	case !slices.ContainsFunc(allowed, func(s string) bool { return strings.EqualFold(s, scheme) }):
		return fmt.Errorf("the URL scheme %q is not among Argo CD's helm.valuesFileSchemes", scheme)
	case scheme != "http" && scheme != "https":
		return fmt.Errorf("the URL scheme %q needs a Helm plugin, which is not run", scheme)
	}
	return nil
}

// planValueFiles returns the value files in merge order, without duplicates. An explicitly listed file keeps its position even if a
// glob also matches it.
func planValueFiles(ctx context.Context, src job.Source, spec *v1alpha1.ApplicationSourceHelm) ([]input.File, error) {
	var firstErr error
	fail := func(entry string, err error) {
		if firstErr == nil {
			firstErr = fmt.Errorf("value file %s: %w", redactURL(entry), err)
		}
	}
	var entries []string
	var located []location
	for _, entry := range spec.ValueFiles {
		if resolved, err := resolveLocation(src, entry); err != nil {
			fail(entry, err)
		} else {
			entries, located = append(entries, entry), append(located, resolved)
		}
	}

	var files []input.File
	seen := map[location]bool{}
	for i, resolved := range located {
		matches := []location{resolved}
		if resolved.isGlob() {
			var err error
			if matches, err = resolved.expandGlob(); err != nil {
				fail(entries[i], err)
			} else if len(matches) == 0 && !spec.IgnoreMissingValueFiles {
				fail(entries[i], errors.New("the glob matches no file"))
			}
			matches = slices.DeleteFunc(matches, func(match location) bool { return !match.isGlob() && slices.Contains(located, match) })
		}
		for _, match := range matches {
			if seen[match] {
				continue
			}
			seen[match] = true
			file, err := match.open(ctx)
			switch {
			case err == nil && match.remote:
				files = append(files, file.WithName(redactURL(match.name)))
			case err == nil:
				files = append(files, file)
			case !spec.IgnoreMissingValueFiles || resolved.remote || resolved.isGlob() || !errors.Is(err, fs.ErrNotExist):
				fail(entries[i], err)
			}
		}
	}
	return files, firstErr
}

// planFileParameters resolves the files of --set-file. For duplicate names the last parameter is used.
func planFileParameters(ctx context.Context, src job.Source, parameters []v1alpha1.HelmFileParameter) ([]FileParameter, error) {
	var all []FileParameter
	var firstErr error
	for i, p := range parameters {
		resolved, err := resolveLocation(src, p.Path)
		repeated := slices.ContainsFunc(parameters[i+1:], func(later v1alpha1.HelmFileParameter) bool { return later.Name == p.Name })
		if err == nil && !repeated {
			var file input.File
			file, err = resolved.open(ctx)
			all = append(all, FileParameter{p.Name, file.WithName(redactURL(resolved.name))})
		}
		if err != nil {
			firstErr = cmp.Or(firstErr, fmt.Errorf("file parameter %s: %w", p.Name, err))
		}
	}
	return all, firstErr
}

// ListRefFiles records the $ref files of src as inputs. It does not use src.View, so it works when the chart could not be fetched.
func ListRefFiles(ctx context.Context, src job.Source) {
	if src.Spec.Helm == nil {
		return
	}
	inChart := func(entry string) bool {
		ref, _, _ := strings.Cut(entry, "/")
		_, found, _ := src.Ref(ref)
		return !found
	}
	spec := src.Spec.Helm.DeepCopy()
	spec.ValueFiles = slices.DeleteFunc(spec.ValueFiles, inChart)
	spec.FileParameters = slices.DeleteFunc(spec.FileParameters, func(p v1alpha1.HelmFileParameter) bool { return inChart(p.Path) })
	// The caller already has the source's primary error.
	_, _ = planValueFiles(ctx, src, spec)
	_, _ = planFileParameters(ctx, src, spec.FileParameters)
}

// redactURL drops the credentials from a name that is a URL.
func redactURL(name string) string {
	if !strings.Contains(name, "://") {
		return name
	}
	return repourl.Redact(name)
}
