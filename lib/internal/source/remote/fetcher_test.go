package remote_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kubectl-drydock/drydock/internal/remotetest"
	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/cache"
	"github.com/kubectl-drydock/drydock/lib/internal/source/remote"
	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

const secret = "hunter2"

// authModes are the authentication modes that each kind of HTTP server is tested with.
var authModes = map[string]remotetest.Options{
	"open":         {},
	"password":     {Password: secret},
	"TLS":          {TLS: true},
	"TLS password": {TLS: true, Password: secret},
}

// runOptions adds the cache directory to the options of the Fetcher.
type runOptions struct {
	remote.Options
	CacheDir string
}

// testRun is a Fetcher with its cache and test context.
type testRun struct {
	*remote.Fetcher
	t     *testing.T
	store *cache.Store
}

// startRun creates a Fetcher with an empty cache, unless options.CacheDir is set. env contains "NAME=value" pairs.
func startRun(t *testing.T, options runOptions, env ...string) testRun {
	t.Helper()
	if options.CacheDir == "" {
		options.CacheDir = t.TempDir()
	}
	store := cache.Open(options.CacheDir)
	f, err := remote.New(options.Options, store, remote.Hooks{Getenv: func(name string) string {
		for _, pair := range env {
			if value, found := strings.CutPrefix(pair, name+"="); found {
				return value
			}
		}
		return ""
	}})
	requireNoError(t, err)
	t.Cleanup(f.Close)
	return testRun{f, t, store}
}

// readSnapshotFile returns a file of a snapshot, or the text of an error.
func readSnapshotFile(name string, snapshot *tree.Snapshot, err error) string {
	var content []byte
	if err == nil {
		content, err = snapshot.ReadFile(name)
	}
	if err != nil {
		return "error: " + err.Error()
	}
	return string(content)
}

func (r testRun) readFile(url, revision, name string) string {
	snapshot, err := r.Repository(r.t.Context(), url, revision)
	return readSnapshotFile(name, snapshot, err)
}

// readChartVersion returns the version in a chart's Chart.yaml, or the text of an error.
func (r testRun) readChartVersion(url, name, version string) string {
	snapshot, err := r.Chart(r.t.Context(), url, name, version, false)
	text := readSnapshotFile("Chart.yaml", snapshot, err)
	if _, found, ok := strings.Cut(text, "\nversion: "); ok {
		return strings.TrimSpace(found)
	}
	return text
}

func (r testRun) downloadText(url string) string {
	content, err := r.Download(r.t.Context(), url)
	if err != nil {
		return "error: " + err.Error()
	}
	return string(content)
}

func (r testRun) assertCacheEmpty() {
	r.t.Helper()
	if entries, err := r.store.List(); err != nil || len(entries) > 0 {
		r.t.Errorf("the cache holds %v (%v)", entries, err)
	}
}

func requireNoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func assertEqual[T any](t *testing.T, actual, expected T) {
	t.Helper()
	if diff := cmp.Diff(expected, actual); diff != "" {
		t.Errorf("-expected +actual:\n%s", diff)
	}
}

func assertErrorContains(t *testing.T, actual string, parts ...string) {
	t.Helper()
	for _, part := range append(parts, "error: ") {
		if !strings.Contains(actual, part) {
			t.Errorf("expected an error with %q, actual %q", part, actual)
		}
	}
	if strings.Contains(actual, secret) {
		t.Errorf("the secret is in %q", actual)
	}
}

func listRequestPaths(server *remotetest.Server) (all []string) {
	for _, request := range server.Requests() {
		all = append(all, request.Path)
	}
	return all
}

func serveText(content string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(content)) }
}

func TestOfflineCacheMissNamesSource(t *testing.T) {
	server := remotetest.Serve(t, serveText("x"), remotetest.Options{})
	r := startRun(t, runOptions{Offline: true})
	const miss = ": not in the cache, and --offline is set; run once without --offline to fetch it"
	assertEqual(t, r.readFile(server.URL+"/a.git", "", "f"), "error: repository "+server.URL+"/a.git at HEAD"+miss+", or name a checkout with --repo-map")
	assertEqual(t, r.readChartVersion(server.URL, "web", "1.0.0"), "error: chart web 1.0.0 from "+server.URL+miss)
	assertEqual(t, r.readChartVersion(server.Host, "web", "^1"), "error: chart web ^1 from "+server.Host+miss)
	assertEqual(t, r.readFile("oci://"+server.Host+"/a", "v1", "f"), "error: artifact oci://"+server.Host+"/a at v1"+miss)
	assertEqual(t, r.downloadText(server.URL+"/v.yaml?token="+secret), "error: "+server.URL+"/v.yaml"+miss)
	assertErrorContains(t, r.readFile("ssh://git@"+server.Host+"/a", strings.Repeat("a", 40), "f"), miss)
	assertEqual(t, listRequestPaths(server), nil)
}

