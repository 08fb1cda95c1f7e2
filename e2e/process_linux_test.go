package e2e

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// processTree is a running plugin, with the renderer and the worker that it starts.
type processTree struct {
	*exec.Cmd
	stdout, stderr strings.Builder
	tempDir        string
	// exitPipe is inherited by every process in the tree, so it reaches EOF when all have exited.
	exitPipe *os.File
}

// startProcessTree starts a plugin on a repository in which one Application renders template.
func startProcessTree(t *testing.T, template string, prepare func(*exec.Cmd), line ...string) *processTree {
	t.Helper()
	chart := fileMap{"bad/Chart.yaml": minimalChart, "bad/templates/a.yaml": template}
	args := slices.Concat(line[1:], []string{"--offline", "--repo-map", originURL + "=."})
	if line[0] == "diff" {
		args = append(args, "--path-orig", writeTwoApplicationRepository(t, t.TempDir(), fileMap{"bad/a.yaml": minimalConfigMap}))
	}
	f := &processTree{Cmd: newPluginCommand(t, writeTwoApplicationRepository(t, t.TempDir(), chart), line[0], args...), tempDir: t.TempDir()}
	exitPipe, pipeWriter, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer pipeWriter.Close()
	f.exitPipe, f.ExtraFiles, f.Env = exitPipe, []*os.File{pipeWriter}, append(f.Env, "TMPDIR="+f.tempDir)
	f.Stdout, f.Stderr, f.SysProcAttr = &f.stdout, &f.stderr, &syscall.SysProcAttr{Setpgid: true}
	if prepare != nil {
		prepare(f.Cmd)
	}
	if err := f.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if t.Failed() {
			_ = syscall.Kill(-f.Process.Pid, syscall.SIGKILL)
		}
	})
	return f
}

// processTimeout limits each wait for a process, so that a bug cannot hang the tests.
const processTimeout = time.Minute

// waitForDescendant returns the PID of the process depth levels below the plugin, once it exists.
func (f *processTree) waitForDescendant(t *testing.T, depth int) int {
	t.Helper()
	pid := f.Process.Pid
	for start := time.Now(); depth > 0; time.Sleep(10 * time.Millisecond) {
		childrenFiles, _ := filepath.Glob("/proc/" + strconv.Itoa(pid) + "/task/*/children")
		for _, childrenFile := range childrenFiles {
			text, _ := os.ReadFile(childrenFile)
			child, err := strconv.Atoi(strings.TrimSpace(string(text)))
			// Go forks once to probe the kernel, and that child has its parent's command line.
			if parentCommand, childCommand := readCommandLine(pid), readCommandLine(child); err == nil && childCommand != "" && childCommand != parentCommand {
				pid, depth = child, depth-1
				break
			}
		}
		if time.Since(start) > processTimeout {
			t.Fatal("no process was started")
		}
	}
	return pid
}

func readCommandLine(pid int) string {
	text, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/cmdline")
	return string(text)
}

// expectExit checks the exit code, and that no process and no temporary file is left.
func (f *processTree) expectExit(t *testing.T, code int, message string) {
	t.Helper()
	_ = f.exitPipe.SetReadDeadline(time.Now().Add(processTimeout))
	if _, err := io.ReadAll(f.exitPipe); err != nil {
		t.Fatalf("a child process is still running: %v", err)
	}
	_ = f.Wait()
	if f.ProcessState.ExitCode() != code || !strings.Contains(f.stderr.String(), message) {
		t.Errorf("%v, stderr %q; expected exit code %d and stderr %q", f.ProcessState, &f.stderr, code, message)
	}
	if leftoverFiles, _ := os.ReadDir(f.tempDir); len(leftoverFiles) > 0 {
		t.Errorf("temporary files remain: %v", leftoverFiles)
	}
}

const (
	nonterminatingTemplate = "{{ range until 100000 }}{{ range until 100000 }}{{ range until 100000 }}{{ end }}{{ end }}{{ end }}"
	largeOutputTemplate    = "{{ range until 3000 }}---\n{apiVersion: v1, kind: Pod, metadata: {name: p{{ . }}}, spec: {a: b, containers: [{name: a, image: 'registry.example.com/team/image-{{ . }}', b: c}]}}\n{{ end }}"
)

// workerDepthByCommand maps a command line to the depth of the worker in its process tree.
var workerDepthByCommand = map[string]int{"render": 1, "diff": 2, "images": 2, "diag test": 2}

func forEachPlugin(t *testing.T, test func(t *testing.T, line []string, workerDepth int)) {
	for line, workerDepth := range workerDepthByCommand {
		t.Run(line, func(t *testing.T) {
			t.Parallel()
			test(t, strings.Fields(line), workerDepth)
		})
	}
}

func (f *processTree) expectIncompleteOutput(t *testing.T) {
	t.Helper()
	out := f.stdout.String()
	if lastLine := out[strings.LastIndex(strings.TrimSpace(out), "\n")+1:]; strings.Contains(lastLine, `"kind":"End"`) && !strings.Contains(lastLine, `"error"`) ||
		strings.Contains(out+f.stderr.String(), "No changes") || strings.Contains(out, " passed") {
		t.Errorf("expected incomplete output, got: %s%s", out, &f.stderr)
	}
}

