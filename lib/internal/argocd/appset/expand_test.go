package appset

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"
	"sigs.k8s.io/yaml"

	"github.com/kubectl-drydock/drydock/lib/internal/argocd/settings"
	"github.com/kubectl-drydock/drydock/lib/internal/input"
	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

// singleRepository returns the same tree for every URL.
type singleRepository struct {
	input.Sources
	snapshot *tree.Snapshot
}

func (r singleRepository) Repository(context.Context, string, string) (*tree.Snapshot, error) {
	return r.snapshot, nil
}

func newContext(t testing.TB, files tree.Tree, fixtures string) Context {
	t.Helper()
	c := Context{Inputs: input.NewPlanCache(singleRepository{snapshot: &tree.Snapshot{Tree: files}}).NewReadSet()}
	if fixtures != "" {
		var err error
		if c.Fixtures, err = LoadFixtures(map[string][]byte{"fixture.yaml": []byte(fixtures)}); err != nil {
			t.Fatal(err)
		}
	}
	c.Settings, _ = settings.Resolve(settings.Inputs{Clusters: c.Fixtures.Clusters()})
	return c
}

func newSet(t testing.TB, generator, name string) *v1alpha1.ApplicationSet {
	t.Helper()
	set := &v1alpha1.ApplicationSet{}
	if err := yaml.Unmarshal([]byte("{metadata: {name: set, namespace: argocd}, spec: {template: {spec: {project: default}}, generators: ["+generator+"]}}"), set); err != nil {
		t.Fatal(err)
	}
	name, old := strings.CutPrefix(name, "old:")
	set.Spec.GoTemplate, set.Spec.Template.Name = !old, name
	return set
}

// describeExpansion formats the Application names and diagnostics that set generates, or its error.
func describeExpansion(t testing.TB, set *v1alpha1.ApplicationSet, c Context) string {
	apps, diagnostics, err := Expand(t.Context(), set, c)
	var words []string
	for _, app := range apps {
		words = append(words, app.Name)
	}
	for _, d := range diagnostics {
		words = append(words, "!"+string(d.Code))
	}
	if err != nil {
		words = append(words, "error: "+err.Error())
	}
	return strings.Join(words, " ")
}

// assertOutcome compares actual with expected. "error: TEXT" matches any error that contains TEXT.
func assertOutcome(t *testing.T, actual, expected string) {
	t.Helper()
	cause, fails := strings.CutPrefix(expected, "error: ")
	if actual != expected && (!fails || !strings.HasPrefix(actual, "error: ") || !strings.Contains(actual, cause)) {
		t.Errorf("actual  %s\nexpected %s", actual, expected)
	}
}

func newRepositoryTree() tree.Tree {
	return tree.NewMemory(map[string][]byte{
		"apps/a/config.yaml": []byte("team: {name: red}"), "apps/b/config.yaml": nil, "apps/b/deep/config.yaml": []byte("[{k: 1}, {k: 2}]"),
		"apps/.hidden/x": nil, "lists/east.yaml": []byte("\ufeffitems:\r\n- {k: one}\r\n- {k: two}\r\n"), "shared/config.yaml": []byte("{}"),
	}, map[string]string{"apps/link": "../shared", "links/in.yaml": "../apps/a/config.yaml", "escapes/out.yaml": "../../out"})
}

