package discover

import "slices"

// orderForFetch sorts apps for planning: the first to name each repository or chart, then the first to name each directory, then the
// rest. Adjacent Applications often share a source, so in their original order all goroutines would wait for one fetch.
func orderForFetch(apps []*Application) []*Application {
	type sourceKey struct{ url, chart, revision, path string }
	seen := map[sourceKey]bool{}
	var ranks [3][]*Application
	for _, app := range apps {
		rank := len(ranks) - 1
		for _, s := range app.GetSources() {
			for i, path := range []string{"", s.Path} {
				if key := (sourceKey{s.RepoURL, s.Chart, s.TargetRevision, path}); !seen[key] {
					seen[key], rank = true, min(rank, i)
				}
			}
		}
		ranks[rank] = append(ranks[rank], app)
	}
	return slices.Concat(ranks[:]...)
}
