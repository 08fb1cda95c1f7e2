package appset

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/argoproj/argo-cd/v3/applicationset/generators"
	"github.com/argoproj/argo-cd/v3/applicationset/utils"
	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

// joinRandomFragments concatenates up to limit random fragments.
func joinRandomFragments(random *rand.Rand, fragments []string, limit int) string {
	var text strings.Builder
	for range 1 + random.IntN(limit) {
		text.WriteString(fragments[random.IntN(len(fragments))])
	}
	return text.String()
}

func TestRendererMatchesArgoCD(t *testing.T) {
	plain := []string{"", " ", "text", "\n", "}}", `<"é">`}
	fragments := map[bool][]string{
		false: slices.Concat(plain, []string{"{{name}}", "{{ name }}", "{{absent}}", "{{}}", "{{list}}", "{{\nname}}"}),
		true: slices.Concat(plain, plain, []string{
			"{{.name}}", "{{- .name | normalize -}}", "{{.name | slugify 6 false}}", "{{toYaml .map}}", `{{"{{"}}`, "{{/* none */}}",
			`{{(fromYaml "a: [1]").a}}`, `{{fromYamlArray "[a, on]"}}`, `{{tpl "{{.name | upper}}{{.list}}" .}}`,
			"{{range $i, $v := .list}}{{if $i}}{{break}}{{end}}{{$v}}{{else}}none{{end}}", `{{with .map}}{{dig "a" 0 .}}{{end}}`,
			`{{$_ := set .map "a" (add1 .map.a)}}`, `{{printf "%05.1f|%v" .number .list}}`, `{{merge (dict) .map | toJson}}`,
			`{{regexReplaceAll "[a-z]" .name "x"}}`, `{{list 1 nil | compact}}{{default "d" nil}}`,
		}),
	}
	rare := []string{"{{", "{{.absent}}", `{{tpl "{{.absent}}" .}}`, `{{fail "no"}}`, `{{fromYaml "["}}`, `{{lookup "" "" "" ""}}`, `{{define "d"}}D{{end}}{{tpl "{{template \"d\"}}" .}}`}
	newParams := func(i int) params {
		return params{"name": fmt.Sprint("My_App ", i), "number": 1.5, "list": []any{"x", "y"}, "map": map[string]any{"a": 1}}
	}
	random := rand.New(rand.NewPCG(1, 1))
	rendered := 0
	for round := range 300 {
		goTemplate := round%3 > 0
		options := [][]string{nil, {"missingkey=error"}, {"missingkey=zero"}}[random.IntN(3)]
		text := func() string {
			if random.IntN(30) == 0 {
				return joinRandomFragments(random, rare, 1)
			}
			return joinRandomFragments(random, fragments[goTemplate], 3)
		}
		app := &v1alpha1.Application{}
		app.Name, app.Labels = text(), map[string]string{text(): text()}
		app.Spec.Sources = []v1alpha1.ApplicationSource{{
			Helm: &v1alpha1.ApplicationSourceHelm{ValueFiles: []string{text()}, ValuesObject: &runtime.RawExtension{
				Raw: marshalCanonical(map[string]any{"null": nil, "a": map[string]any{text(): []any{text(), nil, 1 << 60, true}}}),
			}},
			Kustomize: &v1alpha1.ApplicationSourceKustomize{Replicas: v1alpha1.KustomizeReplicas{{Count: intstr.FromString(text())}}},
			Plugin: &v1alpha1.ApplicationSourcePlugin{Parameters: v1alpha1.ApplicationSourcePluginParameters{
				{String_: new(text()), OptionalArray: &v1alpha1.OptionalArray{Array: []string{text()}}, OptionalMap: &v1alpha1.OptionalMap{}},
			}},
		}}
		policy := &v1alpha1.ApplicationSetSyncPolicy{PreserveResourcesOnDeletion: round%2 == 0}
		actual := newRenderer(t.Context(), goTemplate, options)
		for i := range 2 {
			expected, expectedErr := (&utils.Render{}).RenderTemplateParams(app, policy, newParams(i), goTemplate, options)
			actual, err := actual.RenderTemplateParams(app, policy, newParams(i), goTemplate, options)
			if (err == nil) != (expectedErr == nil) || err == nil && string(marshalCanonical(actual)) != string(marshalCanonical(expected)) {
				t.Fatalf("%s\ngot  %s %v\nexpected %s %v", marshalCanonical(app), marshalCanonical(actual), err, marshalCanonical(expected), expectedErr)
			}
			if err == nil {
				rendered++
			}
		}
	}
	if rendered < 300 {
		t.Errorf("only %d of 600 templates were valid", rendered)
	}
}

