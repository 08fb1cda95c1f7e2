package settings

import (
	"cmp"
	"slices"
	"strings"

	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"

	"github.com/kubectl-drydock/drydock/lib/fleet"
)

// Cluster is a cluster registered with the installation. Its JSON form is a fixture entry.
type Cluster struct {
	Name        string            `json:"name"`
	Server      string            `json:"server"`
	Project     string            `json:"project"`
	Labels      map[string]string `json:"labels"`
	Annotations map[string]string `json:"annotations"`
	// Namespaces, if any, are the only ones that Argo CD manages there; it then
	// manages cluster-scoped resources only with ClusterResources.
	Namespaces       []string `json:"namespaces"`
	ClusterResources bool     `json:"clusterResources"`
	// KubeVersion and APIVersions, where set, are what the cluster's Applications render with.
	KubeVersion string   `json:"kubeVersion"`
	APIVersions []string `json:"apiVersions"`
}

// FindCluster looks up destination by server or name. For an unknown cluster it returns only those two fields.
func (s *Settings) FindCluster(destination fleet.Destination) (cluster Cluster, known bool) {
	server := strings.TrimRight(destination.Server, "/")
	matches := func(c Cluster) bool {
		if server != "" {
			return strings.TrimRight(c.Server, "/") == server
		}
		return destination.Name != "" && c.Name == destination.Name
	}
	if i := slices.IndexFunc(s.Clusters, matches); i >= 0 {
		return s.Clusters[i], true
	}
	if inCluster := (Cluster{Name: v1alpha1.KubernetesInClusterName, Server: v1alpha1.KubernetesInternalAPIServerAddr}); matches(inCluster) {
		return inCluster, true
	}
	return Cluster{Name: destination.Name, Server: server}, false
}

// ID returns the server URL without a trailing slash, or the name if there is no server.
func (c Cluster) ID() string {
	return cmp.Or(strings.TrimRight(c.Server, "/"), c.Name)
}

// MayBeControllerCluster reports whether destination may be the controller's own cluster, where its settings and
// cluster Secrets are. The namespace is ignored, since each object may set its own.
func (s *Settings) MayBeControllerCluster(destination fleet.Destination) bool {
	cluster, _ := s.FindCluster(destination)
	id := cluster.ID()
	return id == "" || strings.HasPrefix(id, v1alpha1.KubernetesInternalAPIServerAddr)
}

// mergeClusters merges clusters and preferred, sorted by name. preferred wins for a duplicate name.
func mergeClusters(clusters, preferred []Cluster) []Cluster {
	all := slices.Concat(preferred, clusters)
	slices.SortStableFunc(all, func(a, b Cluster) int { return cmp.Compare(a.Name, b.Name) })
	return slices.CompactFunc(all, func(a, b Cluster) bool { return a.Name == b.Name && (a.Name != "" || a.Server == b.Server) })
}
