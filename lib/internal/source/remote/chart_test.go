package remote_test

import (
	"archive/tar"
	"bytes"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kubectl-drydock/drydock/internal/remotetest"
)

func TestChartVersions(t *testing.T) {
	var charts remotetest.Charts
	registry := remotetest.NewRegistry(t)
	for _, version := range []string{"1.2.3", "1.10.0", "1.2.4+build.5", "2.0.0-rc.1"} {
		charts.Add("web", version)
		registry.PushChart("team/charts/web", version)
	}
	for name, options := range authModes {
		t.Run(name, func(t *testing.T) {
			httpServer, oci := remotetest.Serve(t, &charts, options), remotetest.Serve(t, registry, options)
			options := runOptions{CacheDir: t.TempDir(), Credentials: remotetest.Credentials(t, httpServer.Credential(), oci.Credential())}
			for _, options.Offline = range []bool{false, true} {
				r := startRun(t, options)
				for version, expected := range map[string]string{
					"1.2.3": "1.2.3", "1.2.4+build.5": "1.2.4+build.5", "~1.2.0": "1.2.4+build.5", "1.x": "1.10.0", "*": "1.10.0", "": "1.10.0", ">=2.0.0-0": "2.0.0-rc.1",
				} {
					assertEqual(t, r.readChartVersion(httpServer.URL+"/stable/", "web", version), expected)
					assertEqual(t, r.readChartVersion(oci.Host+"/team", "charts/web", version), expected)
					assertEqual(t, r.readChartVersion("oci://"+oci.Host+"/team/charts", "web", version), expected)
				}
				assertEqual(t, r.readChartVersion(httpServer.URL+"/stable", "web", "v1.2.3"), "1.2.3")
				assertEqual(t, r.readChartVersion(httpServer.URL+"/stable", "web", "1.2"), "1.2.4+build.5")
			}
			assertEqual(t, strings.Count(fmt.Sprint(listRequestPaths(httpServer)), "index.yaml"), 1)
			if name != "open" {
				r := startRun(t, runOptions{})
				assertErrorContains(t, r.readChartVersion(httpServer.URL, "web", "1.2.3"), httpServer.URL, "--credentials")
				assertErrorContains(t, r.readChartVersion(oci.Host, "team/charts/web", "1.2.3"), oci.Host, "--credentials")
			}
		})
	}
}

func TestPinnedChartsAreNeverFetchedTwice(t *testing.T) {
	var charts remotetest.Charts
	registry := remotetest.NewRegistry(t)
	httpServer, oci := remotetest.Serve(t, &charts, remotetest.Options{}), remotetest.Serve(t, registry, remotetest.Options{})
	options := runOptions{CacheDir: t.TempDir(), Credentials: remotetest.Credentials(t, oci.Credential())}
	charts.Add("web", "1.0.0")
	digest := registry.PushChart("web", "1.0.0")
	for _, requests := range []int{2, 0} {
		r := startRun(t, options)
		assertEqual(t, r.readChartVersion(httpServer.URL, "web", "1.0.0"), "1.0.0")
		for _, version := range []string{"1.0.0", digest, "1.0.0@" + digest} {
			assertEqual(t, r.readChartVersion(oci.Host, "web", version), "1.0.0")
		}
		assertEqual(t, r.readChartVersion(oci.Host, "web@"+digest, ""), "1.0.0")
		assertEqual(t, []int{len(listRequestPaths(httpServer)), len(listRequestPaths(oci))}, []int{requests, requests})
	}
	for _, newest := range []string{"1.1.0", "1.2.0"} {
		charts.Add("web", newest)
		registry.PushChart("web", newest)
		r := startRun(t, options)
		assertEqual(t, []string{r.readChartVersion(httpServer.URL, "web", "^1"), r.readChartVersion(oci.Host, "web", "^1")}, []string{newest, newest})
	}

	entries, err := filepath.Glob(options.CacheDir + "/*/charts/*")
	requireNoError(t, err)
	for _, entry := range entries {
		requireNoError(t, os.Truncate(entry, 200))
	}
	r := startRun(t, options)
	listRequestPaths(httpServer)
	assertEqual(t, []string{r.readChartVersion(httpServer.URL, "web", "1.0.0"), r.readChartVersion(oci.Host, "web", "1.0.0")}, []string{"1.0.0", "1.0.0"})
	assertEqual(t, len(listRequestPaths(httpServer)), 2)
}

