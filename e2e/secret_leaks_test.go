package e2e

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// TestOutputsAndCacheContainNoSecret puts one secret in many locations, and searches for it in all output and cache files.
func TestOutputsAndCacheContainNoSecret(t *testing.T) {
	const (
		value            = "Zq9hunter2Xw7Kp3d"
		secret           = "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\n"
		chart            = "{apiVersion: v2, name: c, version: 1.0.0}"
		printingTemplate = "{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {start: 'run -p {{ .Values.word }}{{ .Values.password }}'}}"
		inline           = "helm: {values: 'password: " + value + "'}"
	)
	body := func(name, sources string) string {
		return fmt.Sprintf("metadata: {name: %s, namespace: argocd}, spec: {project: default, destination: {server: 'https://kubernetes.default.svc', namespace: a}, %s}", name, sources)
	}
	application := func(name, sources string) string {
		return "{apiVersion: argoproj.io/v1alpha1, kind: Application, " + body(name, sources) + "}"
	}
	source := func(path, options string) string {
		return fmt.Sprintf("{repoURL: '%s', path: %s, %s}", originURL, path, options)
	}
	type files = map[string]string
	for name, repository := range map[string]files{
		"misspelt kind":        {"a/s.yaml": "{apiVersion: v1, kind: secret, metadata: {name: db}, stringData: {a: " + value + "}}"},
		"misspelt group":       {"a/s.yaml": "{apiVersion: core/v1, kind: Secret, metadata: {name: db}, stringData: {a: " + value + "}}"},
		"misspelt field":       {"a/s.yaml": secret + "stringdata: {a: " + value + "}"},
		"entry not indented":   {"a/s.yaml": secret + "stringData:\na: " + value},
		"data under metadata":  {"a/s.yaml": "{apiVersion: v1, kind: Secret, metadata: {name: db, stringData: {a: " + value + "}}}"},
		"patch without a name": {"a/kustomization.yaml": "patches:\n- patch: |\n    kind: Secret\n    stringData:\n      a: " + value},
		"env file not UTF-8":   {"a/kustomization.yaml": "secretGenerator: [{name: db, envs: [e.env]}]", "a/e.env": "a=" + value + "\xff"},
		"values schema":        {"a/Chart.yaml": chart, "a/values.yaml": "password: " + value, "a/values.schema.json": `{"properties": {"password": {"pattern": "^x"}}}`},
		"a chart's own error":  {"a/Chart.yaml": chart, "a/values.yaml": "password: " + value, "a/templates/a.yaml": "{{ fail .Values.password }}"},
		"alias in values":      {"a/Chart.yaml": chart, "a/values.yaml": "password: *" + value},
		"key in values":        {"a/Chart.yaml": chart, "a/values.yaml": "word: {{" + value + "}}"},
		"tag in values":        {"a/Chart.yaml": chart, "a/values.yaml": "word: !!int " + value},
		"alias in an override": {"a/Chart.yaml": chart, "a/.argocd-source.yaml": "helm: {valuesObject: {password: *" + value + " }}"},
		"Secret as text":       {"a/c.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: c}\ndata:\n  s.yaml: |\n    kind: Secret\n    stringData:\n      a: " + value},
		"token under any key":  {"a/s.yaml": secret + "stringData: {hook: 'https://h.example.com/" + value + "'}\n---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {a: " + value + "}}"},
		"override":             {"a/Chart.yaml": chart, "a/.argocd-source.yaml": inline, "a/templates/a.yaml": printingTemplate},
		"alias in output":      {"a/Chart.yaml": chart, "a/values.yaml": "password: '*" + value + "'", "a/templates/a.yaml": secret + "stringData:\n  a: {{ .Values.password }}"},
		"inline values":        {"app.yaml": application("a", "source: "+source("a", inline)), "a/Chart.yaml": chart, "a/templates/a.yaml": printingTemplate},
		"inline, in an error":  {"app.yaml": application("a", "source: "+source("a", inline)), "a/Chart.yaml": chart, "a/templates/a.yaml": "{{ fail .Values.password }}"},
		"another source": {
			"app.yaml": application("a", "sources: ["+source("a", "")+", "+source("b", "")+"]"),
			"a/s.yaml": secret + "stringData: {password: " + value + "}", "b/Chart.yaml": chart, "b/values.yaml": "word: " + value, "b/templates/a.yaml": printingTemplate,
		},
		"inside a word of another source": {
			"app.yaml": application("a", "sources: ["+source("a", "")+", "+source("b", "")+"]"),
			"a/s.yaml": secret + "stringData: {url: 'mysql://me:" + value + "@db'}", "b/Chart.yaml": chart, "b/values.yaml": "word: <p>x" + value + "</p>", "b/templates/a.yaml": printingTemplate,
		},
		"parent to child": {
			"app.yaml": application("a", "source: "+source("a", inline)), "a/Chart.yaml": chart, "b/Chart.yaml": chart, "b/templates/a.yaml": printingTemplate,
			"a/templates/b.yaml": application("b", "source: "+source("b", "helm: {values: 'word: {{ .Values.password }}'}")),
		},
		"set to Application": {
			"app.yaml": "{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, metadata: {name: s, namespace: argocd}, spec: {generators: [list: {elements: [password: " + value + "]}], " +
				"template: {" + body("a", "source: "+source("a", "helm: {values: 'word: {{password}}'}")) + "}}}",
			"a/Chart.yaml": chart, "a/templates/a.yaml": printingTemplate,
		},
		"destination": {"app.yaml": strings.Replace(application("a", "source: "+source("a", "")), "https://kubernetes", "https://me:"+value+"@kubernetes", 1), "a/empty.yaml": ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := &randomRepository{t: t, dir: t.TempDir(), cache: t.TempDir()}
			r.runGit("init", "-q", "-b", "main")
			r.runGit("remote", "add", "origin", originURL)
			r.runGit("-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-q", "--allow-empty", "-m", "Baseline")
			r.write("app.yaml", []byte(application("a", "source: "+source("a", ""))))
			for name, content := range repository {
				r.write(name, []byte(content+"\n"))
			}
			output := func(plugin string, args ...string) []byte {
				command := exec.Command(filepath.Join(getBinaryDirectory(t), "kubectl-drydock_"+plugin), append(args, "--path", ".", "--offline")...)
				command.Dir, command.Env = r.dir, []string{"DRYDOCK_CACHE_DIR=" + r.cache}
				outputsByName, _ := command.CombinedOutput() // Many of these fail to render.
				return outputsByName
			}

			cold := output("render")
			if !bytes.Contains(cold, []byte("masked:")) && !bytes.Contains(cold, []byte("a line is not UTF-8")) {
				t.Errorf("the output contains no masked value:\n%s", cold)
			}
			if warm := output("render"); !bytes.Equal(cold, warm) {
				t.Errorf("cold:\n%s\nwarm:\n%s", cold, warm)
			}
			outputsByName := map[string][]byte{"stream": cold, "diff": output("diff", "--ref-orig", "main"), "diag": output("diag", "--render")}
			r.expectNoError(filepath.WalkDir(r.cache, func(name string, entry fs.DirEntry, err error) error {
				if err == nil && !entry.IsDir() {
					outputsByName[name], err = os.ReadFile(name)
				}
				return err
			}))
			for location, content := range outputsByName {
				if bytes.Contains(content, []byte(value)) {
					t.Errorf("%s contains the value:\n%s", location, content)
				}
			}
		})
	}
}
