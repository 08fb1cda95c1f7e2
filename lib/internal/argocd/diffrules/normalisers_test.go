package diffrules_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	enginediff "github.com/argoproj/argo-cd/gitops-engine/v3/pkg/diff"
	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"
	"github.com/argoproj/argo-cd/v3/util/argo/managedfields"
	"github.com/argoproj/argo-cd/v3/util/argo/normalizers"
	argosettings "github.com/argoproj/argo-cd/v3/util/settings"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubectl-drydock/drydock/lib/diff/hunk"
	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/argocd/diffrules"
	"github.com/kubectl-drydock/drydock/lib/internal/argocd/settings"
	"github.com/kubectl-drydock/drydock/lib/internal/diff/ignore"
	"github.com/kubectl-drydock/drydock/lib/internal/diff/object"
	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func parseManifests(text string) []manifest.Manifest {
	return must(new(manifest.Parser).Split([]byte(text)))
}

func newApplication(rules ...v1alpha1.ResourceIgnoreDifferences) *v1alpha1.Application {
	return &v1alpha1.Application{Spec: v1alpha1.ApplicationSpec{IgnoreDifferences: rules}}
}

// normalizePair takes two manifests through the stream's rules and the diff's filter.
func normalizePair(app *v1alpha1.Application, s *settings.Settings, before, after manifest.Manifest) (a, b *object.Node) {
	side := func(m manifest.Manifest) ignore.ResourceVersion {
		rules, _ := diffrules.ComputeRules(app, s, []manifest.Manifest{m})
		return ignore.ResourceVersion{Object: must(object.Parse(m.JSON)), Rules: &rules}
	}
	old, current := side(before), side(after)
	id := fleet.Resource{Group: after.GroupKind().Group, Kind: after.Kind, Namespace: after.Namespace, Name: after.Name}
	new(ignore.Filter).Apply(id, old, current, fleet.Policy{})
	return old.Object, current.Object
}

func toUnstructured(m manifest.Manifest) *unstructured.Unstructured {
	u := &unstructured.Unstructured{}
	return must(u, u.UnmarshalJSON(m.JSON))
}

func assertEqualObjects(t *testing.T, name any, actual *object.Node, expected *unstructured.Unstructured) {
	t.Helper()
	if patch := hunk.Diff(must(object.Parse(must(json.Marshal(expected.Object)))), actual, 2); patch.Text != "" {
		t.Errorf("%+v: differs from Argo CD's result:\n%s", name, patch.Text)
	}
}

const resources = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop, annotations: {a/b: x, c~d: z, kept: k}}
spec: &spec
  replicas: 3
  list: [a, b, c, d, e]
  template:
    spec:
      containers:
      - {name: app, resources: {limits: {cpu: 1000m, memory: 1024Mi}}, ports: [{containerPort: 80}]}
      - {name: proxy, image: envoy, unknown: 1}
