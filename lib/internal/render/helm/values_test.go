package helm

import "testing"

func TestValues(t *testing.T) {
	const repo = chartFile + valuesTemplate + `-- app/a.yaml --
{last: a, a: 1}
-- app/b.yaml --
{last: b}
-- app/link.yaml -> a.yaml --
-- app/broken.yaml --
a: [
-- envs/web.yaml --
{last: web}
-- envs/deep/z.yaml --
{last: z}
-- escape.yaml -> ../outside.yaml --
`
	expectOutput := func(values string) string { return `{"kind":"V","v":` + values + `}` }
	runScenarios(t, fakeSources{"https://me:pw@example.com/v.yaml": "last: remote"}, []scenario{
		{"no values", repo, "", expectOutput(`{}`)},
		{"a repeat counts at its first place", repo, "valueFiles: [a.yaml, b.yaml, link.yaml]", expectOutput(`{"a":1,"last":"b"}`)},
		{"a named file beats a glob", repo, "valueFiles: ['?.yaml', a.yaml]", expectOutput(`{"a":1,"last":"a"}`)},
		{"a glob goes down last", repo, "valueFiles: ['/envs/**/*.yaml']", expectOutput(`{"last":"z"}`)},
		{"variables", repo, "valueFiles: [../envs/$ARGOCD_APP_NAME.yaml]", expectOutput(`{"last":"web"}`)},
		{"ref", repo, "valueFiles: [$values/envs/web.yaml]", expectOutput(`{"last":"web"}`)},
		{"URL", repo, "valueFiles: ['https://me:pw@example.com/v.yaml']", expectOutput(`{"last":"remote"}`)},
		{"ignored when missing", repo, "{valueFiles: [no.yaml, 'no/*'], ignoreMissingValueFiles: true}", expectOutput(`{}`)},
		{"object replaces text", repo, "{valueFiles: [b.yaml], values: 'x: 1', valuesObject: {last: o}}", expectOutput(`{"last":"o"}`)},
		{"parameters", repo, `{values: 'v: 0', fileParameters: [{name: f, path: b.yaml}], parameters: [
			{name: s, value: '1', forceString: true}, {name: s, value: '2'}, {name: f, value: x},
			{name: c, value: 'a,b\,$ARGOCD_APP_NAME'}, {name: l, value: '{1,b}'}, {name: v, value: '{'}, {name: v, value: '3'}]}`,
			expectOutput(`{"c":"a,b,web","f":"{last: b}\n","l":[1,"b"],"s":"1","v":3}`)},

		{"missing", repo, "valueFiles: [no.yaml]", "error: app/no.yaml: file does not exist"},
		{"empty glob", repo, "valueFiles: ['no/*']", "error: matches no file"},
		{"broken", repo, "valueFiles: [broken.yaml]", "error: app/broken.yaml: "},
		{"outside", repo, "{valueFiles: [../../x.yaml], ignoreMissingValueFiles: true}", "error: outside the repository"},
		{"glob outside", repo, "valueFiles: ['../../*']", "error: outside the repository"},
		{"symlink outside", repo, "valueFiles: ['/esc*']", "error: outside the repository"},
		{"scheme", repo, "valueFiles: ['file:///x.yaml']", "error: helm.valuesFileSchemes"},
		{"plugin scheme", repo, "valueFiles: ['secrets://a.yaml']", "error: needs a Helm plugin"},
		{"missing file parameter", repo, "fileParameters: [{name: f, path: no.txt}]", "error: file parameter f"},
		{"Helm 2", repo, "version: v2", "error: not supported"},
		{"release name", repo, "releaseName: Web", `error: release name "Web"`},
	})
}

func TestSchemas(t *testing.T) {
	with := func(schema string) string {
		return chartFile + "-- app/values.schema.json --\n" + schema + "\n-- app/other.json --\n{}\n"
	}
	strict := with(`{"properties": {"b": {"type": "string"}, "a": {"type": "string"}}, "additionalProperties": false}`)
	runScenarios(t, nil, []scenario{
		{"causes in order", strict, "values: '{d: 1, c: 1, b: 1, a: 1}'",
			"error: - at '': additional properties 'c', 'd' not allowed\n- at '/a': got number, want string\n- at '/b'"},
		{"skipped", strict, "{values: 'a: 1', skipSchemaValidation: true}", ""},
		{"URN", with(`{"$ref": "urn:example:any"}`), "", ""},
		{"file", with(`{"$ref": "other.json"}`), "", "error: external schema is not allowed"},
	})
}

func TestHelmVersionsDiffer(t *testing.T) {
	const repo = chartFile + valuesTemplate + "-- app/values.yaml --\nunset: null\n-- app/two.yaml --\na: 1\n---\nb: 2\n"
	for major, expected := range map[int]string{3: `{"kind":"V","v":{"a":1,"unset":null}}`, 4: `{"kind":"V","v":{"a":1,"b":2}}`} {
		src := newSource(t, repo, "valueFiles: [two.yaml]", nil)
		src.Target.HelmMajor = major
		if actual := summarizeRender(src); actual != expected {
			t.Errorf("Helm %d: actual %s, expected %s", major, actual, expected)
		}
	}
}
