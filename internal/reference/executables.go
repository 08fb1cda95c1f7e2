package reference

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/argoproj/argo-cd/v3/common"

	"github.com/sirupsen/logrus"
)

// Environment returns the variables that the process needs before [ArgoCD.Render].
// They make Argo CD run the executables that `make tools` built in the directory
// tools. A missing one is an error, so that another version on PATH is never used.
//
// The executables are linked into scratch, a directory that must be the same in every
// call, since Argo CD's Kustomize code looks for helm once in each process.
func Environment(tools, tempDir string, helmMajor int) (map[string]string, error) {
	tools, err := filepath.Abs(tools)
	if err != nil {
		return nil, err
	}
	for _, name := range []string{fmt.Sprintf("helm%d/helm", helmMajor), "kustomize/kustomize"} {
		program, err := exec.LookPath(filepath.Join(tools, name))
		if err != nil {
			return nil, fmt.Errorf("%w: run `make tools`", err)
		}
		link := filepath.Join(tempDir, filepath.Base(program))
		if err := errors.Join(os.RemoveAll(link), os.Symlink(program, link)); err != nil {
			return nil, err
		}
	}
	logrus.SetLevel(logrus.PanicLevel)
	// The repo-server runs this script to verify each commit. The test commits are unsigned.
	if err := os.WriteFile(filepath.Join(tempDir, "git-verify-wrapper.sh"), []byte("#!/bin/sh\n"), 0o755); err != nil {
		return nil, err
	}
	return map[string]string{
		"PATH": tempDir + string(os.PathListSeparator) + os.Getenv("PATH"),
		// Argo CD does not remove its temporary files.
		"TMPDIR": tempDir,
		// Argo CD creates a new logger for each executable that it runs.
		common.EnvLogLevel: "panic",
		// Argo CD searches this directory for plugin sockets. It contains none.
		common.EnvPluginSockFilePath: tempDir,
	}, nil
}

// Plugins returns a directory that contains the named plugins: $DRYDOCK_BIN if it is
// set, and else dir, into which it builds them.
func Plugins(dir string, names ...string) (string, error) {
	if bin := os.Getenv("DRYDOCK_BIN"); bin != "" {
		return bin, nil
	}
	build := exec.Command("go", "build", "-ldflags=-s -w", "-o", dir)
	for _, name := range names {
		build.Args = append(build.Args, "github.com/kubectl-drydock/drydock/cmd/kubectl-drydock_"+name)
	}
	if output, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("go build: %w\n%s", err, output)
	}
	return dir, nil
}
