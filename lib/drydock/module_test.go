package drydock_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
)

// TestAnotherModuleUsesTheAPI also shows that nothing is printed, in process or with a worker.
func TestAnotherModuleUsesTheAPI(t *testing.T) {
	const module = "github.com/kubectl-drydock/drydock"
	checkout, err := filepath.Abs("../..")
	requireNoError(t, err)
	own, err := os.ReadFile("../../go.mod")
	requireNoError(t, err)
	if directive := regexp.MustCompile(`(?m)^(replace|exclude)\b.*`).Find(own); directive != nil {
		t.Errorf("go.mod has %q, which no other module inherits", directive)
	}
	sums, err := os.ReadFile("../../go.sum")
	requireNoError(t, err)
	dir := copyExample(t, "testdata/program")
	writeFiles(t, dir, map[string]string{
		"go.mod": "module example.com/program\n\ngo 1.27.0\n\nrequire " + module + " v0.0.0\n\nreplace " + module + " => " + checkout + "\n",
		"go.sum": string(sums),
	})

	// The go command works out the requirements. With the caller's GOFLAGS and the same versions, the dependencies are in the build cache.
	build := exec.Command("go", "build", "-mod=mod", "-ldflags=-s -w", "-o", "program.exe")
	build.Dir, build.Env = dir, append(os.Environ(), "GOWORK=off")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("go build: %v\n%s", err, output)
	}

	var stderr bytes.Buffer
	program := exec.Command(filepath.Join(dir, "program.exe"), copyExample(t, example("before").Path), copyExample(t, example("after").Path))
	program.Env, program.Stderr = []string{"HOME=" + t.TempDir()}, &stderr
	got, err := program.Output()
	if expected := "2 of 3 change; 3 pass\n"; err != nil || string(got) != expected+expected || stderr.Len() > 0 {
		t.Errorf("got %q, want %q twice; error: %v; standard error:\n%s", got, expected, err, &stderr)
	}
}