status: {ready: 1}
---
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata: {name: web, creationTimestamp: null}
spec: {replicas: 1, template: {spec: {containers: [{name: app, resources: {limits: {cpu: "0.5"}}}]}}}
---
apiVersion: v1
kind: Service
metadata: {name: web}
spec: {clusterIP: None, type: ClusterIP, timeout: 90s}
---
apiVersion: v1
kind: Endpoints
metadata: {name: web}
subsets: [{addresses: [{ip: 10.0.0.2}, {ip: 10.0.0.1}], ports: [{port: 80}]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: none}
rules: []
`

func TestResultsEqualThoseOfArgoCDsNormalisers(t *testing.T) {
	type rule = v1alpha1.ResourceIgnoreDifferences
	pointers := func(p ...string) rule { return rule{Group: "apps", Kind: "Deployment", JSONPointers: p} }
	jq := func(e ...string) rule { return rule{Group: "*", Kind: "*", JQPathExpressions: e} }
	replicas := []string{"/spec/replicas"}
	for _, overrides := range []map[string]v1alpha1.ResourceOverride{nil, {
		"*/*":             {IgnoreDifferences: v1alpha1.OverrideIgnoreDiff{JSONPointers: []string{"/status"}}},
		"Service":         {IgnoreDifferences: v1alpha1.OverrideIgnoreDiff{JQPathExpressions: []string{".spec.clusterIP"}}, KnownTypeFields: []v1alpha1.KnownTypeField{{Field: "spec.timeout", Type: "meta/v1/Duration"}}},
		"apps/Deployment": {KnownTypeFields: []v1alpha1.KnownTypeField{{Field: "spec.template.spec", Type: "core/v1/PodSpec"}}},
	}} {
		for _, declared := range []rule{
			{}, pointers("/spec/replicas", "/missing/field", "/spec/list/9", "/spec/list/x"),
			pointers("/metadata/annotations/a~1b", "/metadata/annotations/c~0d"),
			pointers("/spec/list/0", "/spec/list/0"), pointers("/spec/list/-1"), pointers("/spec/template/spec/containers/1"),
			{Group: "a*", Kind: "{Rollout,Deployment}", JSONPointers: replicas}, {Kind: "Deployment", JSONPointers: replicas},
			{Group: "core", Kind: "Service", JSONPointers: []string{"/spec/type"}},
			{Group: "*", Kind: "*", Namespace: "shop", JSONPointers: replicas}, {Group: "*", Kind: "*", Name: "other", JSONPointers: replicas},
			jq(`.spec.template.spec.containers[] | select(.name == "proxy")`), jq(".spec.list[1:3]", ".spec.list[0]"), jq(".spec.list[-2:][0]"),
			jq(".spec.list[0], .spec.list[2]"), jq(`.spec | select(.replicas > 2) | .replicas`), jq(`.. | .image? // empty`), jq(`error("no")`),
		} {
			s := &settings.Settings{Overrides: overrides, Filter: &argosettings.ResourcesFilter{}}
			for _, m := range parseManifests(resources) {
				expected := toUnstructured(m)
				enginediff.Normalize(expected, enginediff.WithNormalizer(must(normalizers.NewIgnoreNormalizer([]rule{declared}, overrides, normalizers.IgnoreNormalizerOpts{}))))
				expected = must(expected, must(normalizers.NewKnownTypesNormalizer(overrides)).Normalize(expected))
				actual, _ := normalizePair(newApplication(declared), s, m, m)
				assertEqualObjects(t, declared, actual, expected)
			}
		}
	}
}

func TestManagedFieldsAsInArgoCD(t *testing.T) {
	const text = `
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  managedFields:
  - {manager: hpa, operation: Update, fieldsType: FieldsV1, fieldsV1: {"f:spec": {"f:replicas": {}, "f:same": {}}}}
  - {manager: other, operation: Update, fieldsType: FieldsV1, fieldsV1: {"f:spec": {"f:minReadySeconds": {}}}}
spec: {replicas: 7, minReadySeconds: 7, same: 1}
`
	before, after := parseManifests(text)[0], parseManifests(strings.ReplaceAll(text, "7", "8"))[0]
	app := newApplication(v1alpha1.ResourceIgnoreDifferences{Group: "*", Kind: "*", ManagedFieldsManagers: []string{"hpa"}})
	a, b := normalizePair(app, &settings.Settings{Filter: &argosettings.ResourcesFilter{}}, before, after)
	live, target, err := managedfields.Normalize(toUnstructured(before), toUnstructured(after), []string{"hpa"}, nil)
	if err != nil || a.Get("spec", "replicas") != nil {
		t.Fatalf("the managed field stays, or %v", err)
	}
	assertEqualObjects(t, "old", a, live)
	assertEqualObjects(t, "new", b, target)
}

func TestExclusionsInclusionsAndAggregatedRoles(t *testing.T) {
	manifests := parseManifests(resources + "---\n{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: l}}\n" +
		"---\n{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: sum}, aggregationRule: {}}")
	type filter = []argosettings.FilteredResource
	for expected, f := range map[string]argosettings.ResourcesFilter{
		"Lease":            {ResourceExclusions: filter{{Clusters: []string{"https://other"}}}},
		"Deployment Lease": {ResourceExclusions: filter{{APIGroups: []string{"ap*"}}}},
		"Service Lease":    {ResourceSelectors: filter{{Kinds: []string{"Service"}, Selector: "team=a"}}},
		"Deployment Rollout Role Lease ClusterRole": {ResourceInclusions: filter{{APIGroups: []string{""}}}},
	} {
		rules, _ := diffrules.ComputeRules(newApplication(), &settings.Settings{Filter: &f, CompareOptions: argosettings.ArgoCDDiffOptions{IgnoreAggregatedRoles: true}}, manifests)
		var kinds []string
		for _, id := range rules.Excluded {
			kinds = append(kinds, id.Kind)
		}
		if actual := strings.Join(kinds, " "); actual != expected {
			t.Errorf("excluded %s, expected %s", actual, expected)
		}
		if len(rules.Ignore) != 1 || rules.Ignore[0].Name != "sum" || !slices.Equal(rules.Ignore[0].JSONPointers, []string{"/rules"}) {
			t.Errorf("actual the rules %+v, expected one for the aggregated role's", rules.Ignore)
		}
	}
}
