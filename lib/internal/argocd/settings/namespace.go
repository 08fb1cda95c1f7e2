package settings

import (
	"cmp"
	"maps"
	"slices"

	"github.com/argoproj/argo-cd/v3/util/glob"
)

const defaultNamespace = "argocd"

// selectNamespace returns the namespace of the installation that manages the Applications. A rendered object may belong to another
// installation that this one deploys, so it counts only if it is in a root's namespace or admits one.
func (f *collector) selectNamespace(inputs Inputs) string {
	if inputs.Namespace != "" {
		return inputs.Namespace
	}
	roots := rankRootNamespaces(inputs)
	installations := slices.DeleteFunc(slices.Clone(f.entries), func(entry settingSource) bool {
		return entry.namespace == "" || entry.category > categoryVersion
	})
	projects := slices.DeleteFunc(f.listByCategory(categoryProject), func(entry settingSource) bool { return entry.namespace == "" })
	namespace := cmp.Or(findRootNamespace(installations, roots), findNamespace(installations, func(entry settingSource) bool {
		patterns := splitList(entry.data[applicationNamespacesParam])
		return len(roots) == 0 || entry.category == categoryParams && !slices.ContainsFunc(roots, func(root string) bool { return !matchesNamespace(patterns, root) })
	}))
	if namespace == "" && !slices.Contains(roots, defaultNamespace) {
		namespace = cmp.Or(
			findNamespace(projects, func(entry settingSource) bool {
				return slices.ContainsFunc(roots, func(root string) bool { return matchesNamespace(entry.sourceNamespaces, root) })
			}),
			findRootNamespace(projects, roots),
			findNamespace(slices.Concat(installations, projects), func(entry settingSource) bool {
				return entry.precedence == committed && len(entry.consumers) == 0
			}),
		)
	}
	return cmp.Or(namespace, cmp.Or(roots...), defaultNamespace)
}

// rankRootNamespaces returns the namespaces of the roots: defaultNamespace first, and then by descending count.
func rankRootNamespaces(inputs Inputs) []string {
	applicationCounts := map[string]int{}
	for _, namespace := range inputs.RootNamespaces {
		applicationCounts[namespace]++
	}
	delete(applicationCounts, "")
	if len(applicationCounts) == 0 {
		for _, app := range inputs.Applications {
			applicationCounts[app.Namespace]++
		}
		delete(applicationCounts, "")
	}
	namespaces := slices.SortedFunc(maps.Keys(applicationCounts), func(a, b string) int {
		return cmp.Or(cmp.Compare(applicationCounts[b], applicationCounts[a]), cmp.Compare(a, b))
	})
	if applicationCounts[defaultNamespace] > 0 {
		namespaces = slices.Insert(namespaces, 0, defaultNamespace)
	}
	return namespaces
}

// findRootNamespace returns the first element of roots that contains one of entries, or "".
func findRootNamespace(entries []settingSource, roots []string) string {
	for _, root := range roots {
		if slices.ContainsFunc(entries, func(entry settingSource) bool { return entry.namespace == root }) {
			return root
		}
	}
	return ""
}

// findNamespace returns the namespace of the first element of entries that satisfies predicate, or "".
func findNamespace(entries []settingSource, predicate func(settingSource) bool) string {
	if i := slices.IndexFunc(entries, predicate); i >= 0 {
		return entries[i].namespace
	}
	return ""
}

func matchesNamespace(patterns []string, namespace string) bool {
	return glob.MatchStringInList(patterns, namespace, glob.REGEXP)
}
