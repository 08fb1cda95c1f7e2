package e2e

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"io/fs"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
)

const canary = "canary-beside-the-repository"

// externalFiles are stored outside the repository. Every file would render if it were read.
var externalFiles = fileMap{
	"outside/a.yaml":             minimalConfigMap + "data: {a: " + canary + "}\n",
	"outside/a.libsonnet":        "'" + canary + "'",
	"outside/values.yaml":        "a: " + canary + "\n",
	"outside/schema.json":        `{"properties": {"a": {"const": "` + canary + `"}}}`,
	"outside/kustomization.yaml": "resources: [a.yaml]\n",
	"outside/Chart.yaml":         "apiVersion: v2\nname: outside\nversion: 1.0.0\n",
	"outside/templates/a.yaml":   minimalConfigMap + "data: {a: " + canary + "}\n",
}

func TestNothingReadsOutsideTheRepository(t *testing.T) {
	const escapePattern = "outside|absolute"
	chart := func(source string, extraFiles fileMap) fileMap {
		all := fileMap{"apps/bad.yaml": formatApplicationWithSource("bad", "path: bad"+source), "bad/Chart.yaml": minimalChart, "bad/values.yaml": "a: b\n",
			"bad/templates/a.yaml": minimalConfigMap + "data: {a: {{ .Values.a | quote }}}\n"}
		maps.Copy(all, extraFiles)
		return all
	}
	jsonnet := func(options, expression string) fileMap {
		return fileMap{"apps/bad.yaml": formatApplicationWithSource("bad", "path: bad"+options), "bad/a.jsonnet": "{apiVersion: 'v1', kind: 'ConfigMap', metadata: {name: 'a'}, data: {a: " + expression + "}}"}
	}
	kustomization := func(text string) fileMap {
		return fileMap{"bad/kustomization.yaml": text, "bad/a.yaml": minimalConfigMap, "bad/link.yaml": "-> ../../outside/a.yaml"}
	}
	template := func(action string) fileMap {
		return chart("", fileMap{"bad/templates/a.yaml": minimalConfigMap + "data: {a: '" + action + "'}\n"})
	}
	var tarWriter bytes.Buffer
	gzipWriter := gzip.NewWriter(&tarWriter)
	entries := tar.NewWriter(gzipWriter)
	for _, name := range []string{"s/Chart.yaml", "s/../../../../outside/written"} {
		_ = entries.WriteHeader(&tar.Header{Name: name, Size: int64(len(minimalChart))})
		_, _ = entries.Write([]byte(minimalChart))
	}
	_, _ = entries.Close(), gzipWriter.Close()

	// $OUT is the absolute path of the directory outside. An empty expected error means that the source renders without the external file.
	for name, c := range map[string]struct {
		files    fileMap
		expected string
	}{
		"source path":           {fileMap{"apps/bad.yaml": formatApplicationWithSource("bad", "path: ../outside")}, escapePattern},
		"absolute source path":  {fileMap{"apps/bad.yaml": formatApplicationWithSource("bad", "path: $OUT")}, escapePattern},
		"local repoURL":         {fileMap{"apps/bad.yaml": strings.Replace(formatApplicationWithSource("bad", "path: ."), originURL, "file://$OUT", 1)}, "--repo-map"},
		"linked directory":      {fileMap{"bad": "-> ../outside"}, escapePattern},
		"linked file":           {fileMap{"bad/a.yaml": "-> $OUT/a.yaml"}, escapePattern},
		"linked override":       {chart("", fileMap{"bad/.argocd-source.yaml": "-> ../../outside/values.yaml"}), escapePattern},
		"value file":            {chart(", helm: {valueFiles: [../../outside/values.yaml]}", nil), escapePattern},
		"absolute value file":   {chart(", helm: {valueFiles: [$OUT/values.yaml]}", nil), "values.yaml"},
		"value file by URL":     {chart(", helm: {valueFiles: ['file://$OUT/values.yaml']}", nil), "scheme"},
		"value file by pattern": {chart(", helm: {valueFiles: ['../../out*/values.yaml']}", nil), escapePattern},
		"file parameter":        {chart(", helm: {fileParameters: [{name: a, path: ../../outside/values.yaml}]}", nil), escapePattern},
		"linked template":       {chart("", fileMap{"bad/templates/b.yaml": "-> ../../../outside/a.yaml"}), escapePattern},
		"chart dependency":      {chart("", fileMap{"bad/Chart.yaml": minimalChart + "dependencies: [{name: outside, version: 1.0.0, repository: 'file://../../outside'}]\n"}), escapePattern},
		"schema reference":      {chart("", fileMap{"bad/values.schema.json": `{"$ref": "file://$OUT/schema.json"}`}), "to an external schema is not allowed"},
		"archive entry":         {chart("", fileMap{"bad/charts/s-1.0.0.tgz": tarWriter.String()}), "parent directory|outside"},
		"Files.Get":             {template(`{{ .Files.Get "../../outside/values.yaml" }}{{ .Files.Get "$OUT/values.yaml" }}`), ""},
		"environment":           {template(`{{ env "CANARY" }}`), `"env" not defined`},
		"environment in a set":  {fileMap{"apps/bad.yaml": formatApplicationSet("{list: {elements: [{a: b}]}}", `{{ env "CANARY" }}`)}, `"env" not defined`},
		"names in a set":        {fileMap{"apps/bad.yaml": formatApplicationSet("{list: {elements: [{a: b}]}}", `{{ getHostByName "localhost" }}`)}, `"getHostByName" not defined`},
		"generator file":        {fileMap{"apps/bad.yaml": formatApplicationSet("{git: {repoURL: '"+originURL+"', revision: HEAD, files: [{path: 'bad/*'}]}}", "{{ .a }}"), "bad/v.yaml": "-> ../../outside/values.yaml"}, escapePattern},
		"Jsonnet import":        {jsonnet("", "import '../../outside/a.libsonnet'"), "was not found in the importing file"},
		"absolute import":       {jsonnet("", "importstr '$OUT/a.libsonnet'"), escapePattern},
		"Jsonnet library":       {jsonnet(", directory: {jsonnet: {libs: [../outside]}}", "import 'a.libsonnet'"), escapePattern},
		"Kustomize base":        {kustomization("resources: [../../outside]"), escapePattern},
		"Kustomize file":        {kustomization("resources: [$OUT/a.yaml]"), escapePattern},
		"Kustomize link":        {kustomization("resources: [link.yaml]"), escapePattern},
		"Kustomize Git URL":     {kustomization("resources: ['file://$OUT']"), "--repo-map|file:"},
		"Kustomize generator":   {kustomization("configMapGenerator: [{name: a, files: [../../outside/values.yaml]}]"), escapePattern},
		"Kustomize patch":       {kustomization("resources: [a.yaml]\npatches: [{path: ../../outside/a.yaml}]"), escapePattern},
		"Kustomize chart":       {kustomization("helmGlobals: {chartHome: ../..}\nhelmCharts: [{name: outside}]"), escapePattern},
		"Kustomize function": {fileMap{"bad/kustomization.yaml": "generators: [f.yaml]", "bad/f.yaml": "apiVersion: x/v1\nkind: F\nmetadata:\n  name: f\n  annotations:\n" +
			"    config.kubernetes.io/function: 'exec: {path: /bin/cat, args: [$OUT/a.yaml]}'\n"}, "plugin|function"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir, resolvedFiles := t.TempDir(), fileMap{}
			externalFiles.write(t, dir)
			for name, content := range c.files {
				resolvedFiles[name] = strings.ReplaceAll(content, "$OUT", filepath.Join(dir, "outside"))
			}
			stream, stderrOutput := runOffline(t, writeTwoApplicationRepository(t, dir, resolvedFiles), "render", "--show-secrets", "--repo-map", originURL+"=.")
			if strings.Contains(stream+stderrOutput, canary) || !hasValidApplicationPassed.MatchString(stream) {
				t.Errorf("the output contains the canary, or the run ended early: %s%s", stream, stderrOutput)
			}
			// Ignore the directory name, so that it cannot match the expected error.
			stderrText := regexp.MustCompile(`[\w./*-]*/out[\w*]+`).ReplaceAllString(stderrOutput, "")
			if c.expected == "" && stderrOutput != "" || c.expected != "" && !regexp.MustCompile(`(?m)^error\[.*(`+c.expected+")").MatchString(stderrText) {
				t.Errorf("stderr is %q, expected %q", stderrOutput, c.expected)
			}
		})
	}
}

