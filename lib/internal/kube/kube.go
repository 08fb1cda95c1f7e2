// Package kube describes the built-in Kubernetes APIs: the versions that serve them, and their scope.
package kube

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectl-drydock/drydock/lib/internal/memo"
)

// DefaultVersion is the Kubernetes version that is assumed where none is given.
const DefaultVersion = "1.37.0"

// CRD describes the API that a CustomResourceDefinition defines.
type CRD struct {
	Group, Kind string
	// Versions lists the versions with served: true.
	Versions   []string
	Namespaced bool
}

var servedByMinor memo.Map[int, []string]

// ListBuiltinAPIs returns what Argo CD passes to Helm for a default cluster: each
// API that can be watched, as "group/version" and "group/version/Kind", sorted.
// Callers must not change the result.
func ListBuiltinAPIs(kubeVersion string) []string {
	release := parseMinorVersion(kubeVersion)
	served, _ := servedByMinor.Do(release, func() ([]string, error) {
		var names []string
		for _, a := range listAPIs() {
			if !a.isDiscoverable(release) {
				continue
			}
			names = append(names, a.apiVersion)
			for kind := range strings.FieldsSeq(a.kinds) {
				names = append(names, a.apiVersion+"/"+kind)
			}
		}
		slices.Sort(names)
		return slices.Clip(slices.Compact(names)), nil
	})
	return served
}

var loadScopes = sync.OnceValue(func() map[schema.GroupKind]bool {
	namespaced := map[schema.GroupKind]bool{}
	for _, a := range listAPIs() {
		for kind := range strings.FieldsSeq(a.kinds) {
			namespaced[schema.FromAPIVersionAndKind(a.apiVersion, kind).GroupKind()] = a.flags&clusterScoped == 0
		}
	}
	return namespaced
})

// IsNamespaced reports whether kind is namespaced, and whether it is built into any Kubernetes version.
func IsNamespaced(kind schema.GroupKind) (namespaced, builtin bool) {
	namespaced, builtin = loadScopes()[kind]
	return namespaced, builtin
}

// Removal says when Kubernetes stopped serving an API.
type Removal struct {
	// Version is the first release without the API, such as "1.25".
	Version string
	// Replacement is the apiVersion that serves the kind instead. It is empty where there is none.
	Replacement string
}

// FindRemoval returns the Removal of a built-in API, and false unless it was removed in or before kubeVersion.
func FindRemoval(apiVersion, kind, kubeVersion string) (Removal, bool) {
	release, all := parseMinorVersion(kubeVersion), listAPIs()
	i := slices.IndexFunc(all, func(a api) bool { return a.apiVersion == apiVersion && a.hasKind(kind) })
	if i < 0 || release < all[i].removedIn {
		return Removal{}, false
	}
	removal, newest := Removal{Version: "1." + strconv.Itoa(all[i].removedIn)}, -1
	for _, a := range all {
		if a.isServed(release) && a.introducedIn > newest && a.hasKind(kind) && (a.group() == all[i].group() || all[i].group() == "extensions") {
			removal.Replacement, newest = a.apiVersion, a.introducedIn
		}
	}
	return removal, true
}

// parseMinorVersion returns the minor number of version, such as 34 for "v1.34.2+k3s1". It falls back to DefaultVersion.
func parseMinorVersion(version string) int {
	_, rest, _ := strings.Cut(version, ".")
	digits := rest[:len(rest)-len(strings.TrimLeft(rest, "0123456789"))]
	n, err := strconv.ParseUint(digits, 10, 16)
	if err != nil {
		return parseMinorVersion(DefaultVersion)
	}
	return int(n)
}

// An api is a set of kinds with the same apiVersion, lifecycle and flags.
type api struct {
	apiVersion string
	// introducedIn is the first minor release with the kinds, and removedIn the first without them.
	introducedIn, removedIn int
	flags                   apiFlag
	kinds                   string
}

const neverRemoved = math.MaxInt32

type apiFlag uint8

const (
	clusterScoped apiFlag = 1 << iota
	// disabledByDefault marks APIs that a default cluster does not serve.
	disabledByDefault
	// notWatchable marks kinds without the list and watch verbs, which Argo CD ignores.
	notWatchable
)

func (a api) isServed(release int) bool {
	return a.introducedIn <= release && release < a.removedIn && a.flags&disabledByDefault == 0
}

func (a api) isDiscoverable(release int) bool {
	return a.isServed(release) && a.flags&notWatchable == 0
}

func (a api) hasKind(kind string) bool { return slices.Contains(strings.Fields(a.kinds), kind) }

func (a api) group() string { return schema.FromAPIVersionAndKind(a.apiVersion, "").Group }
