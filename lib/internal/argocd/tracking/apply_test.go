package tracking

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"

	argokube "github.com/argoproj/argo-cd/gitops-engine/v3/pkg/utils/kube"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
)

func parseManifests(t testing.TB, text string) []manifest.Manifest {
	t.Helper()
	manifests, err := new(manifest.Parser).Split([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return manifests
}

// applyUpstreamTracking applies the repo-server's and then the controller's tracking to the whole object.
func applyUpstreamTracking(app Application, m manifest.Manifest) (manifest.Manifest, error) {
	u := &unstructured.Unstructured{Object: m.Object()}
	if !argokube.IsCRD(u) {
		if err := app.setAppInstance(u.Object); err != nil {
			return m, err
		}
	}
	if namespaced := app.isNamespaced(m.GroupKind()); namespaced == (u.GetNamespace() == "") {
		u.SetNamespace(map[bool]string{true: app.Namespace}[namespaced])
		if err := app.setAppInstance(u.Object); err != nil {
			return m, err
		}
	}
	return manifest.Of(u.Object)
}

func TestEditingMetadataEqualsTrackingTheWholeObject(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	pick := func(texts ...string) string { return texts[r.IntN(len(texts))] }
	for range 4000 {
		section := func(name string) string {
			return pick("", "", name+": {z: b, a: c}, ", name+": null, ", name+": {}, ", name+": {a: 1}, ", name+": {a: null}, ", name+": [], ",
				name+": {argocd.argoproj.io/installation-id: old, argocd.argoproj.io/tracking-id: old}, ")
		}
		metadata := "metadata: {" + section("labels") + section("annotations") + pick("", "namespace: own, ", "namespace: '', ", "namespace: 1, ") + pick("name: a", "generateName: a") + "}"
		text := pick("apiVersion: apps/v1\nkind: Deployment", "apiVersion: v1\nkind: Namespace", "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition", "apiVersion: x.io/v1\nkind: X") +
			"\nspec: {size: 9007199254740993}\n" + pick(metadata, metadata, metadata, metadata, "", "metadata: null")
		app := Application{Instance: "web", Namespace: pick("dest", ""), Tracking: Tracking{
			pick("", "label", "annotation", "annotation+label"), pick("team", "team", "applications.argoproj.io/app-name"), pick("", "one"),
		}}
		raw := parseManifests(t, text)
		expected, expectedErr := applyUpstreamTracking(app, raw[0])
		actual, _, err := Apply(app, raw)
		if (err != nil) != (expectedErr != nil) || err == nil && !reflect.DeepEqual(actual[0], expected) {
			t.Fatalf("%+v\n%s\ngot  %s, %v\nwant %s, %v", app, text, manifest.AppendEncoded(nil, actual), err, expected.JSON, expectedErr)
		}
	}
}

func TestScopeAndDuplicates(t *testing.T) {
	app := Application{Instance: "web", Namespace: "dest", Namespaced: func(kind schema.GroupKind) (bool, bool) { return false, kind.Kind == "Global" }}
	final, findings, err := Apply(app, parseManifests(t, `
kind: List
items:
- {apiVersion: v1, kind: ConfigMap, metadata: {name: a, labels: {copy: first}}}
- {apiVersion: x.io/v1, kind: Global, metadata: {name: b, namespace: own}}
- {apiVersion: x.io/v1, kind: Unknown, metadata: {name: c, namespace: own}}
- {apiVersion: batch/v1, kind: Job, metadata: {generateName: d}}
- {apiVersion: batch/v1, kind: Job, metadata: {generateName: d}}
- {apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: dest, labels: {copy: last}}}
`))
	var actual []string
	for _, m := range final {
		actual = append(actual, m.Namespace+" "+m.Annotations()["argocd.argoproj.io/tracking-id"]+m.Labels()["copy"])
	}
	expected := []string{" web:x.io/Global:dest/b", "own web:x.io/Unknown:own/c", "dest web:batch/Job:dest/", "dest web:batch/Job:dest/", "dest web:/ConfigMap:dest/alast"}
	if err != nil || !reflect.DeepEqual(actual, expected) {
		t.Errorf("actual %q, %v", actual, err)
	}
	if len(findings) != 1 || findings[0].Message != "ConfigMap dest/a is rendered 2 times; the last one wins" {
		t.Errorf("actual %+v", findings)
	}
}

func TestNonStringAnnotationIsReported(t *testing.T) {
	_, _, err := Apply(Application{}, parseManifests(t, "{apiVersion: v1, kind: Service, metadata: {name: a, annotations: {port: 80, scrape: true}}}"))
	if actual := fmt.Sprint(err); actual != `Service a: the value of "port" in metadata.annotations is not a string: quote it` {
		t.Error(actual)
	}
}

func BenchmarkApply(b *testing.B) {
	var raw []manifest.Manifest
	for i := range 20 {
		raw = append(raw, parseManifests(b, fmt.Sprintf("{apiVersion: v1, kind: Service, metadata: {name: s%d, labels: {app: web, tier: front}}, spec: {type: ClusterIP}}", i))...)
	}
	for b.Loop() {
		if _, _, err := Apply(Application{Instance: "web", Namespace: "dest"}, raw); err != nil {
			b.Fatal(err)
		}
	}
}
