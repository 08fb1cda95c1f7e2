// Package gittest creates test repositories with the git executable.
package gittest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Repo is a directory in which to run git.
type Repo struct {
	t   testing.TB
	Dir string
	// Env is the environment of git, except for PATH.
	Env map[string]string
}

// New returns an empty repository on the branch main, with a home directory of its own.
func New(t testing.TB) *Repo {
	r := NewDirectory(t)
	r.Git("init", "-q", "-b", "main", "--template=")
	return r
}

// NewDirectory returns an empty directory that is not a repository.
func NewDirectory(t testing.TB) *Repo {
	env := map[string]string{"HOME": t.TempDir(), "GIT_CONFIG_NOSYSTEM": "1", "GIT_ALLOW_PROTOCOL": "file"}
	for _, role := range []string{"GIT_AUTHOR", "GIT_COMMITTER"} {
		env[role+"_NAME"], env[role+"_EMAIL"], env[role+"_DATE"] = "Test", "test@example.com", "2026-01-01T00:00:00Z"
	}
	return &Repo{t, t.TempDir(), env}
}

// Clone clones the repository over the file protocol.
func (r *Repo) Clone(flags ...string) *Repo {
	r.t.Helper()
	clone := NewDirectory(r.t)
	clone.Git(append(append([]string{"clone", "-q", "--template="}, flags...), "file://"+r.Dir, ".")...)
	return clone
}

// Getenv reads Env.
func (r *Repo) Getenv(name string) string { return r.Env[name] }

// TryGit runs git with the given input, and returns its output without the last newline.
func (r *Repo) TryGit(input string, args ...string) (string, error) {
	cmd := exec.Command("git", append([]string{"-c", "maintenance.auto=false"}, args...)...)
	cmd.Dir, cmd.Stdin, cmd.Env = r.Dir, strings.NewReader(input), []string{"PATH=" + os.Getenv("PATH")}
	for name, value := range r.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	var stderr strings.Builder
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if err != nil {
		return stderr.String(), err
	}
	return strings.TrimSuffix(string(output), "\n"), nil
}

// Git runs git, which must succeed.
func (r *Repo) Git(args ...string) string {
	r.t.Helper()
	output, err := r.TryGit("", args...)
	if err != nil {
		r.t.Fatalf("git %s: %v\n%s", strings.Join(args, " "), err, output)
	}
	return output
}

// Path returns the host path of a name.
func (r *Repo) Path(name string) string { return filepath.Join(r.Dir, name) }

// Write writes files, given as alternating names and contents.
func (r *Repo) Write(pairs ...string) {
	r.t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		r.RequireNoError(os.MkdirAll(filepath.Dir(r.Path(pairs[i])), 0o755))
		r.RequireNoError(os.WriteFile(r.Path(pairs[i]), []byte(pairs[i+1]), 0o644))
	}
}

// Commit writes the pairs, commits everything and returns the commit's id.
func (r *Repo) Commit(pairs ...string) string {
	r.t.Helper()
	r.Write(pairs...)
	r.Git("add", "-A")
	r.Git("commit", "-q", "--allow-empty", "-m", "Change")
	return r.Git("rev-parse", "HEAD")
}

// RequireNoError fails the test if err is not nil.
func (r *Repo) RequireNoError(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}