// serveIndex returns an index.yaml whose one release, web 1.0.0, is at link.
func serveIndex(link string) http.HandlerFunc {
	return serveText(fmt.Sprintf(`{"entries": {"web": [{"version": "1.0.0", "urls": [%q]}]}}`, link))
}

func TestInvalidChartsFailAndAreNotCached(t *testing.T) {
	var oversizedArchive bytes.Buffer
	requireNoError(t, tar.NewWriter(&oversizedArchive).WriteHeader(&tar.Header{Name: "bomb/big", Size: 1 << 32}))
	var charts remotetest.Charts
	for _, name := range []string{"gone", "swapped", "cut", "private"} {
		charts.Add(name, "1.0.0")
	}
	charts.AddArchive("climbs", "1.0.0", remotetest.Archive(remotetest.Files{"climbs/Chart.yaml": "", "climbs/../../x": ""}))
	charts.AddArchive("bomb", "1.0.0", oversizedArchive.Bytes())
	charts.AddArchive("bare", "1.0.0", remotetest.Archive(remotetest.Files{"README": ""}))
	mux := http.NewServeMux()
	mux.Handle("/", &charts)
	mux.Handle("/login/", serveText("<html>Sign in</html>"))
	mux.Handle("/gone-1.0.0.tgz", http.NotFoundHandler())
	mux.Handle("/swapped-1.0.0.tgz", serveText(string(remotetest.Chart("swapped", "6.6.6"))))
	mux.HandleFunc("/private-1.0.0.tgz", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) })
	mux.HandleFunc("/cut-1.0.0.tgz", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write(remotetest.Chart("cut", "1.0.0")[:50])
		w.(http.Flusher).Flush()
		panic(http.ErrAbortHandler)
	})
	for _, options := range []remotetest.Options{{}, {TLS: true}} {
		server := remotetest.Serve(t, mux, options)
		r := startRun(t, runOptions{Credentials: remotetest.Credentials(t, server.Credential())})
		for name, expected := range map[string]string{
			"gone": "/gone-1.0.0.tgz: the server returned 404 Not Found; check the URL", "private": "401 Unauthorized; give a valid credential",
			"cut": "connection closed", "climbs": "leads outside the archive",
			"bomb": "more than the limit", "bare": "is not a chart", "absent": "has no such chart",
		} {
			assertErrorContains(t, r.readChartVersion(server.URL, name, "1.x"), "chart "+name+" 1.x from "+server.URL, expected)
		}
		assertErrorContains(t, r.readChartVersion(server.URL, "gone", "2.0.0"), "no such version; the highest is 1.0.0")
		assertErrorContains(t, r.readChartVersion(server.URL+"/login", "web", "1.0.0"), "not the index of a chart repository")
		r.assertCacheEmpty()
		// As in Helm, a stale digest in the index is not an error.
		assertEqual(t, r.readChartVersion(server.URL, "swapped", "1.x"), "6.6.6")
	}
}

func TestChartLinks(t *testing.T) {
	registry := remotetest.NewRegistry(t)
	registry.PushChart("charts/web", "1.0.0")
	oci := remotetest.Serve(t, registry, remotetest.Options{})
	mux := http.NewServeMux()
	mux.Handle("/oci/index.yaml", serveIndex("oci://"+oci.Host+"/charts/web:1.0.0"))
	mux.Handle("/local/index.yaml", serveIndex("file://"+remotetest.WriteFile(t, "web.tgz", string(remotetest.Chart("web", "1.0.0")))))
	mux.Handle("/index.yaml", serveIndex("files/web.tgz"))
	mux.HandleFunc("/files/web.tgz", func(w http.ResponseWriter, r *http.Request) {
		assertEqual(t, r.URL.RawQuery, "sig=1")
		w.Header().Set("Content-Encoding", "gzip")
		_, _ = w.Write(remotetest.Chart("web", "1.0.0"))
	})
	server := remotetest.Serve(t, mux, remotetest.Options{})
	options := runOptions{Credentials: remotetest.Credentials(t, oci.Credential())}
	r := startRun(t, options)
	assertEqual(t, r.readChartVersion(server.URL+"?sig=1", "web", "1.0.0"), "1.0.0")
	assertEqual(t, r.readChartVersion(server.URL+"/oci", "web", "1.0.0"), "1.0.0")
	assertErrorContains(t, r.readChartVersion(server.URL+"/local", "web", "1.0.0"), "unsupported protocol scheme")
	options.AllowURLs = []string{server.URL}
	assertErrorContains(t, startRun(t, options).readChartVersion(server.URL+"/oci", "web", "1.0.0"), "under no --allow-url")
}
