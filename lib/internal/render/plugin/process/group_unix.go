//go:build unix

package process

import (
	"os/exec"
	"syscall"
)

// startGroup starts a program as the leader of a new session, and so of a
// process group that has no terminal to prompt on. End kills that group.
func startGroup(cmd *exec.Cmd) (end func(), err error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }, nil // All its processes may have exited.
}
