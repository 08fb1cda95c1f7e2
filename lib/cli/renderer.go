package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"github.com/kubectl-drydock/drydock/lib/fleet"
)

const rendererName = "kubectl-drydock_render"

// ConsumerFlag tells the renderer that a consumer plugin started it. The renderer then leaves error reporting to
// the consumer, and exits when the consumer does.
const ConsumerFlag = "for-consumer"

var errRendererMissing = errors.New(rendererName + " is neither beside this plugin nor on PATH: install it, or give a saved stream")

// findRenderer returns the path of the renderer in this executable's directory, or else on PATH.
func findRenderer() (string, error) {
	self, err := os.Executable()
	if err == nil {
		self, err = filepath.EvalSymlinks(self)
	}
	if err == nil {
		if path, err := exec.LookPath(filepath.Join(filepath.Dir(self), rendererName)); err == nil {
			return path, nil
		}
	}
	path, err := exec.LookPath(rendererName)
	if err != nil {
		return "", errRendererMissing
	}
	return path, nil
}

// render starts the renderer with this process's standard input.
func (invocation *Invocation) render(ctx context.Context, name string, request fleet.Request) (*Stream, error) {
	return invocation.startRenderer(ctx, name, request, os.Stdin)
}

// startRenderer starts the renderer and opens its output. name is for errors, and may be empty.
func (invocation *Invocation) startRenderer(ctx context.Context, name string, request fleet.Request, stdin *os.File) (*Stream, error) {
	path, err := findRenderer()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	process := exec.CommandContext(ctx, path, append(formatRendererArgs(request), "--output=json", "--"+ConsumerFlag)...)
	process.Stdin, process.Stderr = stdin, os.Stderr
	// SIGTERM lets the renderer stop its workers; SIGKILL would orphan them.
	process.Cancel = func() error {
		if process.Process.Signal(syscall.SIGTERM) != nil {
			return process.Process.Kill()
		}
		return nil
	}
	process.WaitDelay = 2 * shutdownTimeout
	output, err := process.StdoutPipe()
	if err == nil {
		err = process.Start()
	}
	if err != nil {
		cancel()
		return nil, fmt.Errorf("starting the renderer: %w", err)
	}
	return invocation.open(name, output, sync.OnceValue(func() error {
		cancel()
		output.Close()
		if err := process.Wait(); process.ProcessState == nil {
			return err
		}
		// For these exit codes, the stream contains the cause.
		switch process.ProcessState.ExitCode() {
		case 0, int(ExitIncomplete), getSignalExitCode(syscall.SIGTERM), getSignalExitCode(syscall.SIGPIPE):
			return nil
		}
		return fmt.Errorf("the renderer ended early (%s)", process.ProcessState)
	}))
}

// WithParentLifetime returns a context that is cancelled when the parent process exits.
func WithParentLifetime(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	parent := os.Getppid()
	go func() {
		defer cancel()
		for ctx.Err() == nil && os.Getppid() == parent {
			time.Sleep(200 * time.Millisecond)
		}
	}()
	return ctx, cancel
}