func TestSIGINTTerminatesChildProcesses(t *testing.T) {
	forEachPlugin(t, func(t *testing.T, line []string, workerDepth int) {
		f := startProcessTree(t, nonterminatingTemplate, nil, line...)
		f.waitForDescendant(t, workerDepth)
		_ = syscall.Kill(-f.Process.Pid, syscall.SIGINT)
		f.expectExit(t, 130, "")
		f.expectIncompleteOutput(t)
	})
}

func TestKilledPluginLeavesNoProcess(t *testing.T) {
	forEachPlugin(t, func(t *testing.T, line []string, workerDepth int) {
		f := startProcessTree(t, nonterminatingTemplate, nil, line...)
		f.waitForDescendant(t, workerDepth)
		_ = f.Process.Kill()
		f.expectExit(t, -1, "")
	})
}

func TestKilledRendererIsAnError(t *testing.T) {
	for _, line := range []string{"diff", "images", "diag test"} {
		f := startProcessTree(t, nonterminatingTemplate, nil, strings.Fields(line)...)
		f.waitForDescendant(t, workerDepthByCommand[line])
		_ = syscall.Kill(f.waitForDescendant(t, 1), syscall.SIGKILL)
		f.expectExit(t, 2, "killed")
		f.expectIncompleteOutput(t)
	}
}

func TestKilledWorkerIsRestarted(t *testing.T) {
	f := startProcessTree(t, nonterminatingTemplate, nil, "render", "--render-timeout=1")
	_ = syscall.Kill(f.waitForDescendant(t, 1), syscall.SIGKILL)
	f.expectExit(t, 2, "did not finish in 1 s")
	if !hasValidApplicationPassed.MatchString(f.stdout.String()) {
		t.Errorf("the other Application did not pass: %s", &f.stdout)
	}
}

func TestOutputWriteErrors(t *testing.T) {
	forEachPlugin(t, func(t *testing.T, line []string, _ int) {
		closedPipe, pipe, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		defer pipe.Close()
		closedPipe.Close()
		f := startProcessTree(t, largeOutputTemplate, func(c *exec.Cmd) { c.Stdout = pipe }, line...)
		if f.expectExit(t, 141, ""); strings.Contains(f.stderr.String(), "error") {
			t.Errorf("expected empty stderr for a closed pipe: %s", &f.stderr)
		}

		fullDevice, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
		if err != nil {
			t.Fatal(err)
		}
		defer fullDevice.Close()
		startProcessTree(t, largeOutputTemplate, func(c *exec.Cmd) { c.Stdout = fullDevice }, line...).expectExit(t, 2, "no space left")
	})
}

func TestUnwritableCacheDoesNotChangeOutput(t *testing.T) {
	expected := startProcessTree(t, largeOutputTemplate, nil, "render")
	expected.expectExit(t, 0, "")
	for name, prepare := range map[string]func(*exec.Cmd){
		"no HOME":   func(c *exec.Cmd) { c.Env = c.Env[1:] },
		"read-only": func(c *exec.Cmd) { c.Env[0] = "DRYDOCK_CACHE_DIR=/proc/self/cache" },
		// A file size limit of zero simulates a full disk.
		"full": func(c *exec.Cmd) {
			c.Path, c.Args = "/bin/sh", append([]string{"sh", "-c", `ulimit -f 0; trap "" XFSZ; exec "$@"`, "sh"}, c.Args...)
		},
	} {
		actual := startProcessTree(t, largeOutputTemplate, prepare, "render")
		if actual.expectExit(t, 0, ""); actual.stdout.String() != expected.stdout.String() || actual.stderr.Len() > 0 {
			t.Errorf("%s: the stream differs, or stderr is not empty: %q", name, &actual.stderr)
		}
		if staged, _ := filepath.Glob(strings.TrimPrefix(actual.Env[0], "DRYDOCK_CACHE_DIR=") + "/*/*/*"); len(staged) > 0 {
			t.Errorf("%s: files remain: %v", name, staged)
		}
	}
}

func TestTruncatedStreamIsAnError(t *testing.T) {
	stream, _ := renderWithRewrittenFile(t, ".drydock.yaml", "json", func(text []byte) []byte { return text })
	dir := t.TempDir()
	fileMap{"whole": stream}.write(t, dir)
	// The reader's unit test truncates at every byte. This test truncates before and after each newline.
	for at := range len(stream) - 2 {
		if stream[at] != '\n' && stream[at+2] != '\n' {
			continue
		}
		fileMap{"cut": stream[:at+1]}.write(t, dir)
		for _, line := range []string{"diff whole cut", "diff cut whole", "images cut", "images diff whole cut", "diag cut", "diag test cut"} {
			arguments := strings.Fields(line)
			command := newPluginCommand(t, dir, arguments[0], arguments[1:]...)
			if stderrText, _ := command.CombinedOutput(); command.ProcessState.ExitCode() != 2 || !strings.Contains(string(stderrText), "the stream is truncated") {
				t.Errorf("%s, at byte %d: %v, stderr %q", line, at+1, command.ProcessState, stderrText)
			}
		}
	}
}
