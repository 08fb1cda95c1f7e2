package helm

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"

	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
)

// scopeDumpTemplate prints its whole scope, and records the execution order of templates.
const scopeDumpTemplate = `{{ $_ := set .Release "trace" (print .Release.trace .Template) }}{{ toJson (omit . "Capabilities" "Subcharts" "Files") }}
{{ .Files.Get "f" }} {{ keys .Subcharts | sortAlpha }} {{ typeOf .Values }} {{ include "who" . }} {{ tpl "{{ .Values.x }}" . }} {{ .Values.none }}
`

const chartWithSubcharts = chartFile + `dependencies: [{name: sub, version: 1.x, condition: sub.up, alias: kid}, {name: lib, version: 1.x}]
-- app/f --
root file
-- app/templates/a --
` + scopeDumpTemplate + `-- app/templates/deep/b --
` + scopeDumpTemplate + `-- app/charts/sub/Chart.yaml --
{apiVersion: v2, name: sub, version: 1.0.0}
-- app/charts/sub/values.yaml --
x: from sub
-- app/charts/sub/templates/a --
{{ define "who" }}sub{{ end }}` + scopeDumpTemplate + `-- app/charts/lib/Chart.yaml --
{apiVersion: v2, name: lib, version: 1.0.0, type: library}
-- app/charts/lib/templates/_a --
{{ define "who" }}lib{{ end }}
-- app/charts/lib/templates/skipped --
{{ broken
`

// runHelm3 renders with nothing but Helm 3.
func runHelm3(e *Engine, j *TemplateJob) (map[string]string, error) {
	loaded, _ := e.loadChart(j.Chart, 3)
	values, _ := e.mergeValues(j)
	root := cloneHelm3Chart(loaded.(chart3).root)
	if err := chartutil.ProcessDependenciesWithMerge(root, values); err != nil {
		return nil, err
	}
	rootScope, err := chartutil.ToRenderValues(root, values, chartutil.ReleaseOptions{Name: j.Name, Namespace: j.Namespace, Revision: 1, IsInstall: true}, nil)
	if err != nil {
		return nil, err
	}
	return engine.Render(root, rootScope)
}

func TestSessionsMatchHelmEngines(t *testing.T) {
	e := NewEngine(&manifest.Parser{})
	var renders sync.WaitGroup
	for i := range 24 {
		j := planSource(t, newSource(t, chartWithSubcharts, fmt.Sprintf("values: '{x: %d, global: {g: %[1]d}, sub: {up: %t}}'", i, i%3 == 0), nil))
		j.HelmMajor = 3 + i%2
		renders.Go(func() {
			plainFiles, _, expectedErr := e.executeWithoutSession(j, false)
			expected := map[string]string{}
			for _, file := range plainFiles {
				expected[file.name] = file.text
			}
			if j.HelmMajor == 3 {
				expected, expectedErr = runHelm3(e, j)
			}
			_, files, _, err := e.renderFiles(j)
			if err != nil || expectedErr != nil || len(files) != len(expected) {
				t.Errorf("actual %d files, %v; expected %d, %v", len(files), err, len(expected), expectedErr)
			}
			for _, file := range files {
				if file.text != expected[file.name] {
					t.Errorf("Helm %d, %s:\nactual  %s\nexpected %s", j.HelmMajor, file.name, file.text, expected[file.name])
				}
			}
		})
	}
	renders.Wait()
}

func TestReleasesShareNoMutableState(t *testing.T) {
	const repo = chartFile + `-- app/values.yaml --
seen: {}
-- app/templates/t.yaml --
# {{ randAlpha 12 }} {{ .Values }} {{ $_ := set .Values.seen "a" 1 }}{{ $_ := set .Values.given "b" 1 }}
{{ if .Values.bad }}{{ fail "told to" }}{{ end }}`
	e := NewEngine(&manifest.Parser{})
	good := planSource(t, newSource(t, repo, "values: 'given: {}'", nil))
	first, _, _ := e.Template(good)
	second, _, _ := e.Template(good)
	_, _, err := e.Template(planSource(t, newSource(t, repo, "{values: 'given: {}', parameters: [{name: bad, value: x}, {name: given.c, value: x}]}", nil)))
	if expected := "execution error at (app/templates/t.yaml:2:23): told to"; fmt.Sprint(err) != expected {
		t.Errorf("actual %v, expected %s", err, expected)
	}
	third, output, err := e.Template(good)
	if err != nil || !strings.Contains(string(first), "seen:map[]") || string(first) != string(second) || string(first) != string(third) || !slices.Equal(output.NondeterministicCalls, []string{"randAlpha"}) {
		t.Errorf("actual %q, %q, %q, %v, %v", first, second, third, output, err)
	}
}

