package project

import (
	"cmp"
	"slices"
	"strings"

	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/argocd/settings"
	"github.com/kubectl-drydock/drydock/lib/internal/source/repourl"
)

// unknownClusterField is the placeholder for a cluster's unknown name or server.
// Patterns such as "*" and "!prod" match it, and no literal does.
const unknownClusterField = "\x00"

func toArgoCDCluster(c settings.Cluster) *v1alpha1.Cluster {
	return &v1alpha1.Cluster{Name: cmp.Or(c.Name, unknownClusterField), Server: cmp.Or(strings.TrimRight(c.Server, "/"), unknownClusterField), Namespaces: c.Namespaces}
}

func formatClusterName(c settings.Cluster) string {
	return cmp.Or(c.Name, repourl.Redact(c.Server))
}

// checkDestination reports whether the project is known to permit the Application's destination.
func (v *validation) checkDestination() (permitted bool) {
	namespace, cluster := v.GetDestination().Namespace, formatClusterName(v.cluster)
	if !v.checkDestinationNamespace(namespace) {
		return false
	}
	switch {
	case !v.project.Spec.PermitOnlyProjectScopedClusters || v.cluster.Project == v.project.Name:
	case v.isClusterDeclared():
		v.addFinding(fleet.CodeProjectClusterScope, "project %s permits only its own clusters, and %s is not scoped to it", v.project.Name, cluster)
	default:
		v.addFinding(fleet.CodeProjectUndecided, "project %s permits only its own clusters, and the project of cluster %s is unknown", v.project.Name, cluster)
	}
	return true
}

// isClusterDeclared reports whether a Secret or a fixture describes the cluster.
func (v *validation) isClusterDeclared() bool {
	return slices.ContainsFunc(v.Fleet.Settings.Clusters, func(c settings.Cluster) bool { return c.ID() == v.cluster.ID() })
}

// checkDestinationNamespace reports whether the project is known to permit namespace in the destination cluster, and adds a finding if not.
func (v *validation) checkDestinationNamespace(namespace string) (permitted bool) {
	switch {
	case v.matchesDestination(v.project.Spec.Destinations, namespace):
		return true
	case !v.isClusterKnown && v.matchesDestination(v.addPossibleDestinations(), namespace):
		known, unknown := "name", "server"
		if v.cluster.Name == "" {
			known, unknown = unknown, known
		}
		v.addFinding(fleet.CodeProjectUndecided, "project %s lists clusters by %s, and only the %s of %s is known", v.project.Name, unknown, known, formatClusterName(v.cluster))
	default:
		v.addFinding(fleet.CodeProjectDestination, "project %s does not permit namespace %q of cluster %s", v.project.Name, namespace, formatClusterName(v.cluster))
	}
	return false
}

func (v *validation) matchesDestination(destinations []v1alpha1.ApplicationDestination, namespace string) bool {
	project := v1alpha1.AppProject{Spec: v1alpha1.AppProjectSpec{Destinations: destinations}}
	// The callback is used, and an error is possible, only if PermitOnlyProjectScopedClusters is set.
	matched, _ := project.IsDestinationPermitted(toArgoCDCluster(v.cluster), namespace, nil)
	return matched
}

// addPossibleDestinations returns the project's destinations plus a wildcard entry for each rule that could match the cluster's unknown name or server.
func (v *validation) addPossibleDestinations() []v1alpha1.ApplicationDestination {
	destinations := slices.Clone(v.project.Spec.Destinations)
	for _, item := range v.project.Spec.Destinations {
		selector := fleet.Destination{Server: item.Server}
		if v.cluster.Name == "" {
			selector = fleet.Destination{Name: item.Name}
		}
		pattern := selector.Name + selector.Server
		// A rule that names a declared cluster cannot match this one. The in-cluster server is an exception: an external Secret may rename it.
		_, isOtherCluster := v.Fleet.Settings.FindCluster(selector)
		if pattern == v1alpha1.KubernetesInternalAPIServerAddr {
			isOtherCluster = slices.ContainsFunc(v.Fleet.Settings.Clusters, func(c settings.Cluster) bool { return c.ID() == pattern })
		}
		if pattern != "" && !isOtherCluster && !strings.HasPrefix(pattern, "!") && !strings.HasPrefix(item.Namespace, "!") {
			destinations = append(destinations, v1alpha1.ApplicationDestination{Server: "*", Namespace: item.Namespace})
		}
	}
	return destinations
}
