package drydock_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/sirupsen/logrus"
	"go.uber.org/goleak"

	"github.com/kubectl-drydock/drydock/lib/diff"
	"github.com/kubectl-drydock/drydock/lib/drydock"
	"github.com/kubectl-drydock/drydock/lib/fleet"
)

// logs receives what the process logs. It is set up as a program's would be: before the first call.
var logs lockedBuffer

func TestMain(m *testing.M) {
	if served, err := drydock.ServeWorker(); err != nil {
		log.Fatal(err)
	} else if served {
		return
	}
	log.SetOutput(io.MultiWriter(&logs, os.Stderr)) // An example may end in log.Fatal.
	logrus.SetOutput(&logs)
	m.Run()
}

type lockedBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *lockedBuffer) drain() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	defer b.text.Reset()
	return b.text.String()
}

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func copyExample(t *testing.T, from string) string {
	t.Helper()
	dir := t.TempDir()
	requireNoError(t, os.CopyFS(dir, os.DirFS(from)))
	return dir
}

func writeFiles(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		name = filepath.Join(dir, name)
		requireNoError(t, os.MkdirAll(filepath.Dir(name), 0o755))
		requireNoError(t, os.WriteFile(name, []byte(content), 0o644))
	}
}

// newRepository returns a request for a new directory that contains files and an Application for each source.
func newRepository(t *testing.T, sources, files map[string]string) fleet.Request {
	t.Helper()
	dir := t.TempDir()
	writeFiles(t, dir, files)
	for name, source := range sources {
		writeFiles(t, dir, map[string]string{"apps/" + name + ".yaml": fmt.Sprintf(
			"apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: %s}\nspec: {destination: {name: in-cluster}, source: {%s}}", name, source)})
	}
	return fleet.Request{Path: dir, RepoMap: []string{repositoryURL + "=" + dir}, Offline: true, CacheDir: t.TempDir()}
}

const (
	repositoryURL = "https://git.example.com/org/fleet.git"
	configMap     = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: supplied}\n"
	chartYAML     = "{apiVersion: v2, name: chart, version: 1.0.0}"
)

func TestConcurrentClients(t *testing.T) {
	cache := t.TempDir()
	render := func(client *drydock.Client, side, version string, cached bool) string {
		request := example(side)
		request.ArgoCDVersion, request.Checks, request.CacheDir, request.NoCache = version, fleet.AllChecks(), cache, !cached
		var stream strings.Builder
		if err := client.Render(t.Context(), request, fleet.NewWriter(&stream)); err != nil {
			t.Error(err)
		}
		return stream.String()
	}
	var group sync.WaitGroup
	start := make(chan struct{})
	for side, version := range map[string]string{"before": "3.4", "after": "3.6"} {
		client := &drydock.Client{}
		sequential := render(client, side, version, false)
		if n := strings.Count(sequential, `"status":"PASS"`); n != 3 {
			t.Errorf("%d Applications of %s pass, want 3", n, side)
		}
		for i := range 4 {
			group.Go(func() {
				<-start
				if changes := cmp.Diff(sequential, render(client, side, version, i%2 == 0)); changes != "" {
					t.Errorf("%s renders differently beside another call:\n%s", side, changes)
				}
			})
		}
	}
	close(start)
	group.Wait()
}

func TestCancellationAbortsFetch(t *testing.T) {
	request := newRepository(t, map[string]string{"slow": "repoURL: https://git.example.com/org/slow.git, path: elsewhere"}, nil)
	request.PathOrig = request.Path
	for name, call := range map[string]func(context.Context, *drydock.Client) error{
		"Build": func(ctx context.Context, c *drydock.Client) error { _, err := c.Build(ctx, request); return err },
		"Diff": func(ctx context.Context, c *drydock.Client) error {
			_, err := c.Diff(ctx, request, diff.Options{})
			return err
		},
		"DiffImages": func(ctx context.Context, c *drydock.Client) error { _, err := c.DiffImages(ctx, request); return err },
		"Diagnose":   func(ctx context.Context, c *drydock.Client) error { _, err := c.Diagnose(ctx, request); return err },
	} {
		ctx, cancel := context.WithCancel(t.Context())
		err := call(ctx, &drydock.Client{Sources: drydock.Sources{Repository: func(ctx context.Context, _, _ string) (drydock.Content, error) {
			cancel()
			<-ctx.Done()
			return drydock.Content{}, ctx.Err()
		}}})
		if cancel(); !errors.Is(err, context.Canceled) {
			t.Errorf("%s returned %v", name, err)
		}
	}
}

func TestCancellationAbortsRender(t *testing.T) {
	// Only a worker can be killed, so the template that runs in process must terminate.
	for isolate, rounds := range map[bool]int{true: 1e9, false: 1e3} {
		request := newRepository(t, map[string]string{"slow": "repoURL: " + repositoryURL + ", path: chart", "quick": "repoURL: " + repositoryURL + ", path: plain"}, map[string]string{
			"chart/Chart.yaml":       chartYAML,
			"chart/templates/a.yaml": fmt.Sprintf("{{ range %d }}{{ range %[1]d }}{{ end }}{{ end }}", rounds),
			"plain/cm.yaml":          configMap,
		})
		request.Parallelism = 2
		ctx, cancel := context.WithCancel(t.Context())
		client := drydock.Client{Isolate: isolate, Progress: func(done, total int) {
			if done > 0 && total == 2 {
				cancel()
			}
		}}
		built, err := client.Build(ctx, request)
		if cancel(); built != nil || !errors.Is(err, context.Canceled) {
			t.Errorf("with Isolate %t, got %v and %v", isolate, built, err)
		}
	}
}