func TestTemplatesAreSandboxed(t *testing.T) {
	with := func(text string) string {
		return chartFile + "-- app/templates/t.yaml --\nkind: A\nv: '" + text + "'\n"
	}
	runScenarios(t, nil, []scenario{
		{"env", with(`{{ env "PATH" }}`), "", `error: app/templates/t.yaml:2): function "env" not defined`},
		{"expandenv", with(`{{ tpl "{{ expandenv \"$PATH\" }}" . }}`), "", `error: "expandenv" not defined`},
		{"names and lookup", with(`{{ getHostByName "localhost" }}{{ lookup "v1" "Pod" "" "" }}`), "", `{"kind":"A","v":"map[]"}`},
		{"version suffix", with(`{{ .Capabilities.KubeVersion }} {{ .Capabilities.KubeVersion.Minor }}`), "kubeVersion: v1.30.2+k3s1", `{"kind":"A","v":"v1.30.2 30"}`},
	})
}

func TestMissingAPIsAreReported(t *testing.T) {
	const has = `{{ range list "apps/v1/Deployment" "fleet.io/v1" "z.io/v1" "a.io/v1" }}{{ $.Capabilities.APIVersions.Has . }} {{ end }}`
	for _, c := range []struct{ template, options, expected, asked string }{
		{has, "", "true true false false", "a.io/v1 z.io/v1"},
		{has, "apiVersions: ['a.io/v1,b.io/v1']", "false false false true", ""},
		{`{{ (deepCopy .).Capabilities.APIVersions.Has "a/v1" }}`, "", "false", "a/v1"},
		{`{{ .Capabilities.APIVersions.Has "a/v1" }}{{ fail "" }}`, "", "", "a/v1"},
		{`{{ last .Capabilities.APIVersions }} {{ has "v1" .Capabilities.APIVersions }}`, "", "fleet.io/v1 true", "*"},
		{`{{ $all := .Capabilities.APIVersions }}{{ $all.Has "v1" }} {{ kindOf $all }}`, "", "true slice", "*"},
		{`{{ tpl .Values.t . }}`, `values: 't: "{{ last .Capabilities.APIVersions }}"'`, "fleet.io/v1", "*"},
		{`{{ toJson .Capabilities | contains "fleet.io" }} {{ toString .Capabilities | regexMatch "fleet.io/v1] {v4[^}]*}}$" }}`, "", "true true", "*"},
		{`{{ .Capabilities.KubeVersion.Major }}`, "", "1", ""},
	} {
		src := newSource(t, chartFile+"-- app/templates/t --\n# "+c.template, c.options, nil)
		src.Target.InferAPIs, src.Target.APIVersions = true, []string{"fleet.io/v1"}
		text, output, _ := NewEngine(&manifest.Parser{}).Template(planSource(t, src))
		actual := strings.TrimSpace(strings.TrimPrefix(string(text), "---\n# Source: app/templates/t\n# "))
		if asked := strings.Join(output.MissingAPIs, " "); actual != c.expected || asked != c.asked {
			t.Errorf("%s: actual %q, asking %q; expected %q, asking %q", c.template, actual, asked, c.expected, c.asked)
		}
	}
}

func BenchmarkSmallReleases(b *testing.B) {
	j := planSource(b, newSource(b, chartFile+"-- app/templates/t.yaml --\nkind: Service\nmetadata:\n  name: {{ .Release.Name }}\n", "values: 'a: 1'", nil))
	e := NewEngine(&manifest.Parser{})
	for i := 0; b.Loop(); i++ {
		j.Name = fmt.Sprint("r", i)
		if _, err := e.Render(j); err != nil {
			b.Fatal(err)
		}
	}
}
