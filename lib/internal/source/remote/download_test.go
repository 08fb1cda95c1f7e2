package remote_test

import (
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/kubectl-drydock/drydock/internal/remotetest"
)

func TestDownloadIsFetchedOncePerOnlineRun(t *testing.T) {
	var count atomic.Int32
	server := remotetest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, count.Add(1)) }), remotetest.Options{})
	options := runOptions{CacheDir: t.TempDir()}
	r := startRun(t, options)
	assertEqual(t, []string{r.downloadText(server.URL), r.downloadText(server.URL), r.downloadText(server.URL + "?other")}, []string{"1", "1", "2"})
	assertEqual(t, startRun(t, options).downloadText(server.URL), "3")
	server.Close()
	assertErrorContains(t, startRun(t, options).downloadText(server.URL), "connection refused")
	options.Offline = true
	assertEqual(t, startRun(t, options).downloadText(server.URL), "3")
}

func TestRetries(t *testing.T) {
	for _, c := range []struct {
		status, failures     int
		retryAfter, expected string
		requests             int
	}{
		{429, 2, "0", "content", 3},
		{502, 1, "", "content", 2},
		{0, 1, "", "content", 2},
		{500, 9, "0", "the server returned 500 Internal Server Error; try again later", 4},
		{503, 1, "3600", "the server returned 503 Service Unavailable; try again later", 1},
		{502, 1, "Fri, 01 Jan 2100 00:00:00 GMT", "the server returned 502 Bad Gateway; try again later", 1},
		{410, 1, "0", "the server returned 410 Gone; check the URL", 1},
	} {
		var count atomic.Int32
		server := remotetest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if int(count.Add(1)) > c.failures {
				serveText("content")(w, r)
				return
			}
			if c.status == 0 {
				panic(http.ErrAbortHandler)
			}
			w.Header().Set("Retry-After", c.retryAfter)
			w.WriteHeader(c.status)
		}), remotetest.Options{})
		if c.expected != "content" {
			c.expected = "error: " + server.URL + ": " + c.expected
		}
		assertEqual(t, startRun(t, runOptions{}).downloadText(server.URL), c.expected)
		assertEqual(t, len(listRequestPaths(server)), c.requests)
	}
}

func TestUnboundedResponsesHitLimits(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	mux := http.NewServeMux()
	mux.Handle("/loop", http.RedirectHandler("/loop", http.StatusFound))
	mux.HandleFunc("/silent", func(w http.ResponseWriter, r *http.Request) {
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	})
	mux.HandleFunc("/interrupted", func(_ http.ResponseWriter, r *http.Request) {
		cancel()
		<-r.Context().Done()
	})
	mux.HandleFunc("/endless", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		zipped := gzip.NewWriter(w)
		for err := error(nil); err == nil; err = zipped.Flush() {
			_, _ = zipped.Write(make([]byte, 1<<16))
		}
	})
	server := remotetest.Serve(t, mux, remotetest.Options{})
	r := startRun(t, runOptions{MaxFetchBytes: 1 << 20})
	assertErrorContains(t, r.downloadText(server.URL+"/loop"), "exceeded the redirect limit")
	assertErrorContains(t, r.downloadText(server.URL+"/endless"), "larger than the limit of 1048576 bytes")
	if _, err := r.Download(ctx, server.URL+"/interrupted"); !errors.Is(err, context.Canceled) {
		t.Errorf("actual %v", err)
	}
	r.assertCacheEmpty()
	assertErrorContains(t, startRun(t, runOptions{FetchTimeout: 50 * time.Millisecond}).downloadText(server.URL+"/silent"), "--fetch-timeout")
}
