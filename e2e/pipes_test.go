package e2e

import (
	"bufio"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/kubectl-drydock/drydock/internal/remotetest"
)

// workspace runs the plugins in one directory, with one cache.
type workspace struct {
	t                   *testing.T
	directory, cacheDir string
}

type pluginResult struct {
	stdout, stderr string
	exitCode       int
}

func (w workspace) runPlugin(stdin, plugin string, args ...string) pluginResult {
	w.t.Helper()
	var stdout, stderr strings.Builder
	command := newPluginCommand(w.t, w.directory, plugin, append(args, "--cache-dir", w.cacheDir)...)
	command.Stdout, command.Stderr = &stdout, &stderr
	if stdin != "" {
		command.Stdin = strings.NewReader(stdin)
	}
	if err := command.Run(); command.ProcessState == nil {
		w.t.Fatal(err)
	}
	return pluginResult{stdout.String(), stderr.String(), command.ProcessState.ExitCode()}
}

func (r pluginResult) expectOutput(t *testing.T, exitCode int, text string) {
	t.Helper()
	if r.exitCode != exitCode || !strings.Contains(r.stdout+r.stderr, text) {
		t.Errorf("exit code %d, expected %d and %q:\n%s%s", r.exitCode, exitCode, text, r.stdout, r.stderr)
	}
}

// newCommittedWorkspace commits content on main, in a clone of origin.
func newCommittedWorkspace(t *testing.T, content remotetest.Files) (workspace, *remotetest.Repository) {
	directory := t.TempDir()
	repository := remotetest.NewRepository(t, directory)
	repository.Git("remote", "add", "origin", originURL)
	repository.Commit(content)
	return workspace{t, directory, t.TempDir()}, repository
}

func formatRemoteApplication(name, url, source string) string {
	return strings.Replace(formatApplicationWithSource(name, source), originURL, url, 1)
}

func TestPipedStreamPinsAndRestrictsItsBaseline(t *testing.T) {
	root, charts, registry := t.TempDir(), new(remotetest.Charts), remotetest.NewRegistry(t)
	platform := remotetest.NewRepository(t, root+"/platform")
	var fileVersion atomic.Int32
	publish := func() {
		version := fileVersion.Add(1)
		content := remotetest.Files{"map.yaml": fmt.Sprintf("%sdata: {v: v%d}\n", minimalConfigMap, version)}
		platform.Commit(remotetest.Files{"plain/map.yaml": content["map.yaml"]})
		charts.Add("web", fmt.Sprintf("1.%d.0", version))
		registry.PushArtifact("bundle", "latest", remotetest.Archive(content))
	}
	publish()
	mux := http.NewServeMux()
	mux.Handle("/", remotetest.GitHandler(t, root))
	mux.Handle("/charts/", charts)
	mux.Handle("/v2/", registry)
	mux.HandleFunc("/values.yaml", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprintf(w, "color: v%d\n", fileVersion.Load())
	})
	server := remotetest.Serve(t, mux, remotetest.Options{})
	credentials := "--credentials=" + remotetest.Credentials(t, server.Credential())
	w, repository := newCommittedWorkspace(t, remotetest.Files{
		"branch.yaml":   formatRemoteApplication("branch", server.URL+"/platform.git", "path: plain, targetRevision: main"),
		"range.yaml":    formatRemoteApplication("range", server.URL+"/charts", "chart: web, targetRevision: ^1.0.0"),
		"artifact.yaml": formatRemoteApplication("artifact", "oci://"+server.Host+"/bundle", "path: ., targetRevision: latest"),
		"file.yaml":     formatRemoteApplication("file", server.URL+"/charts", "chart: web, targetRevision: 1.1.0, helm: {valueFiles: ['"+server.URL+"/values.yaml']}"),
	})
	expectNoRequests := func() {
		t.Helper()
		if requests := server.Requests(); len(requests) > 0 {
			t.Errorf("unexpected requests: %v", requests)
		}
	}

	stream := w.runPlugin("", "render", credentials).stdout
	if warm := w.runPlugin("", "render", credentials).stdout; warm != stream || strings.Count(stream, `"kind":"Resolution"`) != 4 {
		t.Fatalf("expected equal streams with 4 resolutions:\n%s\n%s", stream, warm)
	}
	offlineStream := w.runPlugin("", "render", credentials, "--offline").stdout
	limitedStream := w.runPlugin("", "render", credentials, "--allow-url", "http://user:hunter2@"+server.Host+"/unused").stdout
	if strings.Contains(limitedStream, "hunter2") {
		t.Errorf("the stream contains a password:\n%s", limitedStream)
	}
	publish()
	server.Requests()
	w.runPlugin(stream, "diff", credentials).expectOutput(t, 0, "No changes")
	w.runPlugin(stream, "diff", credentials, "--allow-url", server.URL+"/unused").expectOutput(t, 2, "")
	expectNoRequests()

	cold := workspace{t, w.directory, t.TempDir()}
	cold.runPlugin(offlineStream, "diff", credentials)
	cold.runPlugin(stream, "diff", credentials, "--offline")
	cold.runPlugin(limitedStream, "diff", credentials, "--allow-url", server.URL)
	cold.runPlugin(w.runPlugin("", "render", "--offline", "--misspelled").stdout, "diff", credentials).expectOutput(t, 2, "unknown flag")
	expectNoRequests()
	// The file URL is the only source whose earlier version cannot be fetched.
	cold.runPlugin(stream, "diff", credentials).expectOutput(t, 2, "has changed since the new side was rendered")

	savedDirectory := t.TempDir()
	fileMap{"old.jsonl": offlineStream}.write(t, savedDirectory)
	w.runPlugin("", "diff", credentials, filepath.Join(savedDirectory, "old.jsonl")).expectOutput(t, 1, "4 modified")

	repository.Write(remotetest.Files{"range.yaml": formatRemoteApplication("range", server.URL+"/charts", "chart: web, targetRevision: 1.1.0")})
	w.runPlugin(w.runPlugin("", "render", credentials).stdout, "diff", credentials).expectOutput(t, 1, "web-1.2.0")
}

func TestEditedManifestsAreComparedAndMissingOnesRejected(t *testing.T) {
	w, _ := newCommittedWorkspace(t, remotetest.Files{"app.yaml": formatApplicationWithSource("web", "path: web"), "web/map.yaml": minimalConfigMap + "data: {v: before}\n"})
	stream := w.runPlugin("", "render", "--offline").stdout
	w.runPlugin(strings.Replace(stream, `"before"`, `"after"`, 1), "diff").expectOutput(t, 1, "after")
	stripped := strings.Replace(stream, `"manifests":`, `"ignored":`, 1)
	for _, plugin := range []string{"diff", "images", "diag"} {
		w.runPlugin(stripped, plugin).expectOutput(t, 2, "the manifests of argocd/web are missing")
	}
	w.runPlugin(strings.Replace(stripped, `{"kind":"Application"`, `{"kind":"Entry"`, 1), "diff").expectOutput(t, 2, "are missing")
}

func TestConsumerReportsSilentStandardInput(t *testing.T) {
	command := newPluginCommand(t, t.TempDir(), "diff", "--offline")
	stdin, err := command.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	stderr, err := command.StderrPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	if line, _ := bufio.NewReader(stderr).ReadString('\n'); !strings.Contains(line, "Waiting for a stream on standard input") {
		t.Errorf("standard error starts with %q", line)
	}
	_ = stdin.Close()
	_ = command.Wait() // The directory contains no Application.
}
