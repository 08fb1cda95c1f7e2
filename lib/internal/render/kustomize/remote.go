package kustomize

import (
	"errors"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/resource"

	"github.com/kubectl-drydock/drydock/lib/internal/input"
	"github.com/kubectl-drydock/drydock/lib/internal/source/repourl"
	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

// gitReference names a file or a directory in a Git repository.
type gitReference struct {
	url, revision, path string
}

// repositoryRoot is the path that Kustomize gives the root of a repository in an origin.
const repositoryRoot = "notCloned"

// parseGitReference reads ref with Kustomize's own parser, which origins expose.
func parseGitReference(ref string) (gitReference, bool) {
	// The parser is slow, and prints a warning about the prefix.
	if !strings.ContainsAny(ref, ":@") && !hasPrefixFold(ref, "github.com/") {
		return gitReference{}, false
	}
	if hasPrefixFold(ref, "git::") {
		ref = ref[len("git::"):]
	}
	origin := new(resource.Origin).Append(ref)
	if origin.Repo == "" {
		return gitReference{}, false
	}
	if origin.Path == repositoryRoot && !strings.Contains(ref, "/"+repositoryRoot) {
		origin.Path = "."
	}
	return gitReference{origin.Repo, origin.Ref, origin.Path}, true
}

func hasPrefixFold(s, prefix string) bool {
	return strings.HasPrefix(strings.ToLower(s), prefix)
}

func isHTTP(ref string) bool {
	if !strings.Contains(ref, ":") {
		return false
	}
	u, err := url.Parse(ref)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https")
}

// mayBeRemote reports whether Kustomize could download or clone ref. A local file of that name has precedence, unless ref is an
// HTTP(S) URL.
func mayBeRemote(ref string) bool {
	_, git := parseGitReference(ref)
	return git || isHTTP(ref)
}

// isFileURL reports whether ref is the URL of a file, with nothing that marks a repository.
func isFileURL(ref string, role referenceRole) bool {
	if !isHTTP(ref) {
		return false
	}
	u, _ := url.Parse(ref)
	for _, marker := range []string{"//", ".git/", "/_git/"} {
		if strings.Contains(u.Path, marker) {
			return false
		}
	}
	return role == roleFile || slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(u.Path))
}

// fetchResult is the target of a remote reference: file if it is not nil, and otherwise directory.
type fetchResult struct {
	file      *input.File
	directory mountedDir
}

// fetch fetches ref, and adds it to the job as a download or a mount.
func (p *planner) fetch(ref string, role referenceRole) (fetchResult, error) {
	if found, ok := p.fetched[ref]; ok && (found.file != nil || role != roleFile) {
		return found, nil
	}
	found, err := p.downloadOrClone(ref, role)
	if err != nil {
		return found, fmt.Errorf("%s: %w", repourl.Redact(ref), err)
	}
	if found.file != nil {
		p.job.Downloads = append(p.job.Downloads, found.file.WithName(ref))
	}
	p.fetched[ref] = found
	return found, nil
}

// downloadOrClone fetches ref over HTTP or Git. Kustomize always tries HTTP first; trying the more likely protocol first avoids a
// failing request, which cannot be cached.
func (p *planner) downloadOrClone(ref string, role referenceRole) (fetchResult, error) {
	list := p.source.View.ReadSet
	git, isGit := parseGitReference(ref)
	if !isGit || isFileURL(ref, role) {
		file, err := list.Download(p.ctx, ref)
		return fetchResult{file: &file}, err
	}
	view, err := list.Repository(p.ctx, git.url, git.revision)
	if err == nil {
		return p.resolveInRepository(view, ref, git.path, role)
	}
	if isHTTP(ref) {
		if file, downloadErr := list.Download(p.ctx, ref); downloadErr == nil && containsObjects(file) {
			return fetchResult{file: &file}, nil
		}
	}
	return fetchResult{}, err
}

// containsObjects reports whether file contains manifests, as opposed to a Git host's HTML page.
func containsObjects(file input.File) bool {
	content, err := file.ReadYAML()
	if err != nil {
		return false
	}
	objects, err := parseObjects(content)
	return err == nil && len(objects) > 0
}

func (p *planner) resolveInRepository(view input.View, ref, name string, role referenceRole) (fetchResult, error) {
	name, kind, err := view.Stat(name)
	switch {
	case err != nil:
		return fetchResult{}, err
	case kind == tree.Absent:
		return fetchResult{}, errors.New("the repository has no " + name + " at that revision")
	case kind == tree.Dir && role != roleFile:
		return fetchResult{directory: p.addMount(view, ref, name)}, nil
	}
	file, err := view.File(name)
	return fetchResult{file: &file}, err
}
