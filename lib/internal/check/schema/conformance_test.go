package schema

import (
	"encoding/json"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/yaml"
)

// outcome is the result of validating a resource.
type outcome struct{ rejected, dropsFields bool }

const podYAML = `
metadata: {name: web, labels: {app: web}, creationTimestamp: "2026-01-01T00:00:00Z"}
spec:
  hostNetwork: true
  volumes: [{name: data, configMap: {name: web, defaultMode: 420}}]
  containers:
  - name: web
    args: [serve]
    resources: {limits: {cpu: 0.5, memory: 1Gi}}
    readinessProbe: {httpGet: {port: http}, periodSeconds: 5}
`

func TestBuiltInValidationMatchesStrictDecoding(t *testing.T) {
	var goSchemas goSchemaCache
	kind := corev1.SchemeGroupVersion.WithKind("Pod")
	decoder := serializer.NewCodecFactory(scheme.Scheme, serializer.EnableStrict).UniversalDeserializer()
	assertMatchesKubernetes(t, podYAML, goSchemas.getSchema(lookupGoType(kind)), func(content []byte) outcome {
		_, _, err := decoder.Decode(content, &kind, nil)
		unknown := runtime.IsStrictDecodingError(err)
		return outcome{err != nil && !unknown, unknown}
	})
}

// assertMatchesKubernetes mutates validYAML randomly, and asserts that s and validateUpstream give the same outcome.
func assertMatchesKubernetes(t *testing.T, validYAML string, s *valueSchema, validateUpstream func([]byte) outcome) {
	t.Helper()
	var original map[string]any
	requireNoError(t, yaml.Unmarshal([]byte(validYAML), &original))
	random, outcomeCounts := rand.New(rand.NewPCG(1, 2)), map[outcome]int{}
	for range 5000 {
		resource := runtime.DeepCopyJSON(original)
		for range 1 + random.IntN(2) {
			resource["spec"] = mutateValue(random, resource["spec"], 0)
		}
		content, err := json.Marshal(resource)
		requireNoError(t, err)
		var actual outcome
		violations := validateJSON(content, "", s)
		for _, v := range violations {
			actual.rejected, actual.dropsFields = actual.rejected || !v.isDropped(), actual.dropsFields || v.isDropped()
		}
		expected := validateUpstream(content)
		if actual.rejected != expected.rejected || !expected.rejected && actual != expected {
			t.Fatalf("%s\nactual %+v from %v, expected %+v", content, actual, violations, expected)
		}
		outcomeCounts[expected]++
	}
	if min(outcomeCounts[outcome{}], outcomeCounts[outcome{rejected: true}], outcomeCounts[outcome{dropsFields: true}]) < 100 {
		t.Errorf("an outcome occurred fewer than 100 times: %v", outcomeCounts)
	}
}

// mutateValue replaces, removes, duplicates or adds one random element of value.
func mutateValue(random *rand.Rand, value any, depth int) any {
	replacements := []any{nil, true, "", "fast", "UDP", "TCP", "2Gi", "muchtoolong", 0.0, 1.0, 2.5, 80.0, 8e9, []any{}, []any{nil}, map[string]any{}}
	replacement := replacements[random.IntN(len(replacements))]
	if depth > 0 && random.IntN(4) == 0 {
		return replacement
	}
	switch value := value.(type) {
	case map[string]any:
		keys := append(slices.Sorted(maps.Keys(value)), "socket", "Name")
		if key := keys[random.IntN(len(keys))]; random.IntN(6) == 0 {
			delete(value, key)
		} else {
			value[key] = mutateValue(random, value[key], depth+1)
		}
		return value
	case []any:
		if len(value) == 0 {
			break
		}
		i := random.IntN(len(value))
		if random.IntN(4) == 0 {
			return append(value, runtime.DeepCopyJSONValue(value[i]))
		}
		value[i] = mutateValue(random, value[i], depth+1)
		return value
	}
	return replacement
}

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
