package parity

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/kubectl-drydock/drydock/internal/reference"
)

const testdata = "../testdata/parity/"

var (
	seed             = flag.Uint64("seed", 1, "the seed of the random mixtures of options")
	combinationCount = flag.Int("mixtures", 20, "how many mixtures each of Helm 3, Helm 4 and Kustomize gets")
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func expectNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// caseSet maps the names of Applications to their sources.
type caseSet map[string][]v1alpha1.ApplicationSource

func readCases(t *testing.T, files ...string) caseSet {
	all := caseSet{}
	for _, file := range files {
		var entries map[string]json.RawMessage
		expectNoError(t, yaml.UnmarshalStrict(must(os.ReadFile(testdata+file)), &entries))
		for name, entry := range entries {
			if entry[0] != '[' {
				entry = fmt.Appendf(nil, "[%s]", entry)
			}
			var sources []v1alpha1.ApplicationSource
			expectNoError(t, yaml.UnmarshalStrict(entry, &sources))
			all[name] = sources
		}
	}
	return all
}

func (c caseSet) excludeByPrefix(prefix string) caseSet {
	maps.DeleteFunc(c, func(name string, _ []v1alpha1.ApplicationSource) bool { return strings.HasPrefix(name, prefix) })
	return c
}

func (c caseSet) filterByPrefix(names ...string) caseSet {
	filtered := caseSet{}
	for _, name := range names {
		filtered[name] = c[name]
	}
	return filtered
}

// buildApplications completes the cases, for a repository and charts at server.
func (c caseSet) buildApplications(server, destination string) []*v1alpha1.Application {
	var apps []*v1alpha1.Application
	for _, name := range slices.Sorted(maps.Keys(c)) {
		app := &v1alpha1.Application{}
		app.SetGroupVersionKind(v1alpha1.ApplicationSchemaGroupVersionKind)
		app.Namespace, app.Name = reference.Namespace, name
		if namespace, name, ok := strings.Cut(name, "/"); ok {
			app.Namespace, app.Name = namespace, name
		}
		app.Spec.Project = "default"
		app.Spec.Destination = v1alpha1.ApplicationDestination{Server: v1alpha1.KubernetesInternalAPIServerAddr, Namespace: destination}
		var sources []v1alpha1.ApplicationSource
		if err := json.Unmarshal(substituteServer(must(json.Marshal(c[name])), server), &sources); err != nil {
			panic(err)
		}
		for _, source := range sources {
			if source.Chart != "" {
				source.RepoURL = cmp.Or(source.RepoURL, server)
			}
			source.RepoURL = cmp.Or(source.RepoURL, server+repositoryPath)
			app.Spec.Sources = append(app.Spec.Sources, source)
		}
		if len(app.Spec.Sources) == 1 {
			app.Spec.Source, app.Spec.Sources = &app.Spec.Sources[0], nil
		}
		apps = append(apps, app)
	}
	return apps
}

// withCombinations adds seeded random combinations of the options of the valid cases for one path.
func (c caseSet) withCombinations(path string) caseSet {
	var parts []map[string]any
	for _, name := range slices.Sorted(maps.Keys(c)) {
		if sources := c[name]; len(sources) == 1 && sources[0].Path == path && !strings.HasPrefix(name, "fails-") {
			parts = append(parts, must(runtime.DefaultUnstructuredConverter.ToUnstructured(&sources[0])))
		}
	}
	random := rand.New(rand.NewPCG(*seed, 0))
	for i := range *combinationCount {
		combined := map[string]map[string]any{}
		for range 5 {
			for tool, options := range parts[random.IntN(len(parts))] {
				options, isTool := options.(map[string]any)
				if isTool && combined[tool] == nil {
					combined[tool] = map[string]any{}
				}
				for key, value := range options {
					// Lists are concatenated, except parameters: Argo CD passes those in map order, and they overlap.
					if list, ok := combined[tool][key].([]any); ok && key != "parameters" {
						value = slices.Concat(list, value.([]any))
					}
					combined[tool][key] = value
				}
			}
		}
		source := v1alpha1.ApplicationSource{Path: path}
		if err := json.Unmarshal(must(json.Marshal(combined)), &source); err != nil {
			panic(err)
		}
		c[fmt.Sprintf("mixed-%s-%d", strings.ReplaceAll(path, "/", "-"), i)] = []v1alpha1.ApplicationSource{source}
	}
	return c
}

func TestMinimumCaseCount(t *testing.T) {
	const expected = 150
	if count := len(readCases(t, "helm.yaml", "kustomize.yaml", "directory.yaml")); count < expected {
		t.Errorf("%d Applications are defined explicitly, expected at least %d", count, expected)
	}
}

// An upgrade of Argo CD that adds a field fails here, until a case shows that drydock supports it.
func TestCasesSetEveryFieldOfASource(t *testing.T) {
	set := map[string]bool{}
	var visit func(path string, v reflect.Value)
	visit = func(path string, v reflect.Value) {
		set[path] = set[path] || !v.IsZero()
		switch v.Kind() {
		case reflect.Pointer:
			if v.IsNil() {
				v = reflect.New(v.Type().Elem())
			}
			visit(path, v.Elem())
		case reflect.Slice:
			visit(path, reflect.Zero(v.Type().Elem()))
			for i := range v.Len() {
				visit(path, v.Index(i))
			}
		case reflect.Struct:
			if v.Type().PkgPath() == reflect.TypeFor[v1alpha1.Application]().PkgPath() {
				for field, value := range v.Fields() {
					visit(path+"."+field.Name, value)
				}
			}
		}
	}
	for _, app := range readCases(t, "helm.yaml", "kustomize.yaml", "directory.yaml").buildApplications("http://server", "team") {
		visit("source", reflect.ValueOf(app.Spec.GetSources()))
	}
	for _, path := range slices.Sorted(maps.Keys(set)) {
		if !set[path] {
			t.Errorf("no case sets %s", path)
		}
	}
}