func TestNamesCannotEscapeOutputDirectory(t *testing.T) {
	dir := t.TempDir()
	repo := writeTwoApplicationRepository(t, dir, fileMap{
		"apps/bad.yaml": strings.Replace(formatApplicationWithSource("../../../app", "path: bad"), "namespace: argocd", "namespace: ..", 1),
		"bad/a.yaml":    "apiVersion: ../v1\nkind: ../../Kind\nmetadata: {name: ../../../../name, namespace: " + dir + "}\n",
	})
	out := filepath.Join(dir, "a", "b", "c", "out")
	if _, stderrOutput := runOffline(t, repo, "render", "--output-dir", out, "--repo-map", originURL+"=."); !strings.Contains(stderrOutput, "Wrote 2 files") {
		t.Fatal(stderrOutput)
	}
	insideEntries, outsideEntries := 0, 0
	if err := filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && strings.HasPrefix(name, out) {
			insideEntries++
		} else if err == nil && !entry.IsDir() {
			outsideEntries++
		}
		return err
	}); err != nil || insideEntries != 2 || outsideEntries != 4 {
		t.Errorf("%d files are in the directory, and %d outside it: %v", insideEntries, outsideEntries, err)
	}
}

func TestSourcesCannotConnectToDisallowedURLs(t *testing.T) {
	var connections atomic.Int64
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			connections.Add(1)
		}
	}
	server.Start()
	defer server.Close()
	url, host := server.URL, server.Listener.Addr().String()
	from := func(name, url, source string) string {
		return "---\n" + strings.Replace(formatApplicationWithSource(name, source), originURL, url, 1)
	}
	repo := writeTwoApplicationRepository(t, t.TempDir(), fileMap{
		"apps/bad.yaml": from("git", url+"/a.git", "path: .") + from("ssh", "ssh://git@"+host+"/a.git", "path: .") +
			from("chart", url, "chart: a, targetRevision: 1.0.0") + from("registry", host, "chart: a, targetRevision: 1.0.0") +
			from("artifact", "oci://"+host+"/a", "path: ., targetRevision: v1") + from("values", originURL, "path: chart, helm: {valueFiles: ['"+url+"/v.yaml']}") +
			from("dependency", originURL, "path: umbrella") + from("base", originURL, "path: base") + from("file", originURL, "path: file") + from("inflated", originURL, "path: inflated") +
			from("schema", originURL, "path: schema") + "---\n" + formatApplicationSet("{git: {repoURL: '"+url+"/b.git', revision: HEAD, directories: [{path: '*'}]}}", "a"),
		"chart/Chart.yaml":            minimalChart,
		"umbrella/Chart.yaml":         minimalChart + "dependencies: [{name: a, version: 1.0.0, repository: '" + url + "'}]\n",
		"base/kustomization.yaml":     "resources: ['" + url + "/org/c.git//base?ref=main']",
		"file/kustomization.yaml":     "resources: ['" + url + "/a.yaml']",
		"inflated/kustomization.yaml": "helmCharts: [{name: a, version: 1.0.0, repo: '" + url + "'}]",
		"schema/Chart.yaml":           minimalChart,
		"schema/values.schema.json":   `{"$ref": "` + url + `/schema.json"}`,
	})
	for _, flag := range []string{"--offline", "--allow-url=" + originURL, "--fetch-timeout=1s"} {
		stream, stderrOutput := runOnline(t, repo, "render", flag, "--repo-map", originURL+"=.")
		// The last run verifies that the server does count connections.
		if allowed := flag == "--fetch-timeout=1s"; connections.Load() > 0 != allowed || strings.Count(stream, `"status":"FAIL"`) != 12 {
			t.Errorf("%s: %d connections\n%s", flag, connections.Load(), stderrOutput)
		}
	}
}

func TestTheRepositoryCannotSetASafetyFlag(t *testing.T) {
	for _, key := range []string{"showSecrets: true", "enablePlugins: true", "credentials: c.yaml", "repoMap: [a=/]", "cacheDir: c", "allowURLs: []", "memoryLimit: 99999"} {
		for _, text := range []string{key, "defaults: {" + key + "}"} {
			stream, stderrOutput := runOffline(t, writeTwoApplicationRepository(t, t.TempDir(), fileMap{".drydock.yaml": text, "bad/a.yaml": minimalConfigMap}), "render", "--repo-map", originURL+"=.")
			if !strings.HasPrefix(stderrOutput, "error: .drydock.yaml") || hasValidApplicationPassed.MatchString(stream) {
				t.Errorf("%s: stderr is %q", text, stderrOutput)
			}
		}
	}
}
