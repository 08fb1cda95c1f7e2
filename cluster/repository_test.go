//go:build cluster

package cluster

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// repository is a Git repository that the plugins and Argo CD both read. Its directory "bootstrap" is the entry.
type repository struct {
	directory, url string
}

func newRepository(t *testing.T) *repository {
	t.Helper()
	directory := t.TempDir()
	r := &repository{directory: directory, url: "file://" + directory}
	r.runGit(t, "init", "--initial-branch=main")
	r.runGit(t, "remote", "add", "origin", r.url)
	return r
}

func (r *repository) runGit(t *testing.T, arguments ...string) string {
	t.Helper()
	command := exec.Command("git", append([]string{"-c", "user.name=Suite", "-c", "user.email=suite@example.com"}, arguments...)...)
	command.Dir, command.Env = r.directory, []string{"GIT_CONFIG_NOSYSTEM=1", "PATH=" + os.Getenv("PATH")}
	output, err := runCommand(command)
	requireNoError(t, err)
	return string(bytes.TrimSpace(output))
}

// directories maps a directory of a repository to its manifests.
type directories map[string][]object

// commitDirectories replaces the repository's content, and returns the commit ID.
func (r *repository) commitDirectories(t *testing.T, content directories) string {
	t.Helper()
	r.runGit(t, "rm", "-r", "--quiet", "--ignore-unmatch", ".")
	for name, manifests := range content {
		writeFile(t, filepath.Join(r.directory, name, "manifests.yaml"), encodeDocuments(t, manifests), 0o644)
	}
	writeFile(t, filepath.Join(r.directory, "bootstrap", "installation.yaml"), encodeDocuments(t, readFixture[[]object](t, "installation.yaml")), 0o644)
	r.runGit(t, "add", "--all")
	r.runGit(t, "commit", "--message=Replace the manifests")
	return r.runGit(t, "rev-parse", "HEAD")
}

// runPlugin runs a plugin in r for the server's Kubernetes version, and decodes its JSON report.
// The exit code is not checked, since findings and differences set it.
func runPlugin[T any](t *testing.T, r *repository, server *apiServer, name string, arguments ...string) (report T) {
	t.Helper()
	command := exec.Command(findExecutable(t, "DRYDOCK_BIN", "kubectl-drydock_"+name),
		append(arguments, "--offline", "--entry=bootstrap", "--kube-version="+server.version, "--output=json")...)
	command.Dir, command.Env = r.directory, []string{"HOME=" + t.TempDir(), "PATH=" + os.Getenv("DRYDOCK_BIN")}
	output, runError := runCommand(command)
	if err := json.Unmarshal(output, &report); err != nil {
		t.Fatalf("%s printed no report: %v; %v", name, err, runError)
	}
	return report
}

// resourceID identifies a resource as the plugins' reports do.
type resourceID struct{ Group, Kind, Namespace, Name string }

func (r resourceID) String() string { return fmt.Sprintf("%s %s/%s", r.Kind, r.Namespace, r.Name) }

type risk struct {
	Application, Class, Fate, Message string
	Resource                          resourceID
}

type diffReport struct {
	Risks    []risk
	Rejected []struct {
		Message      string
		Applications []string
	}
	Applications []struct {
		Name, Error string
		Resources   []struct {
			resourceID
			Outcome string
		}
	}
}
