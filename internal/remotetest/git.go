package remotetest

import (
	"io"
	"net/http"
	"net/http/cgi"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Files maps slash-separated names to content.
type Files = map[string]string

// Repository is a Git repository with a working tree, on the branch main.
type Repository struct {
	Dir string
	t   testing.TB
}

// NewRepository makes an empty repository. Below the root of a server it is served under its relative name.
func NewRepository(t testing.TB, dir string) *Repository {
	t.Helper()
	expectNoError(t, os.MkdirAll(dir, 0o755))
	r := &Repository{dir, t}
	r.Git("init", "-q", "--template=", "-b", "main")
	return r
}

func gitEnvironment() []string {
	return []string{
		"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull,
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.test", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.test",
	}
}

// Git runs git in the repository, and returns its trimmed output.
func (r *Repository) Git(arguments ...string) string {
	r.t.Helper()
	git := exec.Command("git", arguments...)
	var stderr strings.Builder
	git.Dir, git.Env, git.Stderr = r.Dir, gitEnvironment(), &stderr
	output, err := git.Output()
	if err != nil {
		r.t.Fatalf("git %s: %v\n%s", strings.Join(arguments, " "), err, &stderr)
	}
	return strings.TrimSpace(string(output))
}

// Write changes files of the working tree.
func (r *Repository) Write(files Files) {
	r.t.Helper()
	for name, content := range files {
		name = filepath.Join(r.Dir, name)
		expectNoError(r.t, os.MkdirAll(filepath.Dir(name), 0o755))
		expectNoError(r.t, os.WriteFile(name, []byte(content), 0o644))
	}
}

// Commit writes and commits files, with whatever is staged, and returns the commit's id.
func (r *Repository) Commit(files Files) string {
	r.t.Helper()
	r.Write(files)
	r.Git("add", "--ignore-removal", ".")
	r.Git("commit", "-q", "--allow-empty", "-m", "Change")
	return r.Git("rev-parse", "HEAD")
}

// GitHandler serves the repositories below root with git http-backend. As on GitHub and GitLab, ".git" is optional.
func GitHandler(t testing.TB, root string) http.Handler {
	t.Helper()
	git, err := exec.LookPath("git")
	expectNoError(t, err)
	backend := &cgi.Handler{
		Path: git, Args: []string{"http-backend"}, Stderr: io.Discard,
		Env: append(gitEnvironment(), "GIT_PROJECT_ROOT="+root, "GIT_HTTP_EXPORT_ALL=1"),
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.URL.Path = strings.Replace(r.URL.Path, ".git/", "/", 1)
		backend.ServeHTTP(w, r)
	})
}
