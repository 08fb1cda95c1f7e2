package source

import (
	"cmp"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/git/gitdir"
	"github.com/kubectl-drydock/drydock/lib/internal/source/repourl"
	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

// Reference is one use of a Git repository by a root Application or ApplicationSet.
type Reference struct {
	URL, Revision string
	// Paths are source paths, $ref value files and generator patterns. They may be templated.
	Paths []string
}

// InferRepositoryURL infers the URL of this repository when no root Application references a configured remote, as in a fork,
// mirror or export: it selects the URL whose paths exist locally. head and base are the references of each side's
// roots. The result applies to both sides, and may replace s.Head and s.Base.
//
// If the paths exist only below Dir, as for an example nested in an unrelated repository, Dir becomes
// the root of both sides. The caller must rescan a side whose Snapshot changed.
func (s *Versions) InferRepositoryURL(head, base []Reference) []fleet.Diagnostic {
	candidates := s.rankCandidates(slices.Concat(head, base))
	if i := slices.IndexFunc(candidates, func(c *urlCandidate) bool { return c.isSelf }); i >= 0 {
		if c := candidates[i]; c.rootMatchCount == 0 && c.dirMatchCount > 0 && !s.Head.store.isRemote(c.url) {
			s.transformAll((*Version).reroot)
		}
		return nil
	}
	selected, diagnostics := selectCandidate(candidates)
	if selected == nil {
		return diagnostics
	}
	follow := s.Head.store.inferFollowedRevisions(s.Head, selected)
	s.transformAll(func(side *Version) *Version { return side.WithAliases([]string{selected.url}, follow) })
	if selected.dirMatchCount > selected.rootMatchCount {
		s.transformAll((*Version).reroot)
	}
	return []fleet.Diagnostic{fleet.CodeURLAdopted.Newf(
		"%s is not a remote of this checkout, but its paths exist here, so it is read as this repository", repourl.Redact(selected.url))}
}

// urlCandidate records how well the paths referenced with one URL match the local trees.
type urlCandidate struct {
	url       string
	isSelf    bool
	revisions []string
	// specificPaths are the paths with a literal component. hasGenericPath is
	// true if a path such as "." or "*" was also referenced.
	specificPaths  map[string]bool
	hasGenericPath bool
	// rootMatchCount and dirMatchCount count the specificPaths that exist relative to the root and to Dir.
	rootMatchCount, dirMatchCount int
}

func (c *urlCandidate) matchCount() int { return max(c.rootMatchCount, c.dirMatchCount) }

// rankCandidates returns the URLs that may refer to this repository, by descending match count.
func (s *Versions) rankCandidates(references []Reference) []*urlCandidate {
	byURL := map[string]*urlCandidate{}
	for _, ref := range references {
		key := repourl.Normalize(ref.URL)
		_, mapped := s.Head.store.mappings[key]
		isSelf := s.Head.IsSelf(ref.URL) || s.Base != nil && s.Base.IsSelf(ref.URL)
		if !isSelf && (mapped || repourl.IsLocal(ref.URL) || strings.HasPrefix(key, "oci://") || strings.Contains(key, "{{")) {
			continue
		}
		c := byURL[key]
		if c == nil {
			c = &urlCandidate{url: ref.URL, isSelf: isSelf, specificPaths: map[string]bool{}}
			byURL[key] = c
		}
		c.revisions = append(c.revisions, trimBranchPrefix(ref.Revision))
		for _, pattern := range ref.Paths {
			if pattern = trimToStaticPrefix(pattern); strings.Trim(pattern, "*/") == "" {
				c.hasGenericPath = true
			} else {
				c.specificPaths[pattern] = true
			}
		}
	}
	all := slices.Collect(maps.Values(byURL))
	hasSelf := slices.ContainsFunc(all, func(c *urlCandidate) bool { return c.isSelf })
	for _, c := range all {
		if hasSelf && (!c.isSelf || s.Head.Dir == ".") { // The match counts are not needed.
			continue
		}
		for pattern := range c.specificPaths {
			if slices.ContainsFunc(s.all(), func(side *Version) bool { return hasMatchingPath(side.Snapshot, ".", pattern) }) {
				c.rootMatchCount++
			}
			if slices.ContainsFunc(s.all(), func(side *Version) bool { return hasMatchingPath(side.Snapshot, side.Dir, pattern) }) {
				c.dirMatchCount++
			}
		}
	}
	slices.SortFunc(all, func(a, b *urlCandidate) int {
		return cmp.Or(b.matchCount()-a.matchCount(), strings.Compare(a.url, b.url))
	})
	return all
}

// selectCandidate returns the candidate of which at least half the paths exist. If several qualify, the first needs
// minLeadFactor times the matches of the second. Generic paths such as "." count only if there is a single candidate.
func selectCandidate(candidates []*urlCandidate) (*urlCandidate, []fleet.Diagnostic) {
	const minLeadFactor = 3
	plausible := slices.DeleteFunc(slices.Clone(candidates), func(c *urlCandidate) bool { return c.matchCount() == 0 || 2*c.matchCount() < len(c.specificPaths) })
	if len(plausible) == 1 || len(plausible) > 1 && plausible[0].matchCount() >= minLeadFactor*plausible[1].matchCount() {
		return plausible[0], nil
	}
	if len(plausible) == 0 {
		plausible = slices.DeleteFunc(slices.Clone(candidates), func(c *urlCandidate) bool { return !c.hasGenericPath || len(c.specificPaths) > 0 })
		if len(plausible) == 0 {
			return nil, nil
		}
		if len(candidates) == 1 {
			return plausible[0], nil
		}
	}
	var urls []string
	for _, c := range plausible {
		urls = append(urls, repourl.Redact(c.url))
	}
	return nil, []fleet.Diagnostic{fleet.CodeURLAmbiguous.Newf(
		"cannot tell whether this repository is %s, so their sources do not see local changes: name it with --repo-map URL=.", strings.Join(urls, " or "))}
}

// inferFollowedRevisions returns main and master, plus the revision that all references to c share, unless it exists locally or
// looks like a version or commit ID. The default branch of an inferred URL may differ from the checkout's.
func (s *store) inferFollowedRevisions(side *Version, c *urlCandidate) []string {
	revisions := slices.Compact(slices.Sorted(slices.Values(c.revisions)))
	revision := revisions[0]
	if len(revisions) > 1 || side.FollowsRevision(revision) || looksPinned(revision) {
		return listConventionalBranches()
	}
	if _, _, err := s.lookUpRevision("", revision); !errors.Is(err, gitdir.ErrUnknownRevision) {
		return listConventionalBranches()
	}
	return append(listConventionalBranches(), revision)
}

func looksPinned(revision string) bool {
	const minIDLength = 7
	isID := len(revision) >= minIDLength && strings.Trim(revision, "0123456789abcdef") == ""
	isVersion := strings.IndexAny(strings.TrimPrefix(revision, "v"), "0123456789<>=~^*") == 0
	return isID || isVersion || strings.HasPrefix(revision, "refs/tags/") || strings.Contains(revision, "{{")
}

// trimToStaticPrefix returns the elements of pattern before the first template or "**".
func trimToStaticPrefix(pattern string) string {
	elements := strings.Split(path.Clean("/" + pattern)[1:], "/")
	if i := slices.IndexFunc(elements, func(e string) bool { return strings.ContainsAny(e, "{$") || strings.Contains(e, "**") }); i >= 0 {
		elements = elements[:i]
	}
	return strings.Join(elements, "/")
}

// hasMatchingPath reports whether any path below dir matches pattern.
func hasMatchingPath(t tree.Tree, dir, pattern string) bool {
	if !strings.ContainsAny(pattern, "*?[") {
		loc, err := tree.Resolve(t, path.Join(dir, pattern))
		return err == nil && loc.Kind != tree.Absent
	}
	first, rest, _ := strings.Cut(pattern, "/")
	entries, _ := t.ReadDir(dir) // An unreadable directory has no matches.
	return slices.ContainsFunc(entries, func(entry tree.Entry) bool {
		name := path.Join(dir, entry.Name)
		matches, _ := path.Match(first, entry.Name)
		return matches && (rest == "" || tree.SkipSubmodule(t, name) == nil && hasMatchingPath(t, name, rest))
	})
}
