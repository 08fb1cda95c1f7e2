//go:build cluster

package cluster

import (
	"bytes"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"
)

// waitTimeout only ends a run that is stuck. No assertion depends on it.
const waitTimeout = 10 * time.Minute

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// findExecutable returns the path of name in the directory that the environment variable names.
func findExecutable(t *testing.T, variable, name string) string {
	t.Helper()
	directory := os.Getenv(variable)
	if directory == "" {
		t.Fatalf("%s is not set: run `make test-cluster`", variable)
	}
	path, err := exec.LookPath(filepath.Join(directory, name))
	requireNoError(t, err)
	return path
}

// runCommand returns the standard output of command. The error includes its standard error.
func runCommand(command *exec.Cmd) ([]byte, error) {
	var stderr bytes.Buffer
	command.Stderr = &stderr
	output, err := command.Output()
	if err != nil {
		return output, fmt.Errorf("%s: %w: %s", filepath.Base(command.Path), err, bytes.TrimSpace(stderr.Bytes()))
	}
	return output, nil
}

func writeFile(t *testing.T, path string, content []byte, mode os.FileMode) {
	t.Helper()
	requireNoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	requireNoError(t, os.WriteFile(path, content, mode))
}

// allocatePorts returns count distinct loopback ports that are free at the time of the call.
func allocatePorts(t *testing.T, count int) []string {
	t.Helper()
	ports := make([]string, count)
	for index := range ports {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		requireNoError(t, err)
		defer listener.Close()
		ports[index] = strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
	}
	return ports
}

// supervisor runs servers in one temporary directory until the test ends.
type supervisor struct {
	directory   string
	environment []string
	// exits receives an error for each server that exits.
	exits chan error
}

func newSupervisor(t *testing.T) *supervisor {
	t.Helper()
	directory := t.TempDir()
	return &supervisor{
		directory: directory,
		environment: []string{
			"HOME=" + directory, "TMPDIR=" + directory, "KUBECONFIG=" + filepath.Join(directory, "kubeconfig"),
			"PATH=" + directory + string(os.PathListSeparator) + os.Getenv("PATH"),
			"GOGC=300", // The servers are short-lived, so memory is cheaper than CPU time.
		},
		exits: make(chan error, 16),
	}
}

// newCommand prepares an executable of DRYDOCK_SERVERS. It inherits only PATH, so it cannot find the user's clusters.
func (s *supervisor) newCommand(t *testing.T, name string, arguments ...string) *exec.Cmd {
	t.Helper()
	command := exec.Command(findExecutable(t, "DRYDOCK_SERVERS", name), arguments...)
	command.Dir, command.Env = s.directory, s.environment
	return command
}

// startServer starts a server that is killed when the test ends or the test process dies.
func (s *supervisor) startServer(t *testing.T, name string, arguments ...string) {
	t.Helper()
	command := s.newCommand(t, name, arguments...)
	var log bytes.Buffer
	command.Stdout, command.Stderr = &log, &log
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	requireNoError(t, command.Start())
	exited := make(chan struct{})
	go func() {
		defer close(exited)
		err := command.Wait()
		s.exits <- fmt.Errorf("%s %s exited: %w\n%s", name, arguments[0], err, log.Bytes()[max(0, log.Len()-4000):])
	}()
	t.Cleanup(func() {
		_ = syscall.Kill(-command.Process.Pid, syscall.SIGKILL) // The server may have exited already.
		<-exited
	})
}

// waitUntil polls check until it returns nil. It fails the test if a server exits or waitTimeout elapses.
func (s *supervisor) waitUntil(t *testing.T, check func() error) {
	t.Helper()
	timeout := time.After(waitTimeout)
	for err := check(); err != nil; err = check() {
		select {
		case exit := <-s.exits:
			t.Fatal(exit)
		case <-timeout:
			t.Fatalf("timeout after %s: %v", waitTimeout, err)
		case <-time.After(time.Second):
		}
	}
}

func (s *supervisor) waitForListener(t *testing.T, address string) {
	t.Helper()
	s.waitUntil(t, func() error {
		connection, err := net.Dial("tcp", address)
		if err != nil {
			return err
		}
		return connection.Close()
	})
}
