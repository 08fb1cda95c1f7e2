package e2e

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// fileMap maps paths to file content. "-> TARGET" makes a symlink, and "bytes: N" a file of that many zeros.
type fileMap map[string]string

func (f fileMap) write(t *testing.T, dir string) {
	t.Helper()
	for name, content := range f {
		name = filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		var err error
		if target, isLink := strings.CutPrefix(content, "-> "); isLink {
			err = os.Symlink(target, name)
		} else if size, isSparse := strings.CutPrefix(content, "bytes: "); isSparse {
			length, _ := strconv.ParseInt(size, 10, 64)
			if err = os.WriteFile(name, nil, 0o644); err == nil {
				err = os.Truncate(name, length)
			}
		} else {
			err = os.WriteFile(name, []byte(content), 0o644)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}

const (
	minimalConfigMap     = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n"
	minimalChart         = "apiVersion: v2\nname: c\nversion: 1.0.0\n"
	inClusterDestination = "project: default, destination: {server: 'https://kubernetes.default.svc', namespace: web}"
)

func formatApplicationWithSource(name, source string) string {
	return fmt.Sprintf("apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: '%s', namespace: argocd}\nspec: {%s, source: {repoURL: '%s', %s}}\n", name, inClusterDestination, originURL, source)
}

func formatApplicationSet(generator, name string) string {
	return fmt.Sprintf("apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata: {name: bad, namespace: argocd}\n"+
		"spec: {goTemplate: true, generators: [%s], template: {metadata: {name: '%s'}, spec: {%s, source: {repoURL: '%s', path: ok}}}}\n", generator, name, inClusterDestination, originURL)
}

// writeTwoApplicationRepository writes dir/repo with a valid Application and one whose source is the directory "bad". changes adds or replaces files.
func writeTwoApplicationRepository(t *testing.T, dir string, changes fileMap) string {
	t.Helper()
	all := fileMap{"apps/ok.yaml": formatApplicationWithSource("ok", "path: ok"), "ok/a.yaml": minimalConfigMap, "apps/bad.yaml": formatApplicationWithSource("bad", "path: bad")}
	maps.Copy(all, changes)
	all.write(t, filepath.Join(dir, "repo"))
	return filepath.Join(dir, "repo")
}

var hasValidApplicationPassed = regexp.MustCompile(`(?m)^\{"kind":"Application".*"name":"ok","status":"PASS"`)

// newPluginCommand returns a plugin's command, with a cache of its own and no environment.
func newPluginCommand(t *testing.T, dir, plugin string, args ...string) *exec.Cmd {
	t.Helper()
	command := exec.Command(filepath.Join(getBinaryDirectory(t), "kubectl-drydock_"+plugin), args...)
	command.Dir, command.Env = dir, []string{"DRYDOCK_CACHE_DIR=" + t.TempDir()}
	return command
}

// runOffline runs a plugin with --offline, and returns its stdout and stderr.
func runOffline(t *testing.T, dir, plugin string, args ...string) (stdout, stderr string) {
	t.Helper()
	return runOnline(t, dir, plugin, append(args, "--offline")...)
}

func runOnline(t *testing.T, dir, plugin string, args ...string) (stdout, stderr string) {
	t.Helper()
	var out, stderrOutput strings.Builder
	command := newPluginCommand(t, dir, plugin, args...)
	command.Stdout, command.Stderr = &out, &stderrOutput
	if err := command.Run(); command.ProcessState == nil {
		t.Fatal(err)
	}
	return out.String(), stderrOutput.String()
}
