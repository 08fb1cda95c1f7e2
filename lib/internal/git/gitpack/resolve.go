package gitpack

import (
	"maps"
	"slices"
	"strings"

	"github.com/argoproj/argo-cd/v3/util/versions"
	"github.com/go-git/go-git/v5/plumbing"
)

// Resolve resolves a branch, tag, ref name, semver range or HEAD to a commit. As in Argo CD's LsRemote, a range is matched
// against tags first, and a branch takes precedence over a tag. "PREFIX:RANGE" matches only tags that start with PREFIX.
func (s *Server) Resolve(revision string) (commit plumbing.Hash, found bool) {
	if revision == "HEAD" && s.refs.Head != nil {
		return *s.refs.Head, true
	}
	names := slices.Sorted(maps.Keys(s.refs.References))
	prefix, constraint, prefixed := strings.Cut(revision, ":")
	if !prefixed {
		prefix, constraint = "", revision
	}
	if versions.IsConstraint(constraint) {
		var tags []string
		for _, name := range names {
			if ref := plumbing.ReferenceName(name); ref.IsTag() {
				tags = append(tags, ref.Short())
			}
		}
		if highest, err := versions.MaxVersion(constraint, tags, prefix); err == nil {
			revision = highest
		}
	}
	for _, name := range names {
		if name == revision || plumbing.ReferenceName(name).Short() == revision {
			if peeled, annotated := s.refs.Peeled[name]; annotated {
				return peeled, true
			}
			return s.refs.References[name], true
		}
	}
	return plumbing.ZeroHash, false
}

// findAdvertisedTip returns the object ID to request for commit, and whether the server advertised it.
func (s *Server) findAdvertisedTip(commit plumbing.Hash) (want plumbing.Hash, advertised bool) {
	want, advertised = commit, s.refs.Head != nil && *s.refs.Head == commit
	for name, id := range s.refs.References {
		if id == commit {
			return commit, true
		}
		if s.refs.Peeled[name] == commit {
			want, advertised = id, true
		}
	}
	return want, advertised
}
