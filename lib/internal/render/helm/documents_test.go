package helm

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"helm.sh/helm/v3/pkg/releaseutil"
	releaseutil4 "helm.sh/helm/v4/pkg/release/v1/util"

	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
)

func chooseRandom[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func TestSplitMatchesHelm(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 5000 {
		var text string
		for range r.IntN(10) {
			text += chooseRandom(r, "---", "---", "\n", "\n", "\r\n", " ", "\t", "-", "a", "\u00a0")
		}
		for d, split := range map[dialect]func(string) map[string]string{helm3{}: releaseutil.SplitManifests, helm4{}: releaseutil4.SplitManifests} {
			parts := split(text)
			expected := mapSlice(slices.Sorted(maps.Keys(parts)), func(key string) string { return parts[key] })
			if actual := d.splitDocuments(text); !slices.Equal(actual, expected) {
				t.Fatalf("%T splits %q into %q, expected %q", d, text, actual, expected)
			}
		}
	}
}

func TestOrderMatchesHelm(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	e := NewEngine(&manifest.Parser{})
	for range 300 {
		var files []renderedFile
		byName := map[string]string{}
		for _, name := range []string{"a", "b", "c"} {
			for range r.IntN(4) {
				byName[name] += fmt.Sprintf("---\nkind: %s\nmetadata: {name: n%d, annotations: {%s}}\n%s",
					chooseRandom(r, "Service", "Secret", "Zebra", "Apple", "ValidatingWebhookConfiguration", "'Job'"), r.IntN(100),
					chooseRandom(r, "", "", "n: 1", "helm.sh/hook: test-success", "helm.sh/hook: 'Pre-Install, post-delete'", "helm.sh/hook: crd-install"),
					chooseRandom(r, "", "", "---\n# nothing\n", "---\nkind: List\nitems:\n- kind: Namespace\n  metadata: {name: x}\n", "s: |+\n  kept\n\n", "s: |\n  x  \n"))
			}
			files = append(files, renderedFile{name, byName[name]})
		}
		hooks, lossless, err := releaseutil.SortManifests(byName, nil, releaseutil.InstallOrder)
		if err != nil {
			t.Fatal(err)
		}
		expected := mapSlice(lossless, func(m releaseutil.Manifest) string { return m.Content })
		for _, hook := range hooks {
			expected = append(expected, hook.Manifest)
		}
		documents, err := e.sortDocuments(&TemplateJob{HelmMajor: 3}, nil, files)
		if actual := mapSlice(documents, func(p sourcedDocument) string { return p.text }); err != nil || !slices.Equal(actual, expected) {
			t.Fatalf("actual %q, %v\nexpected %q", actual, err, expected)
		}
	}
}

func TestOutputDocumentSelection(t *testing.T) {
	const repo = chartFile + `-- app/crds/a-b.yaml --
kind: Second
-- app/crds/a/z.yaml --
kind: First
-- app/templates/NOTES.txt --
Thank you: {{ .Release.Name }}: [
-- app/templates/t.yaml --
kind: Pod
metadata: {annotations: {helm.sh/hook: test}}
---
kind: Service
metadata: {name: {{ .Release.Name }}, namespace: {{ .Release.Namespace }}}
`
	runScenarios(t, nil, []scenario{
		{"all", repo, "", strings.Join([]string{`{"kind":"First"}`, `{"kind":"Second"}`,
			`{"kind":"Service","metadata":{"name":"web","namespace":"default"}}`, `{"kind":"Pod","metadata":{"annotations":{"helm.sh/hook":"test"}}}`}, "\n")},
		{"skipped", repo, "{skipCrds: true, skipTests: true, releaseName: r, namespace: ns}", `{"kind":"Service","metadata":{"name":"r","namespace":"ns"}}`},
		{"bad YAML", chartFile + "-- app/templates/t.yaml --\na: b: c\n", "", "error: app/templates/t.yaml does not render valid YAML"},
		{"bad annotation", chartFile + "-- app/templates/t.yaml --\nkind: A\nmetadata: {annotations: {a: [b]}}\n", "", "error: does not render valid YAML"},
		{"no kind", chartFile + "-- app/templates/t.yaml --\na: b\n", "", "error: app/templates/t.yaml: line 1"},
	})
}

func TestHelm4KeepsBlankLinesExceptInTheLastDocument(t *testing.T) {
	actual := summarizeRender(newSource(t, chartFile+"-- app/templates/t.yaml --\nkind: A\ns: |+\n  a\n---\nkind: B\ns: |+\n  b\n\n", "", nil))
	if expected := `{"kind":"A","s":"a\n\n"}` + "\n" + `{"kind":"B","s":"b\n"}`; actual != expected {
		t.Errorf("actual %s, expected %s", actual, expected)
	}
}

func TestLargeReleasesPreserveDocumentOrder(t *testing.T) {
	const template = "{{ range until 40 }}\n---\nkind: A\nmetadata: {name: n{{ . }}}\npadding: {{ repeat 10000 \"x\" }}\n{{ end }}"
	output, err := NewEngine(&manifest.Parser{}).Render(planSource(t, newSource(t, chartFile+"-- app/templates/t.yaml --\n"+template, "", nil)))
	if err != nil || len(output.Manifests) != 40 {
		t.Fatalf("actual %d objects, %v", len(output.Manifests), err)
	}
	for i, m := range output.Manifests {
		if m.Name != fmt.Sprint("n", i) {
			t.Errorf("object %d is %s", i, m.Name)
		}
	}
}
