package e2e

import (
	"bytes"
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/kubectl-drydock/drydock/internal/remotetest"
)

const sharedChartCount, applicationCount = 20, 200

func publishSharedCharts() *remotetest.Charts {
	charts := new(remotetest.Charts)
	for i := range sharedChartCount {
		charts.Add(fmt.Sprint("chart", i), "1.0.0")
	}
	return charts
}

// writeSharedChartFleet returns a directory of Applications that share the charts at url.
func writeSharedChartFleet(t *testing.T, url string) string {
	var apps strings.Builder
	for i := range applicationCount {
		fmt.Fprintf(&apps, `---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: app%03d, namespace: argocd}
spec:
  project: default
  destination: {name: in-cluster, namespace: web}
  source: {repoURL: %q, chart: chart%d, targetRevision: 1.0.0}
`, i, url, i*sharedChartCount/applicationCount)
	}
	return filepath.Dir(remotetest.WriteFile(t, "apps.yaml", apps.String()))
}

// newRendererCommand prepares a renderer command that inherits no environment variables.
func newRendererCommand(t *testing.T, dir, cache string, flags ...string) *exec.Cmd {
	bin, err := buildPlugins()
	if err != nil {
		t.Fatal(err)
	}
	renderer := exec.Command(filepath.Join(bin, "kubectl-drydock_render"), flags...)
	renderer.Dir, renderer.Env = dir, []string{"DRYDOCK_CACHE_DIR=" + cache, "TMPDIR=" + t.TempDir()}
	return renderer
}

func renderExpectingSuccess(t *testing.T, renderer *exec.Cmd) []byte {
	t.Helper()
	stream, err := renderer.Output()
	if passedCount := bytes.Count(stream, []byte(`"status":"PASS"`)); err != nil || passedCount != applicationCount {
		t.Errorf("%d Applications passed (%v):\n%.2000s", passedCount, err, stream)
	}
	return stream
}

func TestSharedChartsAreFetchedOnce(t *testing.T) {
	// The server blocks until every archive is requested, so the test passes only if fetches are concurrent.
	charts := publishSharedCharts()
	var requestCount atomic.Int32
	all := make(chan struct{})
	server := remotetest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, ".tgz") {
			if requestCount.Add(1) == sharedChartCount {
				close(all)
			}
			select {
			case <-all:
			case <-r.Context().Done():
			}
		}
		charts.ServeHTTP(w, r)
	}), remotetest.Options{Latency: 100 * time.Millisecond})
	dir, cache := writeSharedChartFleet(t, server.URL), t.TempDir()

	cold := renderExpectingSuccess(t, newRendererCommand(t, dir, cache, "--parallelism=1", "--fetch-timeout=10s"))
	requests, distinctPaths := server.Requests(), map[string]bool{}
	for _, request := range requests {
		distinctPaths[request.Path] = true
	}
	if len(requests) != sharedChartCount+1 || len(distinctPaths) != len(requests) {
		t.Errorf("%d requests for %d paths, expected one for the index and each chart", len(requests), len(distinctPaths))
	}
	for _, flags := range [][]string{nil, {"--no-cache"}, {"--offline"}} {
		if warm := renderExpectingSuccess(t, newRendererCommand(t, dir, cache, flags...)); !bytes.Equal(removeRestrictions(warm), cold) {
			t.Errorf("%v: the stream differs from the cold run's", flags)
		}
	}
	if requests := server.Requests(); len(requests) > 0 {
		t.Errorf("pinned, cached charts took %d requests", len(requests))
	}
}

func TestProcessesShareACacheWhileSomeAreKilled(t *testing.T) {
	// Each of these processes is killed when the server's response count reaches its threshold.
	killedRuns := map[int32]chan struct{}{10: make(chan struct{}), 25: make(chan struct{}), 50: make(chan struct{}), 90: make(chan struct{})}
	charts := publishSharedCharts()
	var responseCount atomic.Int32
	server := remotetest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		charts.ServeHTTP(w, r)
		if signal, due := killedRuns[responseCount.Add(1)]; due {
			close(signal)
		}
	}), remotetest.Options{Latency: 100 * time.Millisecond})
	dir, cache := writeSharedChartFleet(t, server.URL), t.TempDir()

	var uninterruptedRuns, killGroup sync.WaitGroup
	done, streams := make(chan struct{}), make([][]byte, 4)
	for _, signal := range killedRuns {
		killedRun := newRendererCommand(t, dir, cache)
		if err := killedRun.Start(); err != nil {
			t.Fatal(err)
		}
		killGroup.Go(func() {
			select {
			case <-signal:
			case <-done:
			}
			_, _ = killedRun.Process.Kill(), killedRun.Wait()
		})
	}
	for i := range streams {
		uninterruptedRun := newRendererCommand(t, dir, cache)
		uninterruptedRuns.Go(func() { streams[i] = renderExpectingSuccess(t, uninterruptedRun) })
	}
	uninterruptedRuns.Wait()
	close(done)
	killGroup.Wait()

	expected := renderExpectingSuccess(t, newRendererCommand(t, dir, t.TempDir()))
	for i, stream := range append(streams, renderExpectingSuccess(t, newRendererCommand(t, dir, cache, "--offline"))) {
		if !bytes.Equal(removeRestrictions(stream), expected) {
			t.Errorf("stream %d differs from that of a run with a cache of its own", i)
		}
	}
}

// removeRestrictions returns stream without the header field that records --offline.
func removeRestrictions(stream []byte) []byte {
	return bytes.Replace(stream, []byte(`,"restrictions":{"offline":true}`), nil, 1)
}
