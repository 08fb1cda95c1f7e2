package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/kubectl-drydock/drydock/internal/reference"
	"github.com/kubectl-drydock/drydock/lib/drydock"
	"github.com/kubectl-drydock/drydock/lib/fleet"
)

// A run fails unless drydock and Argo CD agree on every fleet, so this is a parity test too.
func TestSmallScaleRunPrintsAllTables(t *testing.T) {
	t.Setenv("TMPDIR", os.TempDir()) // The run changes it, and this restores it.
	bin, err := reference.Plugins(t.TempDir(), "render", "diff")
	if err != nil {
		t.Fatal(err)
	}
	b := benchmark{binDir: bin, toolsDir: "../.tools", fleetsDir: t.TempDir(), scale: 0.01, runCount: 1}
	var tables strings.Builder
	if err := b.run(t.Context(), &tables, io.Discard); err != nil {
		t.Fatal(err)
	}
	for _, row := range []string{
		`apps-1000 \| 10 \| 27 `, `apps-10000 \| 100 \| 267 \| not run `, `large-charts \| 12 \| 48 `, `huge-kustomization \| 1 \| 7 `,
		`app-of-apps \| 8 \| 25 `, `jsonnet \| 2 \| 8 `, `many-files \| 1 \| 3 `, `long-history \| 1 \| 3 `, `large-crd \| 1 \| 1 `,
		`first run .* \| 2 `, `second run .* \| 0 `,
	} {
		if !regexp.MustCompile(`(?m)^\| ` + row + `\|`).MatchString(tables.String()) {
			t.Errorf("no row matches %s:\n%s", row, &tables)
		}
	}
}

func TestKeepOverwritesOnlyGeneratedDirectories(t *testing.T) {
	b := benchmark{fleetsDir: t.TempDir(), scale: 0.01}
	write := func(names string) error {
		return errors.Join(b.selectFleets(names), b.run(t.Context(), io.Discard, io.Discard))
	}
	if err := errors.Join(write("jsonnet"), write("jsonnet")); err != nil {
		t.Fatal(err)
	}
	if kept, _ := filepath.Glob(filepath.Join(b.fleetsDir, "*", rootsDirectory, "*")); len(kept) != 2 {
		t.Errorf("want the two Applications of one fleet, actual %v", kept)
	}
	if err := os.Mkdir(filepath.Join(b.fleetsDir, "large-crd"), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := write("large-crd"); !errors.Is(err, os.ErrExist) {
		t.Errorf("over a directory of someone else's, actual %v", err)
	}
}

func TestPluginsDoNotImportBenchmarkPackages(t *testing.T) {
	packages, err := exec.Command("go", "list", "-deps", "../cmd/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	if found := regexp.MustCompile(`(?m)^.*(drydock/internal/(reference|remotetest)|reposerver/repository)$`).FindAll(packages, -1); found != nil {
		t.Errorf("they import %s", found)
	}
}

// applicationCounter is a sink that counts the Applications of a stream, and returns an error for a failed one.
type applicationCounter int

func (c *applicationCounter) Write(record fleet.Record) error {
	if app, ok := record.(*fleet.Application); ok {
		if *c++; app.Status == fleet.Fail {
			return errors.New(app.Error)
		}
	}
	return nil
}

// benchmarkRequest times repeated calls of the Go API with request, after one call that populates the cache.
func benchmarkRequest(b *testing.B, r *repository, request fleet.Request) {
	request.Path, request.CacheDir = filepath.Join(b.TempDir(), "fleet"), b.TempDir()
	if err := r.write(b.Context(), request.Path); err != nil {
		b.Fatal(err)
	}
	var applications applicationCounter
	render := func() {
		applications = 0
		if err := new(drydock.Client).Render(b.Context(), request, &applications); err != nil {
			b.Fatal(err)
		}
	}
	render()
	b.ReportAllocs()
	for b.Loop() {
		render()
	}
	b.ReportMetric(float64(applications), "Applications")
}

func BenchmarkRepeatedRender(b *testing.B) {
	b.Run("uncached", func(b *testing.B) { benchmarkRequest(b, generateSmallApps(240), fleet.Request{NoCache: true}) })
	b.Run("cached", func(b *testing.B) { benchmarkRequest(b, generateSmallApps(240), fleet.Request{}) })
}

func BenchmarkSourceTypes(b *testing.B) {
	for name, r := range map[string]*repository{"charts": generateLargeCharts(1), "kustomization": generateHugeKustomization(0.2), "mixed": generateSmallApps(240)} {
		b.Run(name, func(b *testing.B) { benchmarkRequest(b, r, fleet.Request{NoCache: true}) })
	}
}

// BenchmarkApplicationSet lists a matrix of 250 directories and 4 stages.
func BenchmarkApplicationSet(b *testing.B) {
	r := newRepository()
	r.files["set.yaml"] = expandTemplate("set.yaml", "")
	for i := range 250 {
		name := fmt.Sprint("service-", i)
		r.files["services/"+name+"/service.yaml"] = expandTemplate("service.yaml", name)
	}
	benchmarkRequest(b, r, fleet.Request{List: true})
}