func TestLocalAndUnknownURLsAreRejected(t *testing.T) {
	repository := remotetest.NewRepository(t, t.TempDir())
	repository.Commit(remotetest.Files{"f": "x"})
	r := startRun(t, runOptions{Offline: true})
	for _, url := range []string{repository.Dir, "file://" + repository.Dir, "../repo", ""} {
		assertErrorContains(t, r.readFile(url, "main", "f"), "--repo-map URL=PATH")
		assertErrorContains(t, r.readChartVersion(url, "web", "1.0.0"), "--repo-map URL=PATH")
		assertErrorContains(t, r.downloadText(url+"/f"), "--repo-map URL=PATH")
	}
	assertErrorContains(t, r.readFile("git://example.test/repo", "main", "f"), "must start with https:// or http:// or ssh://")
	assertErrorContains(t, r.readChartVersion("s3://bucket/charts", "web", "1.0.0"), "must start with")
	assertErrorContains(t, r.downloadText("https://user:"+secret+"/x@example.test/f"), "malformed")
}

func TestEventsDistinguishFetchesFromCacheHits(t *testing.T) {
	var charts remotetest.Charts
	charts.Add("web", "1.0.0")
	server := remotetest.Serve(t, &charts, remotetest.Options{Password: secret})
	options, url := runOptions{CacheDir: t.TempDir()}, "http://ci:"+secret+"@"+server.Host
	r := startRun(t, options)
	assertEqual(t, r.readChartVersion(url, "web", "1.x"), "1.0.0")
	assertEqual(t, r.Events(), []fleet.Event{
		{Type: "chart", Action: "fetch", Target: server.URL, Detail: "index.yaml"},
		{Type: "chart", Action: "fetch", Target: server.URL + "/web", Revision: "1.0.0"},
		{Type: "chart", Action: "resolve", Target: server.URL + "/web", Revision: "1.x", Detail: "1.0.0"},
	})
	options.Offline = true
	r = startRun(t, options)
	assertEqual(t, r.readChartVersion(url, "web", "1.x"), "1.0.0")
	assertErrorContains(t, r.readChartVersion(url, "web", "2.0.0"))
	assertEqual(t, r.Events(), []fleet.Event{
		{Type: "chart", Action: "hit", Target: server.URL + "/web", Revision: "1.0.0"},
		{Type: "chart", Action: "miss", Target: server.URL + "/web", Revision: "2.0.0"},
	})
	entries, err := r.store.List()
	requireNoError(t, err)
	assertEqual(t, []string{entries[0].Label, entries[1].Label}, []string{"chart web 1.0.0 from " + server.URL, "chart web 1.x from " + server.URL})
}

func TestFetchConcurrencyIsLimited(t *testing.T) {
	const limit = 24
	var active, requestCount atomic.Int32
	limitReached := make(chan struct{})
	server := remotetest.Serve(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		if requestCount.Add(1) == limit {
			close(limitReached)
		}
		<-limitReached
	}), remotetest.Options{})
	f, err := remote.New(remote.Options{}, cache.Open(t.TempDir()), remote.Hooks{Fetching: func(target string, starts bool) {
		if !starts {
			active.Add(-1)
		} else if n := active.Add(1); n > limit || !strings.HasPrefix(target, server.URL) {
			t.Errorf("%s is fetch number %d at once", target, n)
		}
	}})
	requireNoError(t, err)
	var all sync.WaitGroup
	for i := range 200 {
		all.Go(func() { assertEqual(t, testRun{Fetcher: f, t: t}.downloadText(fmt.Sprint(server.URL, "/", i%50)), "") })
	}
	all.Wait()
	assertEqual(t, []int32{active.Load(), requestCount.Load()}, []int32{0, 50})
}

func TestFetchSucceedsWithUnwritableCache(t *testing.T) {
	var charts remotetest.Charts
	charts.Add("web", "1.0.0")
	server := remotetest.Serve(t, &charts, remotetest.Options{})
	assertEqual(t, startRun(t, runOptions{CacheDir: remotetest.WriteFile(t, "file", "")}).readChartVersion(server.URL, "web", "*"), "1.0.0")
}
