package e2e

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	gojq "github.com/itchyny/gojq/cli"
	"github.com/rogpeppe/go-internal/testscript"
)

const originURL = "https://git.example.com/org/fleet.git"

var (
	update      = flag.Bool("update", false, "rewrite the files that cmp compares with")
	pluginNames = []string{"render", "diff", "images", "diag"}
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"jq": func() { os.Exit(gojq.Run()) }})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, newScriptParams(t, "testdata"))
}

// buildPlugins builds the plugins once, and returns their directory.
var buildPlugins = sync.OnceValues(func() (string, error) {
	bin, inputPaths := os.Getenv("DRYDOCK_BIN"), []string{"../testdata"}
	if bin != "" {
		inputPaths = append(inputPaths, bin)
	} else {
		bin, inputPaths = "../bin", append(inputPaths, "../go.mod", "../cmd", "../lib")
		if output, err := exec.Command("make", "-C", "..", "build").CombinedOutput(); err != nil {
			return "", fmt.Errorf("make build: %w\n%s", err, output)
		}
	}
	// go test reuses a result until a file that this process accessed changes.
	for _, root := range inputPaths {
		if err := filepath.Walk(root, func(_ string, _ fs.FileInfo, err error) error { return err }); err != nil {
			return "", err
		}
	}
	return filepath.Abs(bin)
})

func getBinaryDirectory(t *testing.T) string {
	t.Helper()
	bin, err := buildPlugins()
	if err != nil {
		t.Fatal(err)
	}
	return bin
}

// newScriptParams returns the parameters for running the scripts of a directory. A test
// that needs a server wraps their Setup.
func newScriptParams(t *testing.T, dir string) testscript.Params {
	t.Helper()
	bin, aliases := getBinaryDirectory(t), t.TempDir()
	for _, name := range pluginNames {
		if err := os.Symlink(filepath.Join(bin, "kubectl-drydock_"+name), filepath.Join(aliases, "drydock-"+name)); err != nil {
			t.Fatal(err)
		}
	}
	example, err := filepath.Abs("../testdata/example")
	if err != nil {
		t.Fatal(err)
	}
	return testscript.Params{
		Dir:                 dir,
		UpdateScripts:       *update,
		RequireExplicitExec: true,
		RequireUniqueNames:  true,
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"exits": expectExitCode, "commit": commitAll, "replace": replaceInFile, "copy": copyDirectory},
		Setup: func(env *testscript.Env) error {
			// The home is outside $WORK, which is often the repository.
			home := t.TempDir()
			env.Setenv("PATH", strings.Join([]string{bin, aliases, env.Getenv("PATH")}, string(os.PathListSeparator)))
			env.Vars = append(env.Vars, "HOME="+home, "DRYDOCK_CACHE_DIR="+filepath.Join(home, "cache"), "EXAMPLE="+example, "GIT_CONFIG_NOSYSTEM=1")
			for _, role := range []string{"GIT_AUTHOR", "GIT_COMMITTER"} {
				env.Vars = append(env.Vars, role+"_NAME=Test", role+"_EMAIL=test@example.com", role+"_DATE=2026-01-01T00:00:00Z")
			}
			return nil
		},
	}
}

func expectExitCode(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits CODE PROGRAM [ARG...]")
	}
	code, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, expected %s", code, args[0])
	}
}

func commitAll(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) > 1 {
		ts.Fatalf("usage: commit [MESSAGE]")
	}
	git := func(args ...string) { ts.Check(ts.Exec("git", args...)) }
	_, err := os.Stat(ts.MkAbs(".git"))
	first := err != nil
	if first {
		git("init", "-q", "-b", "main", "--template=")
		git("remote", "add", "origin", originURL)
	}
	git("add", "-A")
	git("-c", "maintenance.auto=false", "commit", "-q", "--allow-empty", "-m", append(args, "Change")[0])
	if first {
		git("update-ref", "refs/remotes/origin/main", "HEAD")
		git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/main")
	}
}

func replaceInFile(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 3 {
		ts.Fatalf("usage: replace FILE OLD NEW")
	}
	text := ts.ReadFile(args[0])
	if !strings.Contains(text, args[1]) {
		ts.Fatalf("%s does not contain %q", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.ReplaceAll(text, args[1], args[2])), 0o644))
}

func copyDirectory(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 2 {
		ts.Fatalf("usage: copy DIRECTORY NEW")
	}
	ts.Check(os.CopyFS(ts.MkAbs(args[1]), os.DirFS(ts.MkAbs(args[0]))))
}
