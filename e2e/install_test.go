//go:build install

package e2e

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/kubectl-drydock/drydock/internal/remotetest"
)

const (
	modulePath     = "github.com/kubectl-drydock/drydock"
	releaseVersion = "v1.2.3"
)

// release is the working tree, published on loopback as a Git host would publish it.
type release struct {
	// root contains the Git repositories that url serves, and source is the project's.
	root, url string
	source    *remotetest.Repository
	// archive is the file of this machine's platform.
	archive string
	// variables let a script use Go and the tools. Its PATH has no plugin.
	variables []string
}

func TestInstall(t *testing.T) {
	r := publishRelease(t)
	t.Run("scripts", func(t *testing.T) { testscript.Run(t, r.newScriptParams(t, "testdata/install")) })
	t.Run("action", func(t *testing.T) { testscript.Run(t, r.newActionScriptParams(t)) })
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func runAndSplitOutput(t *testing.T, dir string, command ...string) []string {
	t.Helper()
	var stderr strings.Builder
	program := exec.Command(command[0], command[1:]...)
	program.Dir, program.Stderr = dir, &stderr
	output, err := program.Output()
	if err != nil {
		t.Fatalf("%v: %v\n%s%s", command, err, output, &stderr)
	}
	return strings.Split(strings.TrimSuffix(string(output), "\n"), "\n")
}

func publishRelease(t *testing.T) *release {
	t.Helper()
	r := &release{root: t.TempDir(), variables: listToolVariables(t)}
	r.source = remotetest.NewRepository(t, filepath.Join(r.root, "drydock"))
	for _, name := range runAndSplitOutput(t, "..", "git", "ls-files", "--cached", "--others", "--exclude-standard") {
		// A file may be deleted but not yet staged.
		if info, err := os.Lstat(filepath.Join("..", name)); err == nil && info.Mode().IsRegular() {
			r.source.Write(remotetest.Files{name: string(must(os.ReadFile(filepath.Join("..", name))))})
			if err := os.Chmod(filepath.Join(r.source.Dir, name), info.Mode()); err != nil {
				t.Fatal(err)
			}
		}
	}
	r.source.Commit(nil)

	dist, mux := filepath.Join(r.source.Dir, "dist"), http.NewServeMux()
	for _, prefix := range []string{"/releases/download/" + releaseVersion + "/", "/releases/latest/download/"} {
		mux.Handle(prefix, http.StripPrefix(prefix, http.FileServer(http.Dir(dist))))
	}
	// A mirror whose archive is not the one that its checksums name.
	mux.HandleFunc("/damaged/download/{version}/{file}", func(w http.ResponseWriter, request *http.Request) {
		if request.PathValue("file") == "checksums.txt" {
			http.ServeFile(w, request, filepath.Join(dist, "checksums.txt"))
		}
	})
	mux.Handle("/", remotetest.GitHandler(t, r.root))
	r.url = remotetest.Serve(t, mux, remotetest.Options{}).URL
	r.archive = filepath.Join(dist, fmt.Sprintf("drydock_%s_%s_%s.tar.gz", releaseVersion, runtime.GOOS, runtime.GOARCH))
	runAndSplitOutput(t, r.source.Dir, slices.Concat([]string{"env"}, r.variables, []string{"make", "dist", "VERSION=" + releaseVersion, "RELEASES=" + r.url + "/releases/download"})...)
	return r
}

// listToolVariables returns the caller's Go caches and flags, so that nothing is compiled twice.
func listToolVariables(t *testing.T) []string {
	t.Helper()
	tools := t.TempDir()
	for _, tool := range runAndSplitOutput(t, "..", ".ci/tool", "kubectl", "kubectl-krew", "validate-krew-manifest", "actionlint") {
		if err := os.Symlink(tool, filepath.Join(tools, filepath.Base(tool))); err != nil {
			t.Fatal(err)
		}
	}
	// The first directory is testscript's, whose jq is not the one that users have.
	path := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH"))[1:], func(dir string) bool {
		return len(must(filepath.Glob(filepath.Join(dir, "kubectl-drydock_*")))) > 0
	})
	releaser := runAndSplitOutput(t, "..", ".ci/tool", "goreleaser")[0]
	variables := []string{
		"PATH=" + tools + ":" + strings.Join(path, ":"), "KUBECONFIG=" + os.DevNull, "KREW_NO_UPGRADE_CHECK=1",
		"DRYDOCK_TOOLS=" + filepath.Join(releaser, "../../.."),
	}
	names := []string{"GOCACHE", "GOMODCACHE", "GOFLAGS", "GOTOOLCHAIN", "GOPROXY", "GOSUMDB", "CGO_ENABLED"}
	for i, value := range runAndSplitOutput(t, "..", append([]string{"go", "env"}, names...)...) {
		variables = append(variables, names[i]+"="+value)
	}
	return variables
}

// newScriptParams adds $SERVER, which serves the Git repositories in $HOSTED and the releases, $SOURCE, $ARCHIVE and $VERSION.
func (r *release) newScriptParams(t *testing.T, dir string) testscript.Params {
	t.Helper()
	params := newScriptParams(t, dir)
	setup := params.Setup
	params.Setup = func(env *testscript.Env) error {
		err := setup(env)
		env.Vars = slices.Concat(env.Vars, r.variables, []string{
			"SERVER=" + r.url, "HOSTED=" + r.root, "SOURCE=" + r.source.Dir, "ARCHIVE=" + r.archive, "VERSION=" + releaseVersion,
			"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url." + r.url + "/drydock.insteadOf", "GIT_CONFIG_VALUE_0=https://" + modulePath,
		})
		return err
	}
	params.Cmds["follow"], params.Cmds["blocks"], params.Cmds["proxy"] = runPageCommands, extractCodeBlocks, r.serveModuleProxy
	return params
}

// serveModuleProxy makes the source a module that `go install` can fetch, and sets $MODULE_VERSION.
// Its dependencies come from the module cache.
func (r *release) serveModuleProxy(ts *testscript.TestScript, _ bool, _ []string) {
	// The module cache assumes that the content of a version never changes.
	version := releaseVersion + "-g" + r.source.Git("rev-parse", "--short", "HEAD")
	cache, versions := ts.Getenv("GOMODCACHE"), ts.MkAbs("proxy/"+modulePath+"/@v")
	ts.Check(os.MkdirAll(versions, 0o755))
	for name, content := range map[string]string{
		"list": version, version + ".info": `{"Version":"` + version + `"}`, version + ".mod": ts.ReadFile(r.source.Dir + "/go.mod"),
	} {
		ts.Check(os.WriteFile(filepath.Join(versions, name), []byte(content), 0o644))
	}
	r.source.Git("archive", "--prefix="+modulePath+"@"+version+"/", "-o", filepath.Join(versions, version+".zip"), "HEAD")
	ts.Setenv("GOPROXY", "file://"+ts.MkAbs("proxy")+",file://"+cache+"/cache/download")
	ts.Setenv("GOSUMDB", "off")
	ts.Setenv("MODULE_VERSION", version)
	ts.Defer(func() {
		moduleDirectory := filepath.Join(cache, modulePath+"@"+version)
		_ = exec.Command("chmod", "-R", "u+w", moduleDirectory).Run()
		for _, name := range append(must(filepath.Glob(filepath.Join(cache, "cache/download", modulePath, "@v", version+".*"))), moduleDirectory) {
			_ = os.RemoveAll(name)
		}
	})
}
