package process

import (
	"errors"
	"os/exec"

	"golang.org/x/sys/windows"
)

// startGroup starts a program and puts it in a job, which its children inherit. End kills that job.
func startGroup(cmd *exec.Cmd) (end func(), err error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	end = func() {
		_ = windows.TerminateJobObject(job, 1) // All its processes may have exited.
		_ = windows.CloseHandle(job)
	}
	if err := cmd.Start(); err != nil {
		end()
		return nil, err
	}
	var assigned error
	err = cmd.Process.WithHandle(func(handle uintptr) { assigned = windows.AssignProcessToJobObject(job, windows.Handle(handle)) })
	// A program that has exited already cannot be assigned, nor killed.
	if err = errors.Join(err, assigned); err != nil && cmd.Process.Kill() == nil {
		_ = cmd.Wait()
		end()
		return nil, err
	}
	return end, nil
}