func TestTruncatedStreamReturnsError(t *testing.T) {
	for reads := range 4 {
		stream := new(drydock.Client).Open(t.Context(), example("after"))
		for range reads {
			_, err := stream.Read()
			requireNoError(t, err)
		}
		stream.Close()
		if record, err := stream.Read(); err == nil || errors.Is(err, io.EOF) {
			t.Errorf("closed after %d records, it gives %v and %v", reads, record, err)
		}
	}
	result, err := new(drydock.Client).Diff(t.Context(), fleet.Request{Path: t.TempDir(), PathOrig: t.TempDir(), NoCache: true}, diff.Options{})
	if err == nil || !strings.Contains(err.Error(), "no Application was found") {
		t.Errorf("a diff of nothing gives %v and %v", result, err)
	}
}

func TestHooksSupplySources(t *testing.T) {
	request := newRepository(t, map[string]string{
		"a-git":      "repoURL: https://git.example.com/org/other.git, targetRevision: v1, path: linked",
		"b-git":      "repoURL: https://git.example.com/org/other.git, targetRevision: v1, path: plain",
		"c-escape":   "repoURL: https://git.example.com/org/other.git, targetRevision: v1, path: escape",
		"d-declined": "repoURL: https://git.example.com/org/declined.git, path: plain",
		"e-refused":  "repoURL: https://git.example.com/org/refused.git, path: plain",
		"f-file":     "repoURL: " + repositoryURL + ", path: chart, helm: {valueFiles: ['https://files.example.com/values.yaml']}",
	}, map[string]string{
		"chart/Chart.yaml":       chartYAML,
		"chart/templates/a.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: '{{ .Values.name }}'}",
	})
	var requested atomic.Int32
	client := drydock.Client{Sources: drydock.Sources{
		Repository: func(_ context.Context, url, revision string) (drydock.Content, error) {
			switch requested.Add(1); {
			case strings.Contains(url, "refused"):
				return drydock.Content{}, errors.New("no access")
			case revision != "v1":
				return drydock.Content{}, drydock.ErrNotSupplied
			}
			return drydock.Content{Files: fstest.MapFS{
				"plain/cm.yaml":  {Data: []byte(configMap)},
				"linked/cm.yaml": {Data: []byte("../plain/cm.yaml"), Mode: fs.ModeSymlink},
				"escape/cm.yaml": {Data: []byte("../../cm.yaml"), Mode: fs.ModeSymlink},
			}}, nil
		},
		File: func(context.Context, string) ([]byte, error) { return []byte("name: downloaded"), nil },
	}}
	built, err := client.Build(t.Context(), request)
	requireNoError(t, err)
	expected := []string{`"name":"supplied"`, `"name":"supplied"`, "outside", "--offline", "refused.git: no access", `"name":"downloaded"`}
	if len(built.Applications) != len(expected) || requested.Load() != 3 {
		t.Fatalf("got %d Applications from %d calls", len(built.Applications), requested.Load())
	}
	for i, app := range built.Applications {
		if got := fmt.Sprint(app.Error, app.Manifests); !strings.Contains(got, expected[i]) {
			t.Errorf("%s has %s, want %s", app.Name, got, expected[i])
		}
	}
}

func TestOnlyLibraryLogsAreFiltered(t *testing.T) {
	request := newRepository(t, map[string]string{"noisy": "repoURL: " + repositoryURL + ", path: chart, helm: {values: 'table: scalar'}"}, map[string]string{
		"chart/Chart.yaml":  chartYAML,
		"chart/values.yaml": "table: {key: value}",
		"set.yaml":          "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata: {name: set}\nspec: {generators: [list: {elements: []}], template: {}}",
	})
	logs.drain()
	var once sync.Once
	client := drydock.Client{Progress: func(int, int) {
		once.Do(func() { log.Print("own line"); logrus.Info("own line") })
	}}
	for _, request.ArgoCDVersion = range []string{"3.4", "3.6"} {
		_, err := client.Diagnose(t.Context(), request)
		requireNoError(t, err)
	}
	if got := logs.drain(); strings.Count(got, "own line") != 2 || strings.Count(got, "\n") != 2 {
		t.Errorf("the logs hold:\n%s", got)
	}
}

func TestNoGoroutineOutlivesRender(t *testing.T) {
	errSink := errors.New("the sink is full")
	for _, isolate := range []bool{false, true} {
		for _, sinkErr := range []error{nil, errSink} {
			request := example("after")
			request.NoCache = true
			ignoreEarlier := goleak.IgnoreCurrent()
			err := (&drydock.Client{Isolate: isolate}).Render(t.Context(), request, failingSink{sinkErr})
			if !errors.Is(err, sinkErr) {
				t.Errorf("Render returned %v, expected %v", err, sinkErr)
			}
			goleak.VerifyNone(t, ignoreEarlier)
		}
	}
}

// failingSink returns err for each Application record.
type failingSink struct{ err error }

func (s failingSink) Write(record fleet.Record) error {
	if _, isApplication := record.(*fleet.Application); isApplication {
		return s.err
	}
	return nil
}
