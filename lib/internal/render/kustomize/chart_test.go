package kustomize_test

import (
	"maps"
	"strings"
	"testing"

	"github.com/kubectl-drydock/drydock/lib/internal/render/kustomize"
)

var chartFiles = files{
	"Chart.yaml":   "{apiVersion: v2, name: web, version: 1.0.0}",
	"values.yaml":  "{a: chart, b: chart}",
	"values-x.yml": "{b: x}",
	"templates/cm.yaml": `apiVersion: v1
kind: ConfigMap
metadata: {name: "{{ .Release.Name }}"}
data: {says: "{{ .Release.Namespace }} {{ .Values.a }} {{ .Values.b }} {{ .Capabilities.KubeVersion.Minor }} {{ .Capabilities.APIVersions.Has "x/v1" }}"}
`,
}

func newChartScenario(dir string, others files) scenario {
	s := scenario{files: files{"app/a.yaml": "a: file", "shared.yaml": "b: shared"}, flags: "--enable-helm"}
	maps.Copy(s.files, others)
	for name, content := range chartFiles {
		s.files[dir+"/"+name] = content
	}
	s.remotes = map[string]files{"https://charts.test web 1.0.0": chartFiles}
	s.downloads = map[string]string{"https://files.test/b.yaml": "b: remote"}
	return s
}

func formatRelease(name, message string) string { return formatConfigMap(name, "says: "+message) }

func TestChartEntries(t *testing.T) {
	for fields, expected := range map[string]string{
		"":                                   formatRelease("release-name", "default chart chart 34 false"),
		"releaseName: r, namespace: ns":      formatRelease("r", "ns chart chart 34 false"),
		`nameTemplate: '{{ lower "NAME" }}'`: formatRelease("name", "default chart chart 34 false"),
		"kubeVersion: 1.20.0, apiVersions: [x/v1]":                                                   formatRelease("release-name", "default chart chart 20 true"),
		"valuesFile: a.yaml, valuesInline: {a: in, b: in}":                                           formatRelease("release-name", "default in in 34 false"),
		"valuesFile: a.yaml, valuesInline: {a: in, b: in}, valuesMerge: merge":                       formatRelease("release-name", "default file in 34 false"),
		"valuesFile: gone.yaml, valuesInline: {b: in}, valuesMerge: replace":                         formatRelease("release-name", "default chart in 34 false"),
		"valuesInline: {a: in, b: in}, additionalValuesFiles: [../shared.yaml]":                      formatRelease("release-name", "default in shared 34 false"),
		"valuesFile: 'https://files.test/b.yaml'":                                                    formatRelease("release-name", "default chart remote 34 false"),
		"repo: 'https://charts.test', version: 1.0.0, valuesFile: charts/web-1.0.0/web/values-x.yml": formatRelease("release-name", "default chart x 34 false"),
	} {
		t.Run(fields, func(t *testing.T) {
			newChartScenario("app/charts/web", files{"app/kustomization.yaml": "helmCharts: [{name: web, " + fields + "}]"}).assertOutput(t, expected)
			newChartScenario("app/charts/web", files{
				"app/kustomization.yaml": "generators: [helm.yaml]",
				"app/helm.yaml":          "{apiVersion: builtin, kind: HelmChartInflationGenerator, metadata: {name: h}, name: web, " + fields + "}",
			}).assertOutput(t, expected)
		})
	}
}

func TestDeprecatedChartField(t *testing.T) {
	newChartScenario("app/home/web", files{
		"app/kustomization.yaml": "helmChartInflationGenerator: [{chartName: web, chartHome: home, releaseName: r, values: a.yaml}]",
	}).assertOutput(t, formatRelease("r", "default file chart 34 false"))
}

func TestChartInheritsNamespaceWithoutTransformation(t *testing.T) {
	s := newChartScenario("base/charts/web", files{
		"app/kustomization.yaml":  "resources: [../one, ../two]",
		"one/kustomization.yaml":  "{resources: [../base], namespace: one, namePrefix: one-}",
		"two/kustomization.yaml":  "{resources: [../base], namePrefix: two-}",
		"base/kustomization.yaml": "helmCharts: [{name: web, releaseName: r}]",
	})
	s.options = "{namespace: outer, kubeVersion: 1.29.1}"
	s.flags = "--enable-helm --helm-api-versions x/v1 --helm-kube-version 1.21.0"
	s.assertOutput(t, formatRelease("one-r", "one chart chart 29 true"), formatRelease("two-r", "outer chart chart 29 true"))
}

func TestChartsInflateAfterGeneratorsAndBeforePatches(t *testing.T) {
	s := newChartScenario("app/charts/web", files{"app/kustomization.yaml": `
sortOptions: {order: fifo}
helmCharts: [{name: web, releaseName: r}]
configMapGenerator: [{name: z, literals: [k=v], options: {disableNameSuffixHash: true}}]
patches: [{patch: "` + formatRelease("r", "patched") + `"}]`})
	s.assertOutput(t, formatConfigMap("z", "k: v"), formatRelease("r", "patched"))
	s.files["app/kustomization.yaml"] = "{helmCharts: [{name: web, releaseName: r}], configMapGenerator: [{name: r, behavior: merge}]}"
	s.assertError(t, "cannot merge or replace")
}

func TestChartOrigin(t *testing.T) {
	newChartScenario("app/charts/web", files{"app/kustomization.yaml": "{buildMetadata: [originAnnotations, transformerAnnotations], helmCharts: [{name: web, releaseName: r}]}"}).assertOutput(t,
		formatRelease(`r, annotations: {config.kubernetes.io/origin: "configuredIn: kustomization.yaml\nconfiguredBy:\n  apiVersion: builtin\n  kind: HelmChartInflationGenerator\n"}`, "default chart chart 34 false"))
}

func TestChartFailures(t *testing.T) {
	for entry, expected := range map[string]string{
		"name: gone":                          "no chart found at 'app/charts/gone'",
		"name: web, valuesFile: gone.yaml":    "app/gone.yaml",
		"name: web, valuesFile: ../../x.yaml": "leads outside the repository",
		"name: web, valuesMerge: other":       "use merge, override or replace",
		"name: web, releaseName: --flag":      "invalid release name",
	} {
		newChartScenario("app/charts/web", files{"app/kustomization.yaml": "helmCharts: [{" + entry + "}]"}).assertError(t, expected)
	}
}

func TestWarnsWhenBuildOptionsDisallowCharts(t *testing.T) {
	s := newChartScenario("app/charts/web", files{"app/kustomization.yaml": "helmCharts: [{name: web, valuesFile: ../shared.yaml}]"})
	for flags, expected := range map[string][]string{
		"": {"--enable-helm", "LoadRestrictionsNone"},
		"--enable-helm --load-restrictor LoadRestrictionsNone": nil,
	} {
		s.flags = flags
		src := s.source(t)
		if _, err := kustomize.Plan(t.Context(), src); err != nil {
			t.Fatal(err)
		}
		actual := src.View.ReadSet.Warnings()
		if len(actual) != len(expected) {
			t.Fatalf("%q: actual %v", flags, actual)
		}
		for i, flag := range expected {
			if !strings.Contains(actual[i].Message, flag) {
				t.Errorf("%q does not name %s", actual[i].Message, flag)
			}
		}
	}
}
