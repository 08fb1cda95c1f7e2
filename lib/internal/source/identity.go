package source

import (
	"maps"
	"slices"
	"strings"

	"github.com/kubectl-drydock/drydock/lib/internal/git/gitdir"
	"github.com/kubectl-drydock/drydock/lib/internal/source/repourl"
)

// identity contains the URLs that refer to this repository and the revisions that resolve to the tree being rendered.
type identity struct {
	// urls are normalised.
	urls, revisions map[string]bool
}

// extend returns a copy of id with urls and revisions added.
func (id identity) extend(urls, revisions []string) identity {
	extended := identity{map[string]bool{}, map[string]bool{"": true, "HEAD": true}}
	maps.Copy(extended.urls, id.urls)
	maps.Copy(extended.revisions, id.revisions)
	for _, url := range urls {
		extended.urls[repourl.Normalize(url)] = true
	}
	for _, revision := range revisions {
		extended.revisions[trimBranchPrefix(revision)] = true
	}
	return extended
}

func trimBranchPrefix(revision string) string {
	return strings.TrimPrefix(revision, "refs/heads/")
}

// listConventionalBranches returns the branches to follow when the default branch is unknown.
func listConventionalBranches() []string { return []string{"main", "master"} }

// buildIdentity collects the remote URLs and default branches of both checkouts, and the aliases in --repo-map.
func (s *store) buildIdentity(build ciBuild) identity {
	var urls, defaults []string
	for _, loc := range s.locations {
		for _, remote := range loc.remotes {
			urls = append(urls, remote.URLs...)
			// In a clone of a local directory, the remote's HEAD is only the branch that was checked out there.
			if ref := loc.findDefaultBranchRef(remote.Name); ref != "" {
				if defaults = append(defaults, loc.extractBranchName(ref)); repourl.IsLocal(remote.URLs[0]) {
					defaults = append(defaults, listConventionalBranches()...)
				}
			}
		}
	}
	for _, m := range s.mappings {
		if s.isAlias(m) {
			urls = append(urls, m.url)
		}
	}
	if build.defaultBranch != "" {
		defaults = append(defaults, build.defaultBranch)
	}
	if len(defaults) == 0 {
		defaults = listConventionalBranches()
	}
	return identity{}.extend(urls, defaults)
}

// isAlias reports whether m maps to the --path or --path-orig directory, or to the root of its checkout.
func (s *store) isAlias(m repoMapping) bool {
	return slices.ContainsFunc(s.locations, func(loc location) bool { return m.hostPath() == loc.hostPath() || m.hostPath() == loc.root })
}

// isRemote reports whether url is a remote of either side's checkout, and not just an alias.
func (s *store) isRemote(url string) bool {
	return slices.ContainsFunc(s.locations, func(loc location) bool {
		return slices.ContainsFunc(loc.remotes, func(remote gitdir.Remote) bool { return hasURL(remote, url) })
	})
}

func hasURL(remote gitdir.Remote, url string) bool {
	return slices.ContainsFunc(remote.URLs, func(remoteURL string) bool { return repourl.Normalize(remoteURL) == repourl.Normalize(url) })
}
