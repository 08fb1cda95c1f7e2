package appset

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/argoproj/argo-cd/v3/applicationset/generators"
	"github.com/argoproj/argo-cd/v3/applicationset/utils"
	"github.com/argoproj/argo-cd/v3/common"
	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/argocd/settings"
)

const clusterExample = `clusters:
  - name: %q
    server: %q
    labels: %s
`

// offlineClient replaces the API server client. It implements the two methods that generators call.
type offlineClient struct {
	client.Client
	clusters []settings.Cluster
}

// Get succeeds with an empty object: Git generators read only an AppProject's signature policy.
func (offlineClient) Get(context.Context, client.ObjectKey, client.Object, ...client.GetOption) error {
	return nil
}

// List returns cluster Secrets.
func (c offlineClient) List(_ context.Context, list client.ObjectList, options ...client.ListOption) error {
	selector := (&client.ListOptions{}).ApplyOptions(options).LabelSelector
	secrets := list.(*corev1.SecretList)
	for _, cluster := range c.clusters {
		results := labels.Merge(cluster.Labels, labels.Set{common.LabelKeySecretType: common.LabelValueSecretTypeCluster})
		if selector.Matches(results) {
			secrets.Items = append(secrets.Items, corev1.Secret{
				Labels: results, Annotations: cluster.Annotations,
				Data: map[string][]byte{"name": []byte(cluster.Name), "server": []byte(cluster.Server), "project": []byte(cluster.Project)},
			})
		}
	}
	return nil
}

// hasKnownClusters reports whether a fixture or a cluster Secret declares any clusters.
func (e *expansion) hasKnownClusters() bool {
	return e.Fixtures.clusters != nil || len(e.Settings.Clusters) > 0
}

func (e *expansion) generateClusters(s *spec) ([]params, error) {
	e.clusterGeneratorCalls++
	requested := s.Clusters.Selector
	hasSelector := len(requested.MatchLabels)+len(requested.MatchExpressions) > 0
	results, err := e.runGenerator(generators.NewClusterGenerator(offlineClient{clusters: e.Settings.Clusters}, e.Settings.Namespace),
		&spec{Clusters: &v1alpha1.ClusterGenerator{Selector: *requested.DeepCopy()}})
	switch {
	case err != nil:
		return nil, err
	case hasSelector && !e.hasKnownClusters():
		return nil, newMissingFixtureError("a generator selects clusters by "+metav1.FormatLabelSelector(&requested),
			clusterExample, "NAME", "https://SERVER", buildExampleLabels(requested))
	case !e.hasKnownClusters():
		e.addDiagnostic(fleet.CodeSetClustersUnknown, "is expanded for in-cluster alone, as no other cluster is known: list them with --appset-provider-fixture")
	case len(results) == 0:
		e.addDiagnostic(fleet.CodeSetNoMatch, "selects clusters by %s, which no known cluster matches", metav1.FormatLabelSelector(&requested))
	}
	// Argo CD lists cluster Secrets in map order, followed by in-cluster if it has no Secret. Sort for a deterministic result.
	undeclared := func(p params) int {
		if slices.ContainsFunc(e.Settings.Clusters, func(c settings.Cluster) bool { return c.Name == p["name"] }) {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(results, func(a, b params) int { return cmp.Compare(fmt.Sprint(a["name"]), fmt.Sprint(b["name"])) })
	slices.SortStableFunc(results, func(a, b params) int { return undeclared(a) - undeclared(b) })
	if results, err = e.addValues(s.Clusters.Values, results); err == nil && s.Clusters.FlatList {
		return []params{{"clusters": results}}, nil
	}
	return results, err
}

// buildExampleLabels returns labels that a selector would match, as JSON.
func buildExampleLabels(selector metav1.LabelSelector) []byte {
	example := map[string]string{}
	maps.Copy(example, selector.MatchLabels)
	for _, requirement := range selector.MatchExpressions {
		switch {
		case requirement.Operator == metav1.LabelSelectorOpIn && len(requirement.Values) > 0:
			example[requirement.Key] = requirement.Values[0]
		case requirement.Operator == metav1.LabelSelectorOpExists:
			example[requirement.Key] = "VALUE"
		}
	}
	return marshalCanonical(example)
}

// checkListedClusters validates the list elements of a merge with a cluster generator. Argo CD silently drops an
// element for an unknown cluster, so that is an error unless a fixture declares the clusters.
func (e *expansion) checkListedClusters(mergeKeys []string, listed []params) error {
	known := map[string]bool{"name " + v1alpha1.KubernetesInClusterName: true, "nameNormalized " + v1alpha1.KubernetesInClusterName: true, "server " + v1alpha1.KubernetesInternalAPIServerAddr: true}
	for _, c := range e.Settings.Clusters {
		known["name "+c.Name], known["nameNormalized "+utils.SanitizeName(c.Name)], known["server "+c.Server] = true, true, true
	}
	var unknown []string
	example := []byte("clusters:\n")
	for _, element := range listed {
		for _, key := range mergeKeys {
			value, _ := element[key].(string)
			identifies := key == "name" || key == "nameNormalized" || key == "server"
			if value == "" || known[key+" "+value] || !identifies && (e.hasKnownClusters() || !strings.HasPrefix(key, "metadata.")) {
				continue
			}
			known[key+" "+value] = true
			unknown = append(unknown, value)
			name, server := value, "https://SERVER"
			if key == "server" {
				name, server = "NAME", value
			}
			example = fmt.Appendf(example, "  - name: %q\n    server: %q\n", name, server)
			break
		}
	}
	if len(unknown) == 0 {
		return nil
	}
	if e.Fixtures.clusters != nil {
		e.addDiagnostic(fleet.CodeSetNoMatch, "merges a list that names clusters missing from the fixtures: %s", strings.Join(unknown, ", "))
		return nil
	}
	return newMissingFixtureError("a merge depends on the clusters "+strings.Join(unknown, ", "), "%s", example)
}