func TestGenerators(t *testing.T) {
	for name, c := range map[string]struct{ generator, name, expected string }{
		"sorted":                 {"{list: {elements: [{k: b}, {k: a}]}}", "{{.k}}", "a b"},
		"old templates":          {"{list: {elements: [{k: a, values: {v: x}}]}}", "old:{{k}}-{{ values.v }}-{{absent}}", "a-x-{{absent}}"},
		"selector":               {"{list: {elements: [{k: a}, {k: b}]}, selector: {matchLabels: {k: b}}}", "{{.k}}", "b"},
		"template override":      {"{list: {elements: [{k: a}], template: {metadata: {name: 'own-{{.k}}'}}}}, {list: {elements: [{k: b}]}}", "{{.k}}", "b own-a"},
		"twice":                  {"{list: {elements: [{k: a}, {k: a}, {k: a}]}}", "{{.k}}", "a a a !appset.duplicate-name"},
		"nameless":               {"{list: {elements: [{k: ''}, {k: a}]}}", "{{.k}}", "a !appset.no-name"},
		"empty":                  {"{git: {directories: [{path: 'none/*'}]}}", "x", "!appset.no-applications"},
		"misspelt":               {"{lists: {}}", "x", "error: spec.generators[0] is not a generator"},
		"no partial result":      {"{list: {elements: [{k: a}]}}, {matrix: {generators: []}}", "{{.k}}", "error: less than two generators"},
		"folders":                {"{git: {directories: [{path: 'apps/*'}], values: {v: '{{.path.basename | upper}}'}}}", "{{.values.v}}", "A B"},
		"directories excluded":   {"{git: {directories: [{path: '*/*'}, {path: apps/a, exclude: true}]}}", "old:{{path}}", "apps/b"},
		"directories via a link": {"{git: {directories: [{path: 'apps/link'}, {path: '../*'}, {path: 'apps/b/deep'}]}}", "{{.path.path}}", "apps/b/deep"},
		"files":                  {"{git: {files: [{path: 'apps/*/config.yaml'}]}}", "{{.path.basename}}{{.k | default 0}}", "a0 b0 deep1 deep2"},
		"files excluded":         {"{git: {files: [{path: '*/config.yaml'}, {path: apps/b, exclude: true}]}}", "{{.path.path}}", "apps/a shared"},
		"linked file":            {"{git: {files: [{path: links}]}}", "old:{{team.name}}", "red"},
		"escaping file":          {"{git: {files: [{path: escapes}]}}", "x", "error: outside the repository"},
		"oci":                    {"{oci: {files: [{path: 'apps/*/config.yaml'}]}}, {oci: {directories: [{path: 'l*'}]}}", "{{.path.path}}", "apps/a apps/b apps/link links lists"},
		"elementsYaml": {
			"{matrix: {generators: [{git: {files: [{path: 'lists/*'}]}}, {list: {elements: [], elementsYaml: '{{.items | toJson}}'}}]}}", "{{.k}}", "one two",
		},
		"nested": {
			"{matrix: {generators: [{list: {elements: [{e: x}]}}, {merge: {mergeKeys: [k], generators: [{list: {elements: [{k: a, v: '1'}, {k: b, v: '1'}]}}, {list: {elements: [{k: b, v: '2'}]}}]}}]}}",
			"{{.e}}{{.k}}{{.v}}", "xa1 xb2",
		},
		"too many": {
			"{matrix: {generators: [{list: {elementsYaml: '[" + strings.Repeat("{a: b},", 400) + "]'}}, {list: {elementsYaml: '[" + strings.Repeat("{c: d},", 400) + "]'}}]}}",
			"x", "error: more than 100000",
		},
	} {
		t.Run(name, func(t *testing.T) {
			assertOutcome(t, describeExpansion(t, newSet(t, c.generator, c.name), newContext(t, newRepositoryTree(), "")), c.expected)
		})
	}
}

func TestSettingsAffectGitGenerators(t *testing.T) {
	c := newContext(t, newRepositoryTree(), "")
	c.Settings.NewGlobbing, c.Settings.HiddenDirectories = true, true
	assertOutcome(t, describeExpansion(t, newSet(t, "{git: {files: [{path: 'apps/*/config.yaml'}]}}", "{{.path.basename}}"), c), "a b link")
	assertOutcome(t, describeExpansion(t, newSet(t, "{git: {files: [{path: '**/{a,shared}/*.yaml'}, {path: 'escapes/*'}]}}", "{{.path.basename}}"), c), "a shared")
	assertOutcome(t, describeExpansion(t, newSet(t, "{git: {directories: [{path: 'apps/*'}]}}", "{{.path.basename}}"), c), ".hidden a b")
}

