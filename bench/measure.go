package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/kubectl-drydock/drydock/internal/reference"
)

// samples are the durations of repeated runs of one operation.
type samples []time.Duration

// timeCall runs operation and appends its duration to s.
func (s *samples) timeCall(operation func() error) error {
	start := time.Now()
	err := operation()
	*s = append(*s, time.Since(start))
	return err
}

func (s samples) median() time.Duration {
	sorted := slices.Sorted(slices.Values(s))
	return (sorted[(len(s)-1)/2] + sorted[len(s)/2]) / 2
}

// timings are the measurements of one fleet.
type timings struct {
	name                     string
	applications, objects    int
	argoCD, cold, warm, diff samples
}

// singleRunThreshold is the duration above which Argo CD's render is timed only once, since its relative variance is small.
const singleRunThreshold = 5 * time.Second

// measureFleet times the fleet in dir. Runs of Argo CD and drydock are interleaved, so that background load affects both.
func (b *benchmark) measureFleet(ctx context.Context, shape fleetSpec, dir string) (*timings, error) {
	t := &timings{name: shape.name}
	for run := range b.runCount {
		var argoCDResult argoCDOutput
		if !shape.skipArgoCD && (run == 0 || t.argoCD[0] < singleRunThreshold) {
			err := t.argoCD.timeCall(func() (err error) {
				argoCDResult, err = renderWithArgoCD(ctx, dir)
				return err
			})
			if err != nil {
				return nil, err
			}
		}
		stream, err := b.timeColdAndWarmRender(ctx, dir, &t.cold, &t.warm, func() {})
		if err == nil && run == 0 {
			err = t.countAndVerify(stream, argoCDResult)
		}
		if err == nil {
			err = b.timeDiff(ctx, dir, &t.diff)
		}
		if err != nil {
			return nil, err
		}
	}
	return t, nil
}

// countAndVerify records the Application and object counts of stream, and compares it with argoCDResult unless that is nil.
func (t *timings) countAndVerify(stream []byte, argoCDResult argoCDOutput) error {
	records, err := reference.Records(stream)
	t.applications = len(records)
	for _, record := range records {
		t.objects += len(record.Manifests)
	}
	if err != nil || argoCDResult == nil {
		return err
	}
	return argoCDResult.verifyRecords(records)
}

// timeColdAndWarmRender times a render with an empty cache and a second with the populated cache. It calls afterRender after each.
func (b *benchmark) timeColdAndWarmRender(ctx context.Context, dir string, cold, warm *samples, afterRender func()) ([]byte, error) {
	if err := os.RemoveAll(b.cacheDir()); err != nil {
		return nil, err
	}
	var streams [2][]byte
	for i, durations := range []*samples{cold, warm} {
		var err error
		if streams[i], err = b.timePlugin(ctx, durations, dir, 0, "render"); err != nil {
			return nil, err
		}
		afterRender()
	}
	if !bytes.Equal(streams[0], streams[1]) {
		return nil, errors.New("the warm render differs from the cold one")
	}
	return streams[0], nil
}

// timeDiff times the diff of the change with an empty cache.
func (b *benchmark) timeDiff(ctx context.Context, dir string, durations *samples) error {
	if err := os.RemoveAll(b.cacheDir()); err != nil {
		return err
	}
	report, err := b.timePlugin(ctx, durations, dir, 1, "diff", "--ref-orig", baseBranch)
	if err == nil && !bytes.Contains(report, []byte("1.1.0")) {
		return fmt.Errorf("the diff does not show the change:\n%.2000s", report)
	}
	return err
}

// timePlugin times a plugin process and returns its standard output, which is redirected to a file so that this process uses no CPU
// meanwhile.
func (b *benchmark) timePlugin(ctx context.Context, durations *samples, dir string, exitCode int, plugin string, flags ...string) ([]byte, error) {
	stdout, err := os.Create(filepath.Join(b.tempDir, "stdout"))
	if err != nil {
		return nil, err
	}
	defer stdout.Close()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, filepath.Join(b.binDir, "kubectl-drydock_"+plugin), append(flags, "--kube-version", kubeVersion, "--path", dir, "--cache-dir", b.cacheDir())...)
	cmd.Env, cmd.Stdout, cmd.Stderr = []string{"HOME=" + b.tempDir, "TMPDIR=" + b.tempDir}, stdout, &stderr
	// Collect the garbage of Argo CD's render before the timer starts.
	runtime.GC()
	if err := durations.timeCall(cmd.Run); cmd.ProcessState.ExitCode() != exitCode {
		return nil, errors.Join(fmt.Errorf("%s did not exit with %d\n%s", cmd, exitCode, &stderr), err)
	}
	return os.ReadFile(stdout.Name())
}

func (b *benchmark) cacheDir() string { return filepath.Join(b.tempDir, "cache") }
