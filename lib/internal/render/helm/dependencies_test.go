package helm

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"slices"
	"testing"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/kubectl-drydock/drydock/lib/internal/input"
)

const chartInfoTemplate = "kind: {{ .Chart.Name }}\nv: {{ .Chart.Version }}\n"

func formatSubchart(dir, name, version string) string {
	return fmt.Sprintf("-- %sChart.yaml --\n{apiVersion: v2, name: %s, version: %s}\n-- %[1]stemplates/t.yaml --\n%[4]s", dir, name, version, chartInfoTemplate)
}

func buildSubchartArchive(t *testing.T, name, version string) string {
	file, err := util.Save(&chart.Chart{
		Metadata:  &chart.Metadata{APIVersion: "v2", Name: name, Version: version},
		Templates: []*common.File{{Name: "templates/t.yaml", Data: []byte(chartInfoTemplate)}},
	}, t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	content, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return "-- app/charts/" + name + ".tgz --\n" + string(content) + "\n" // The reader stops before that line end.
}

func TestDependencies(t *testing.T) {
	declareDependency := func(list string) string { return chartFile + "dependencies: [" + list + "]\n" }
	const (
		db  = `{name: db, version: 1.x, repository: "https://charts.example"}`
		lib = `{name: lib, version: 1.x, repository: "file://../lib"}`

		pinned = `{"name":"db","version":"1.1.0","repository":"https://charts.example"}`
		digest = `[[{"name":"db","version":"1.x","repository":"https://charts.example"}],[` + pinned + `]]`
	)
	lock := fmt.Sprintf("-- app/Chart.lock --\n{dependencies: [%s], digest: 'sha256:%x'}\n", pinned, sha256.Sum256([]byte(digest)))
	local := formatSubchart("lib/", "lib", "1.0.0")
	runScenarios(t, fakeSources{
		"https://charts.example db 1.x":   formatSubchart("", "db", "1.9.0"),
		"https://charts.example db 1.1.0": formatSubchart("", "db", "1.1.0"),
	}, []scenario{
		{"committed directory", declareDependency(db) + formatSubchart("app/charts/any/", "db", "1.0.0"), "", `{"kind":"db","v":"1.0.0"}`},
		{"committed archive", declareDependency(db) + buildSubchartArchive(t, "db", "1.0.1"), "", `{"kind":"db","v":"1.0.1"}`},
		{"range", declareDependency(db), "", `{"kind":"db","v":"1.9.0"}`},
		{"lock", declareDependency(db) + lock, "", `{"kind":"db","v":"1.1.0"}`},
		{"named repository", declareDependency(`{name: db, version: 1.x, repository: "@shop"}`) + lock, "", `{"kind":"db","v":"1.1.0"}`},
		{"a build replaces archives", declareDependency(db+","+lib) + local + buildSubchartArchive(t, "db", "1.0.1"), "",
			`{"kind":"db","v":"1.9.0"}` + "\n" + `{"kind":"lib","v":"1.0.0"}`},
		{"aliases, conditions and tags", local + declareDependency(`{name: lib, version: 1.x, repository: "file://../lib", alias: one, condition: one.up},
  {name: lib, version: 1.x, repository: "file://../lib", alias: two, tags: [extra]}, {name: lib, version: 1.x, repository: "file://../lib", alias: three}`),
			"values: '{one: {up: false}, tags: {extra: false}}'", `{"kind":"three","v":"1.0.0"}`},

		{"stale lock", declareDependency(db+","+lib) + local + lock, "", "error: Chart.lock is out of sync"},
		{"unknown name", declareDependency(`{name: db, version: 1.x, repository: "alias:other"}`), "", `error: no repository Secret is named "other"`},
		{"no repository", declareDependency(`{name: db, version: 1.x}`), "", "error: has no repository"},
		{"wrong version", declareDependency(lib) + formatSubchart("lib/", "lib", "2.0.0"), "", "error: has version 2.0.0"},
		{"outside", declareDependency(`{name: lib, version: 1.x, repository: "file://../../lib"}`), "", "error: outside the repository"},
		{"absolute", declareDependency(`{name: lib, version: 1.x, repository: "file:///lib"}`) + local, "", "error: outside the repository"},
		{"ignored archives", declareDependency(db) + "-- app/.helmignore --\n*.tgz\n", "", "error: .helmignore hides"},
	})
}

func TestChartDirectories(t *testing.T) {
	const list = chartFile + "-- app/templates/t.yaml --\nkind: F\nf: '{{ range $name, $_ := .Files }}{{ $name }} {{ end }}'\n-- shared/s.txt --\n"
	runScenarios(t, nil, []scenario{
		{"ignored and linked", list + "-- app/.helmignore --\n*.md\nci/\n-- app/a.md --\n-- app/ci/x --\n-- app/in -> ../shared --\n-- app/templates/.swap --\n{{",
			"", `{"f":".helmignore in/s.txt ","kind":"F"}`},
		{"outside", list + "-- app/out -> ../../x --\n", "", "error: outside the repository"},
		{"dangling", list + "-- app/out -> nothing --\n", "", "error: has a target that does not exist"},
		{"loop", list + "-- app/up -> .. --\n", "", "error: symlink cycle"},
		{"library", chartFile + "type: library\n", "", "error: library chart"},
		{"kubeVersion", chartFile + "kubeVersion: <1.30\n", "", "error: excludes Kubernetes 1.34.0"},
	})
}

func TestFailedFetchStillListsLocalInputs(t *testing.T) {
	src := newSource(t, chartFile+`dependencies:
- {name: db, version: 1.x, repository: "https://charts.example"}
- {name: lib, version: 1.x, repository: "file://../lib"}
-- a.yaml --
`+formatSubchart("lib/", "lib", "1.0.0"), "valueFiles: ['https://example.com/v.yaml', /a.yaml]", nil)
	if _, err := Plan(context.Background(), src); err == nil {
		t.Fatal("the plan succeeded")
	}
	reads := slices.Collect(input.IterateReads(src.View.ReadSet))
	for _, name := range []string{"a.yaml", "app/Chart.yaml", "lib/templates/t.yaml"} {
		if !slices.ContainsFunc(reads, func(r input.Read) bool { return r.Name == name }) {
			t.Errorf("%s is not listed", name)
		}
	}
}