func TestTemplatedMatrixMatchesArgoCD(t *testing.T) {
	const rows = "{list: {elements: [{k: a, dir: apps, deep: {x: 1}}, {k: b, dir: shared, deep: {x: 2}}]}}"
	for second, valid := range map[string]bool{
		"{list: {elements: [{'{{.k}}': '{{.dir}}', k: lost, none: null, deep: {z: '{{.absent}}'}}]}}":                              true,
		"{list: {elements: [{c: '{{.k}}'}]}, selector: {matchLabels: {c: a}}}":                                                     true,
		"{git: {files: [{path: '{{.dir}}/*.yaml'}], values: {outer: '{{.k}}', inner: '{{.path.path}}', both: '{{.k}}{{.path}}'}}}": true,
		"{clusters: {selector: {matchLabels: {env: '{{if eq .k \"a\"}}prod{{else}}test{{end}}'}}, values: {v: '{{.name}}'}}}":      true,
		"{plugin: {configMapRef: {name: plug}, input: {parameters: {size: ['{{.k}}']}}}}":                                          true,
		"{matrix: {generators: [{list: {elements: [{c: '{{.k}}'}]}}, {clusters: {values: {v: '{{.c}}', w: '{{.k}}'}}}]}}":          true,
		"{list: {elements: [{c: '{{.k}}'}]}, selector: {matchLabels: {c: '{{.k}}'}}}":                                              true,
		"{clusters: {values: {v: '{{fail .k}}'}}}":                                                                                 false,
		"{list: {elements: [{c: '{{.k}}'}]}, clusters: {}}":                                                                        false,
	} {
		set := newSet(t, "{matrix: {generators: ["+rows+", "+second+"]}}", "x")
		e := &expansion{Context: newContext(t, newRepositoryTree(), fixtures), ctx: t.Context(), set: set, renderer: newRenderer(t.Context(), true, nil)}
		e.timer = startPausableTimer(expansionTimeout, func() {})
		results := e.buildGenerators()
		actual, err := e.runGenerator(results["Matrix"], &set.Spec.Generators[0])
		expected, expectedErr := e.runGenerator(generators.NewMatrixGenerator(results), &set.Spec.Generators[0])
		if (err == nil) != valid || (expectedErr == nil) != valid || valid && string(marshalCanonical(actual)) != string(marshalCanonical(expected)) {
			t.Errorf("%s\ngot  %s %v\nexpected %s %v", second, marshalCanonical(actual), err, marshalCanonical(expected), expectedErr)
		}
	}
}

func TestPathspecsMatchGit(t *testing.T) {
	dir, files := t.TempDir(), map[string][]byte{}
	for _, name := range []string{"c.yaml", "a/c.yaml", "a/b/c.yaml", "a/b/a/b.json", "a/.h/c.yaml", "ab/c.yaml", "b/[a]/c.yaml", "b/{a}", "b/a"} {
		files[name] = nil
		name = filepath.Join(dir, name)
		if os.MkdirAll(filepath.Dir(name), 0o755) != nil || os.WriteFile(name, nil, 0o644) != nil {
			t.Fatal("cannot write ", name)
		}
	}
	git := func(args ...string) (string, error) {
		output, err := exec.Command("git", append([]string{"-C", dir}, args...)...).Output()
		return string(output), err
	}
	for _, args := range [][]string{{"init", "-q"}, {"add", "-A"}} {
		if _, err := git(args...); err != nil {
			t.Fatal(err)
		}
	}
	view := newContext(t, nil, "").Inputs.View(&tree.Snapshot{Tree: tree.NewMemory(files, nil)})
	fragments := []string{"a", "a/", "b/", "*", "*", "*/", "**/", "?", "c.yaml", "*.yaml", "./", "../", "[a]", "[!a]", "[a-c]", "[[:alpha:]]", "[", `\[a]`, "{a}"}
	pathspecs := []string{".", "a/c.yaml/", ":(glob)a/*/c.yaml", ":(glob)**/c.yaml", ":(glob)b/{a}"}
	random := rand.New(rand.NewPCG(2, 2))
	for range 400 {
		pathspecs = append(pathspecs, joinRandomFragments(random, fragments, 3))
	}
	for _, pathspec := range pathspecs {
		expected, expectedErr := git("ls-files", "--", pathspec)
		actual, err := listPathspec(view, pathspec)
		slices.Sort(actual)
		if (err == nil) != (expectedErr == nil) || !slices.Equal(actual, strings.Fields(expected)) {
			t.Errorf("%s: actual %v %v, expected %v %v", pathspec, actual, err, strings.Fields(expected), expectedErr)
		}
	}
}
