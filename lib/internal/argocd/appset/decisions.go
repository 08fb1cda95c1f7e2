package appset

import (
	"context"

	"github.com/argoproj/argo-cd/v3/applicationset/generators"
	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"
	argosettings "github.com/argoproj/argo-cd/v3/util/settings"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/cache"

	"github.com/kubectl-drydock/drydock/lib/fleet"
)

// clusterDecision is a fixture for one resource that a clusterDecisionResource generator reads.
type clusterDecision struct {
	ConfigMapRef string            `json:"configMapRef"`
	ResourceName string            `json:"resourceName"`
	Labels       map[string]string `json:"labels"`
	// MatchKey is the field of a decision that contains a cluster's name.
	MatchKey  string           `json:"matchKey"`
	Decisions []map[string]any `json:"decisions"`
}

const decisionExample = `clusterDecisions:
  - configMapRef: %q
    resourceName: %q
    labels: %s
    matchKey: clusterName
    decisions:
      - clusterName: NAME
`

func (e *expansion) generateClusterDecisions(s *spec) ([]params, error) {
	requested := s.ClusterDecisionResource
	selector, err := metav1.LabelSelectorAsSelector(&requested.LabelSelector)
	if err != nil {
		return nil, err
	}
	var matchKey string
	var decisions []any
	for _, resource := range e.Fixtures.decisions {
		if resource.ConfigMapRef != requested.ConfigMapRef || requested.Name != "" && resource.ResourceName != requested.Name || !selector.Matches(labels.Set(resource.Labels)) {
			continue
		}
		matchKey = resource.MatchKey
		for _, decision := range resource.Decisions {
			name, _ := decision[matchKey].(string)
			if _, known := e.Settings.FindCluster(fleet.Destination{Name: name}); !known {
				return nil, newMissingFixtureError("a decision needs the server of cluster "+name, clusterExample, name, "https://SERVER", "{}")
			}
			decisions = append(decisions, decision)
		}
	}
	if matchKey == "" {
		return nil, newMissingFixtureError("a generator reads the decisions of "+requested.ConfigMapRef,
			decisionExample, requested.ConfigMapRef, requested.Name, buildExampleLabels(requested.LabelSelector))
	}
	informer := &argosettings.ClusterInformer{SharedIndexInformer: clusterIndex{expansion: e}}
	return e.runGenerator(generators.NewDuckTypeGenerator(e.ctx, decisionResources{decisions: decisions}, decisionClientset{matchKey: matchKey}, e.Settings.Namespace, informer), s)
}

// The types below implement the methods that Argo CD's DuckTypeGenerator calls on its three clients.

type clusterIndex struct {
	cache.SharedIndexInformer
	expansion *expansion
}

func (i clusterIndex) GetIndexer() cache.Indexer {
	index := cache.NewIndexer(func(cluster any) (string, error) { return cluster.(*v1alpha1.Cluster).Name, nil }, nil)
	for _, cluster := range i.expansion.Settings.Clusters {
		// Only the key function could fail.
		_ = index.Add(&v1alpha1.Cluster{Name: cluster.Name, Server: cluster.ID()})
	}
	return index
}

type decisionClientset struct {
	kubernetes.Interface
	matchKey string
}

func (c decisionClientset) CoreV1() typedcorev1.CoreV1Interface {
	return decisionCore{matchKey: c.matchKey}
}

type decisionCore struct {
	typedcorev1.CoreV1Interface
	typedcorev1.ConfigMapInterface
	matchKey string
}

func (c decisionCore) ConfigMaps(string) typedcorev1.ConfigMapInterface { return c }

func (c decisionCore) Get(context.Context, string, metav1.GetOptions) (*corev1.ConfigMap, error) {
	return &corev1.ConfigMap{Data: map[string]string{"apiVersion": "fixture/v1", "kind": "decisions", "matchKey": c.matchKey}}, nil
}

type decisionResources struct {
	dynamic.NamespaceableResourceInterface
	decisions []any
}

func (r decisionResources) Resource(schema.GroupVersionResource) dynamic.NamespaceableResourceInterface {
	return r
}

func (r decisionResources) Namespace(string) dynamic.ResourceInterface { return r }

func (r decisionResources) List(context.Context, metav1.ListOptions) (*unstructured.UnstructuredList, error) {
	resource := map[string]any{"status": map[string]any{"clusters": r.decisions}}
	return &unstructured.UnstructuredList{Items: []unstructured.Unstructured{{Object: resource}}}, nil
}
