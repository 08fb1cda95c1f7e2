package e2e

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

func TestExceededLimitFailsOnlyOneApplication(t *testing.T) {
	nestedAliasYAML := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := range 10 {
		nestedAliasYAML += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 9))
	}
	aliasExpansionYAML := "s: &s " + strings.Repeat("x", 100_000) + "\nl: [" + strings.Repeat("*s, ", 100_000) + "]\n"
	plugin := "apiVersion: builtin\nkind: PatchTransformer\nmetadata: {name: a}\n" + nestedAliasYAML
	deeplyNestedYAML := "d: " + strings.Repeat("[", 20_000) + strings.Repeat("]", 20_000) + "\n"
	child := func(letter string) string {
		return "---\n" + formatApplicationWithSource(letter+"{{ sha1sum .Release.Name | trunc 12 }}", "path: bad")
	}
	const aliases, oneElementList, threeElementList = "aliases expand to more than the limit of 32 MiB", "{list: {elements: [{a: b}]}}", "{list: {elements: [{k: a}, {k: b}, {k: c}]}}"

	for name, c := range map[string]struct {
		files          fileMap
		expected, flag string
	}{
		"aliases in a manifest":         {files: fileMap{"bad/a.yaml": minimalConfigMap + aliasExpansionYAML}, expected: "bad/a.yaml.*" + aliases},
		"aliases in an Application":     {files: fileMap{"apps/bad.yaml": formatApplicationWithSource("bad", "path: ok") + aliasExpansionYAML}, expected: "apps/bad.yaml.*" + aliases},
		"aliases in inline values":      {files: fileMap{"apps/bad.yaml": formatApplicationWithSource("bad", "path: ok, helm: {values: "+strconv.Quote("password: x\n"+aliasExpansionYAML)+"}")}, expected: aliases},
		"aliases in Chart.yaml":         {files: fileMap{"bad/Chart.yaml": minimalChart + aliasExpansionYAML}, expected: "Chart.yaml.*" + aliases},
		"aliases in a chart's values":   {files: fileMap{"bad/Chart.yaml": minimalChart, "bad/values.yaml": nestedAliasYAML}, expected: "values.yaml.*excessive aliasing"},
		"aliases in a kustomization":    {files: fileMap{"bad/kustomization.yaml": aliasExpansionYAML}, expected: "kustomization.yaml.*" + aliases},
		"aliases in its resource":       {files: fileMap{"bad/kustomization.yaml": "resources: [a.yaml]", "bad/a.yaml": minimalConfigMap + nestedAliasYAML}, expected: "a.yaml.*" + aliases},
		"aliases in its plugin":         {files: fileMap{"bad/kustomization.yaml": "transformers: [t.yaml]", "bad/t.yaml": plugin}, expected: "t.yaml.*" + aliases},
		"aliases in its inline plugin":  {files: fileMap{"bad/kustomization.yaml": "transformers: [" + strconv.Quote(plugin) + "]"}, expected: aliases},
		"aliases in an override":        {files: fileMap{"bad/.argocd-source.yaml": aliasExpansionYAML}, expected: "argocd-source.yaml.*" + aliases},
		"aliases in a generator's file": {files: fileMap{"apps/bad.yaml": formatApplicationSet("{git: {repoURL: '"+originURL+"', revision: HEAD, files: [{path: 'bad/*'}]}}", "a"), "bad/a.yaml": aliasExpansionYAML}, expected: "bad/a.yaml.*" + aliases},
		"nesting":                       {files: fileMap{"bad/a.yaml": minimalConfigMap + deeplyNestedYAML}, expected: "bad/a.yaml.*max depth"},
		"a large file":                  {files: fileMap{"bad/a.yaml": "bytes: 300000000"}, expected: "argocd/bad.*limit of 256 MiB"},
		"a large directory":             {fileMap{"bad/a.yaml": minimalConfigMap + strings.Repeat("#", 1000)}, "limit of 1000 bytes", "--max-directory-size=1000"},
		"Jsonnet recursion":             {files: fileMap{"bad/a.jsonnet": "local f(n) = 1 + f(n + 1); f(0)"}, expected: "max stack frames"},
		"a Jsonnet loop":                {files: fileMap{"bad/a.jsonnet": "local f(n) = if n < 0 then 0 else f(n + 1) tailstrict; f(0)"}, expected: "stack overflow"},
		"a large set":                   {fileMap{"apps/bad.yaml": formatApplicationSet(threeElementList, "{{ .k }}")}, "more than 2 Applications", "--max-applications=2"},
		"a large generator":             {fileMap{"apps/bad.yaml": formatApplicationSet("{git: {repoURL: '"+originURL+"', revision: HEAD, directories: [{path: '*'}]}, selector: {matchLabels: {a: b}}}", "a"), "bad/a.yaml": ""}, "more than 2 Applications or parameter sets", "--max-applications=2"},
		"a large fleet":                 {fileMap{"bad/Chart.yaml": minimalChart, "bad/templates/a.yaml": child("a") + child("b")}, "stops at 4 Applications", "--max-applications=2"},
		"a loop in a set":               {files: fileMap{"apps/bad.yaml": formatApplicationSet(oneElementList, "{{ range until 100000 }}{{ range until 100000 }}{{ end }}{{ end }}")}, expected: "limit of 1000000 loop iterations"},
		"a long value in a set":         {files: fileMap{"apps/bad.yaml": formatApplicationSet(oneElementList, `{{ repeat 2000000000 "xx" }}`)}, expected: "limit of 4 MiB"},
		"a chain of parents":            {fileMap{"bad/Chart.yaml": minimalChart, "bad/templates/a.yaml": child("a")}, "stops 3 levels down", "--max-depth=3"},
		"a tree of parents":             {files: fileMap{"bad/Chart.yaml": minimalChart, "bad/templates/a.yaml": child("a") + child("b")}, expected: "5000 Applications that render others"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			stream, stderrOutput := runOffline(t, writeTwoApplicationRepository(t, t.TempDir(), c.files), "render", strings.Fields("--no-cache --repo-map "+originURL+"=. "+c.flag)...)
			if !regexp.MustCompile(`(?m)^error\[.*`+c.expected).MatchString(stderrOutput) || !hasValidApplicationPassed.MatchString(stream) {
				t.Errorf("stderr is %.500q; the other Application passed: %t", stderrOutput, hasValidApplicationPassed.MatchString(stream))
			}
		})
	}
}

// Escapes hide these aliases until Argo CD's generator reads them, outside the worker.
func TestMemoryLimitAppliesToDiscovery(t *testing.T) {
	elements := `"- s: \x26s ` + strings.Repeat("x", 100_000) + `\n  l: [` + strings.Repeat("*s, ", 100_000) + `]"`
	repo := writeTwoApplicationRepository(t, t.TempDir(), fileMap{"apps/bad.yaml": formatApplicationSet("{list: {elements: [], elementsYaml: "+elements+"}}", "a")})
	stream, stderrOutput := runOffline(t, repo, "render", "--memory-limit=1024", "--repo-map", originURL+"=.")
	if !strings.Contains(stderrOutput, "exceeded the memory limit of 1024 MiB") || strings.Contains(stream, `"kind":"End"`) {
		t.Errorf("stderr %.500q, stdout %.500q", stderrOutput, stream)
	}
}
