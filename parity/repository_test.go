package parity

import (
	"errors"
	"io"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/kubectl-drydock/drydock/internal/remotetest"
)

const (
	repositoryPath = "/fleet.git"
	// servedChart is the directory of the one chart that is also in a chart repository.
	servedChart = "charts/umbrella/charts/part"
)

// writeSources writes the repository's files into dir.
func writeSources(dir, server string) error {
	var files []txtar.File
	for _, archive := range must(filepath.Glob(testdata + "*.txtar")) {
		files = append(files, must(txtar.ParseFile(archive)).Files...)
	}
	for _, file := range files {
		name, target, isLink := strings.Cut(file.Name, " -> ")
		name = filepath.Join(dir, name)
		err := os.MkdirAll(filepath.Dir(name), 0o755)
		if isLink {
			err = errors.Join(err, os.Symlink(target, name))
		} else {
			err = errors.Join(err, os.WriteFile(name, substituteServer(file.Data, server), 0o644))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// substituteServer fills in the server's URL and address.
func substituteServer(text []byte, server string) []byte {
	return []byte(strings.NewReplacer("@server@", server, "@host@", strings.TrimPrefix(server, "http://")).Replace(string(text)))
}

func newRegistry(t *testing.T) http.Handler {
	registry := remotetest.NewRegistry(t)
	for _, version := range []string{"1.0.0", "1.1.0+build.2"} {
		registry.PushChart("team/web", version)
	}
	bundle := remotetest.Archive(remotetest.Files{
		"map.yaml":                   "{apiVersion: v1, kind: ConfigMap, metadata: {name: top}}",
		"overlay/kustomization.yaml": "configMapGenerator: [{name: generated}]",
		"values.yaml":                "color: bundled",
	})
	registry.PushArtifact("team/bundle", "1.0.0", bundle)
	registry.PushArtifact("team/bundle", "layers", bundle, remotetest.Archive(nil))
	return registry
}

// serveSources writes the sources into a directory, and serves them: as a chart
// repository at url, as plain files below /files, and by Git at repositoryPath.
// The server is an OCI registry too.
func serveSources(t *testing.T) (sources, url string) {
	sources, charts, mux := t.TempDir(), t.TempDir(), http.NewServeMux()
	mux.Handle("/", http.FileServer(http.Dir(charts)))
	mux.Handle("/v2/", newRegistry(t))
	mux.Handle("/files/", http.StripPrefix("/files", http.FileServer(http.Dir(sources))))
	mux.Handle(repositoryPath+"/", &cgi.Handler{
		Path: must(exec.LookPath("git")), Args: []string{"http-backend"}, Root: repositoryPath, Stderr: io.Discard,
		Env: []string{"GIT_PROJECT_ROOT=" + filepath.Join(sources, ".git"), "GIT_HTTP_EXPORT_ALL=1"},
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)

	expectNoError(t, writeSources(sources, server.URL))
	archive := must(chartutil.Save(must(loader.LoadDir(filepath.Join(sources, servedChart))), charts))
	index := "apiVersion: v1\nentries:\n  part:\n    - {name: part, version: 0.1.0, urls: [" + filepath.Base(archive) + "]}\n"
	expectNoError(t, os.WriteFile(filepath.Join(charts, "index.yaml"), []byte(index), 0o644))
	return sources, server.URL
}

// commitSources makes dir a clone of url, and returns its commit. The parent commit has tags, and two more files.
func commitSources(t *testing.T, dir, url string) string {
	clone := remotetest.NewRepository(t, dir)
	clone.Git("remote", "add", "origin", url)
	clone.Commit(remotetest.Files{"plain/lists/old.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: old}}", "values/old.yaml": "old: true"})
	clone.Git("tag", "lists/1.2.0")
	clone.Git("tag", "-am", "Release", "v1.0.0")
	clone.Git("rm", "-q", "plain/lists/old.yaml", "values/old.yaml")
	return clone.Commit(nil)
}
