package plugin

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/kubectl-drydock/drydock/lib/internal/config"
	"github.com/kubectl-drydock/drydock/lib/internal/render/job"
	"github.com/kubectl-drydock/drydock/lib/internal/render/plugin/process"
)

const (
	defaultStdoutBytes = 100 << 20
	defaultStderrBytes = 10 << 20
	// quotedStderrBytes is the number of trailing bytes of standard error that an error message includes.
	quotedStderrBytes = 2000
)

// PlanExec plans the commands of an entry that [Registry.SelectEntry] returned.
func (r *Registry) PlanExec(name string, entry config.Plugin, src job.Source, knownAPIs []string) (*GenerateJob, error) {
	request, err := buildRequest(src, knownAPIs)
	if err != nil {
		return nil, err
	}
	roots := []string{"."}
	if entry.Copy != nil {
		roots = append([]string{src.Dir}, entry.Copy...)
	}
	files, err := r.listFiles(src.View.Snapshot, roots...)
	if err != nil {
		return nil, err
	}
	j, err := newJob(name, src, request, entry)
	if err != nil {
		return nil, err
	}
	p := execPlugin{entry: entry, dir: src.Dir, files: files, showStderr: entry.ShowStderr || src.Target.RealValues, inRepository: r.InRepository}
	for _, variable := range entry.Allow.HostEnv {
		if value := r.Getenv(variable); value != "" {
			j.HostEnv = append(j.HostEnv, variable+"="+value)
		}
	}
	p.env = slices.Concat(j.HostEnv, request.Env)
	j.FileDigests, j.generate = []string{files.digest}, p.generate
	return j, nil
}

// execPlugin is an exec entry, applied to one source.
type execPlugin struct {
	entry        config.Plugin
	dir          string
	env          []string
	files        *fileSet
	showStderr   bool
	inRepository func(string) bool
}

func (p execPlugin) generate(ctx context.Context, record func(string, error)) (text []byte, err error) {
	root, err := os.MkdirTemp("", "drydock-plugin-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, removeTempDir(root)) }()
	if err := p.files.copyTo(root); err != nil {
		return nil, fmt.Errorf("copying the source: %w", err)
	}
	for i, step := range p.entry.Steps() {
		if i == 1 && p.entry.Init != nil {
			text = nil // The output of init is discarded.
		}
		text, err = p.runStep(ctx, step.Step, filepath.Join(root, filepath.FromSlash(p.dir)), text)
		label := fmt.Sprintf("%s (%s)", step.Name, filepath.Base(step.Command[0]))
		if record(label, err); err != nil {
			return nil, fmt.Errorf("%s: %s", label, strings.ReplaceAll(err.Error(), root+string(filepath.Separator), ""))
		}
	}
	return text, nil
}

func (p execPlugin) runStep(ctx context.Context, step config.Step, dir string, stdin []byte) ([]byte, error) {
	file, err := exec.LookPath(step.Command[0])
	if err != nil {
		return nil, err
	}
	if p.inRepository(file) {
		return nil, errors.New("the executable is inside the repository, which a change could replace: install it elsewhere")
	}
	ctx, cancel := withTimeout(ctx, time.Duration(step.Timeout))
	defer cancel()
	stdout, stderr, err := process.Command{
		Path: file, Args: step.Command, Dir: dir, Env: p.env, Stdin: stdin,
		MaxStdout: int(cmp.Or(p.entry.Limits.StdoutBytes, defaultStdoutBytes)),
		MaxStderr: int(cmp.Or(p.entry.Limits.StderrBytes, defaultStderrBytes)),
	}.Run(ctx)
	switch stderr = bytes.TrimSpace(stderr); {
	case err == nil || len(stderr) == 0:
		return stdout, err
	case p.showStderr:
		return nil, fmt.Errorf("%w: %s", err, bytes.ToValidUTF8(stderr[max(0, len(stderr)-quotedStderrBytes):], nil))
	}
	return nil, fmt.Errorf("%w; its standard error may contain secrets, and is shown only with --show-secrets or the policy's showStderr", err)
}

// removeTempDir deletes root, including read-only directories, since it may contain decrypted secrets.
func removeTempDir(root string) error {
	if os.RemoveAll(root) == nil {
		return nil
	}
	_ = filepath.WalkDir(root, func(name string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700) // The second RemoveAll reports any failure.
		}
		return nil
	})
	return os.RemoveAll(root)
}
