// Command bench times drydock's plugins beside Argo CD's own rendering code, on
// fleets that it generates, and prints Markdown tables. `make bench` runs it.
//
// A plugin is timed as a whole command: start-up, discovery, rendering and output.
// Argo CD's code runs in this process, on every core, with real helm and kustomize
// programs. It is given the Applications and a checkout, and has no cache. A diff
// is set against two of its renders, one for each side. A fleet on which the two
// render different objects is an error.
//
// To profile a fleet, write it with -keep FOLDER -runs 0. It is a Git repository
// with a one-file change checked out, whose baseline is --ref-orig main.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/kubectl-drydock/drydock/internal/reference"
)

// benchmark is the configuration of one invocation.
type benchmark struct {
	// binDir contains the plugins, and toolsDir the executables that Argo CD runs.
	binDir, toolsDir string
	// fleetsDir contains the generated repositories, and tempDir all other files.
	fleetsDir, tempDir string
	// selectedFleets names the fleets to time. Empty selects all.
	selectedFleets []string
	scale          scale
	runCount       int
}

func main() {
	var b benchmark
	flag.StringVar(&b.binDir, "bin", "bin", "the `directory` of the plugins")
	flag.StringVar(&b.toolsDir, "tools", ".tools", "the `directory` that \"make tools\" fills")
	flag.StringVar(&b.fleetsDir, "keep", "", "write the fleets into this `directory`, and leave them there")
	flag.Func("fleets", "time only the fleets with these comma-separated `names`: "+strings.Join(listFleetNames(), ", "), b.selectFleets)
	flag.Float64Var((*float64)(&b.scale), "scale", 1, "multiply the size of each fleet by this `factor`")
	flag.IntVar(&b.runCount, "runs", 3, "take each median from this `number` of runs; with 0, the fleets are only written")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := b.run(ctx, os.Stdout, os.Stderr)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func listFleetNames() []string {
	var names []string
	for _, shape := range fleetSpecs {
		names = append(names, shape.name)
	}
	return append(names, remoteFleet)
}

func (b *benchmark) selectFleets(names string) error {
	for name := range strings.SplitSeq(names, ",") {
		if !slices.Contains(listFleetNames(), name) {
			return fmt.Errorf("there is no fleet %q", name)
		}
		b.selectedFleets = append(b.selectedFleets, name)
	}
	return nil
}

func (b *benchmark) run(ctx context.Context, out, progress io.Writer) (err error) {
	switch {
	case b.scale <= 0:
		return errors.New("-scale must be above 0")
	case b.runCount < 0 || b.runCount == 0 && b.fleetsDir == "":
		return errors.New("-runs must be above 0, or 0 with -keep")
	}
	if b.tempDir, err = os.MkdirTemp("", "drydock-bench-"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(b.tempDir)) }()
	b.fleetsDir = cmp.Or(b.fleetsDir, b.tempDir)
	if err := os.MkdirAll(b.fleetsDir, 0o755); err != nil {
		return err
	}
	isSelected := func(name string) bool { return b.selectedFleets == nil || slices.Contains(b.selectedFleets, name) }
	local := slices.DeleteFunc(slices.Clone(fleetSpecs), func(s fleetSpec) bool { return !isSelected(s.name) })
	for _, shape := range local {
		dir := filepath.Join(b.fleetsDir, shape.name)
		_, _ = fmt.Fprintln(progress, "Writing", dir)
		if err := shape.generate(b.scale).write(ctx, dir); err != nil {
			return err
		}
	}
	if b.runCount == 0 {
		return nil
	}
	if err := b.setToolEnvironment(); err != nil {
		return err
	}

	var all []*timings
	for _, shape := range local {
		_, _ = fmt.Fprintln(progress, "Timing", shape.name)
		t, err := b.measureFleet(ctx, shape, filepath.Join(b.fleetsDir, shape.name))
		if err != nil {
			return fmt.Errorf("%s: %w", shape.name, err)
		}
		all = append(all, t)
	}
	var remote *remoteTimings
	if isSelected(remoteFleet) {
		_, _ = fmt.Fprintln(progress, "Timing", remoteFleet)
		if remote, err = b.measureRemote(ctx); err != nil {
			return fmt.Errorf("%s: %w", remoteFleet, err)
		}
	}

	_, _ = fmt.Fprintf(out, "Medians of %d runs on %d cores (%s/%s); Argo CD runs once where it takes over %s.\n", b.runCount, runtime.GOMAXPROCS(0), runtime.GOOS, runtime.GOARCH, singleRunThreshold)
	_, _ = fmt.Fprintln(out, "In brackets is the speed-up over Argo CD's render, or for a diff over two of them.")
	if all != nil {
		writeFleets(out, all)
	}
	if remote != nil {
		writeRemote(out, remote)
	}
	return nil
}

func (b *benchmark) setToolEnvironment() error {
	variables, err := reference.Environment(b.toolsDir, b.tempDir, 4)
	for name, value := range variables {
		err = errors.Join(err, os.Setenv(name, value))
	}
	return err
}
