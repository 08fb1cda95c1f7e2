package main

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/kubectl-drydock/drydock/internal/reference"
	"github.com/kubectl-drydock/drydock/internal/remotetest"
)

const (
	remoteFleet = "remote-charts"
	latency     = 100 * time.Millisecond
)

// remoteTimings are the measurements of Applications that share pinned charts on a high-latency server.
type remoteTimings struct {
	applications, charts int
	first, second        samples
	// requests has the count of each run, in order: first, second, first, and so on.
	requests []int64
}

func (b *benchmark) measureRemote(ctx context.Context) (*remoteTimings, error) {
	t := &remoteTimings{applications: b.scale.scaleCount(200), charts: b.scale.scaleCount(20)}
	charts := new(remotetest.Charts)
	for i := range t.charts {
		charts.Add(fmt.Sprint("chart-", i), "1.0.0")
	}
	var requests atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		time.Sleep(latency)
		charts.ServeHTTP(w, r)
	}))
	defer server.Close()

	r, dir := newRepository(), filepath.Join(b.fleetsDir, remoteFleet)
	for i := range t.applications {
		r.addRoot(fmt.Sprint("release-", i), fmt.Sprintf("repoURL: %q, chart: chart-%d, targetRevision: 1.0.0", server.URL, i%t.charts))
	}
	if err := r.write(ctx, dir); err != nil {
		return nil, err
	}
	for range b.runCount {
		stream, err := b.timeColdAndWarmRender(ctx, dir, &t.first, &t.second, func() { t.requests = append(t.requests, requests.Swap(0)) })
		if err != nil {
			return nil, err
		}
		if records, err := reference.Records(stream); err != nil {
			return nil, err
		} else if len(records) != t.applications {
			return nil, fmt.Errorf("drydock found %d of %d Applications", len(records), t.applications)
		}
	}
	return t, nil
}