func TestTemplatesAreSandboxed(t *testing.T) {
	for template, expected := range map[string]string{
		`{{env "HOME"}}`: `error: function "env" not defined`,
		`{{tpl "{{getHostByName .}}" "localhost"}}`:                   `error: function "getHostByName" not defined`,
		`{{range 9999999999}}{{end}}`:                                 "error: limit of 1000000 loop iterations",
		`{{until 9999999999}}`:                                        "error: limit of 4 MiB",
		`{{$s := "x"}}{{range 99}}{{$s = print $s $s}}{{end}}`:        "error: limit of 4 MiB",
		`{{$d := dict}}{{set $d "d" $d}}`:                             "error: is cyclic",
		`{{tpl .k .}}`:                                                "error: nested more than 3 deep",
		`{{now | date "2006"}}-{{keys (dict "b" 1 "a" 2) | join ""}}`: "2000-ab",
		`{{randAlpha 8 | trunc 4}}`:                                   "fake",
	} {
		assertOutcome(t, describeExpansion(t, newSet(t, "{list: {elements: [{k: '{{tpl .k .}}'}]}}", template), newContext(t, nil, "")), expected)
	}
	infiniteLoop := "{matrix: {generators: [{list: {elements: [{k: a}]}}, {list: {elementsYaml: '{{range 9999999999}}{{end}}'}}]}}"
	assertOutcome(t, describeExpansion(t, newSet(t, infiniteLoop, "a"), newContext(t, nil, "")), "error: limit of 1000000 loop iterations")

	set := newSet(t, "{list: {elements: [{k: a}]}}", "a")
	set.Spec.GoTemplateOptions = []string{"unknown"}
	assertOutcome(t, describeExpansion(t, set, newContext(t, nil, "")), "error: unrecognized option")
}

func TestCancellationStopsExpansion(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if apps, _, err := Expand(ctx, newSet(t, "{list: {elements: [{k: a}]}}", "a"), newContext(t, nil, "")); apps != nil || !errors.Is(err, context.Canceled) {
		t.Errorf("actual %v, %v", apps, err)
	}
}

func TestGeneratedApplicationsAreFinalized(t *testing.T) {
	set := newSet(t, "{list: {elements: [{k: a}]}}", "{{.k}}")
	set.Spec.Template.Namespace = "ignored"
	set.Spec.TemplatePatch = new("spec: {project: ignored, source: {path: '{{.k}}', helm: {}}}")
	apps, _, err := Expand(t.Context(), set, newContext(t, nil, ""))
	if err != nil {
		t.Fatal(err)
	}
	assertOutcome(t, string(marshalCanonical(apps[0].ObjectMeta))+string(marshalCanonical(apps[0].Spec)),
		`{"name":"a","namespace":"argocd","finalizers":["resources-finalizer.argocd.argoproj.io"]}{"source":{"repoURL":"","path":"a"},"destination":{},"project":"default"}`)
}

func BenchmarkExpand(b *testing.B) {
	files := map[string][]byte{}
	for i := range 1000 {
		files[fmt.Sprintf("apps/app-%d/a.yaml", i)] = nil
	}
	includeDirs := tree.NewMemory(files, nil)
	set := newSet(b, "{git: {directories: [{path: 'apps/*'}]}}", "{{.path.basename}}")
	set.Spec.Template.Spec.Source = &v1alpha1.ApplicationSource{Path: "{{.path.path}}"}
	set.Spec.Template.Spec.Destination.Namespace = "{{.path.basename}}"
	b.ReportAllocs()
	for b.Loop() {
		if apps, _, err := Expand(b.Context(), set, newContext(b, includeDirs, "")); len(apps) != 1000 {
			b.Fatal(err)
		}
	}
}
