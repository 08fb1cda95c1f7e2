package kube

import (
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// FindIntroduction returns the first release that has a built-in API, if that is later than kubeVersion.
func FindIntroduction(apiVersion, kind, kubeVersion string) (version string, later bool) {
	for _, a := range listAPIs() {
		if a.apiVersion == apiVersion && a.hasKind(kind) && a.introducedIn > parseMinorVersion(kubeVersion) {
			return "1." + strconv.Itoa(a.introducedIn), true
		}
	}
	return "", false
}

// IsNeverServed reports whether apiVersion is in a built-in group but no release serves kind in it. It returns false for alpha
// versions, and if kubeVersion is later than [DefaultVersion].
func IsNeverServed(apiVersion, kind, kubeVersion string) bool {
	requested, all := schema.FromAPIVersionAndKind(apiVersion, kind), listAPIs()
	return !strings.Contains(requested.Version, "alpha") && parseMinorVersion(kubeVersion) <= parseMinorVersion(DefaultVersion) &&
		slices.ContainsFunc(all, func(a api) bool { return a.group() == requested.Group }) &&
		!slices.ContainsFunc(all, func(a api) bool { return a.apiVersion == apiVersion && a.hasKind(kind) })
}
