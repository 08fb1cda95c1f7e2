// Package process runs an executable in its own process group, with output limits and cancellation.
package process

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"time"
)

// Command is one run of a program.
type Command struct {
	// Path is the program's file, and Args starts with its name.
	Path string
	Args []string
	Dir  string
	// Env is the whole environment.
	Env   []string
	Stdin []byte
	// The process is killed if it writes more than MaxStdout or MaxStderr bytes.
	MaxStdout, MaxStderr int
}

// pipeCloseTimeout is how long a program's output may stay open after it has exited.
const pipeCloseTimeout = 5 * time.Second

// Run waits until the process exits or ctx is cancelled, in which case it returns the context's cause. It always kills the process
// group before returning.
func (c Command) Run(ctx context.Context) (stdout, stderr []byte, err error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stdoutBuffer := &limitedBuffer{name: "standard output", limit: c.MaxStdout, onExceeded: cancel}
	stderrBuffer := &limitedBuffer{name: "standard error", limit: c.MaxStderr, onExceeded: cancel}
	cmd := &exec.Cmd{
		Path: c.Path, Args: c.Args, Dir: c.Dir,
		Env:   append([]string{}, c.Env...), // Nil would inherit.
		Stdin: bytes.NewReader(c.Stdin), Stdout: stdoutBuffer, Stderr: stderrBuffer, WaitDelay: pipeCloseTimeout,
	}
	if ctx.Err() != nil {
		return nil, nil, context.Cause(ctx)
	}
	killGroup, err := startGroup(cmd)
	if err != nil {
		return nil, nil, err
	}
	exited := make(chan error, 1)
	go func() { exited <- cmd.Wait() }()
	select {
	case err = <-exited:
		killGroup()
	case <-ctx.Done():
		killGroup()
		_ = cmd.Process.Kill() // It may have left its group.
		<-exited               //nolint:errcheck // The context's cause is reported instead.
	}
	switch {
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	case errors.Is(err, exec.ErrWaitDelay):
		err = errors.New("exited, but a child process kept its output open")
	}
	return stdoutBuffer.content, stderrBuffer.content, err
}

// limitedBuffer collects output up to a limit.
type limitedBuffer struct {
	name       string
	limit      int
	onExceeded func(error)
	content    []byte
}

func (c *limitedBuffer) Write(p []byte) (int, error) {
	if len(c.content)+len(p) > c.limit {
		err := fmt.Errorf("wrote more than its limit of %d bytes to %s", c.limit, c.name)
		c.onExceeded(err)
		return 0, err
	}
	c.content = append(c.content, p...)
	return len(p), nil
}
