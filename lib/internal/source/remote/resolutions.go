package remote

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/kubectl-drydock/drydock/lib/fleet"
)

// pinSet contains the resolutions of another run, which replace this run's own.
type pinSet struct {
	// loaded is closed once the other fields are set.
	loaded chan struct{}
	byKey  map[string]string
	err    error
}

// loadPins calls load, which may be nil, in the background.
func loadPins(load func() ([]fleet.Resolution, error)) *pinSet {
	pins := &pinSet{loaded: make(chan struct{}), byKey: map[string]string{}}
	if load == nil {
		close(pins.loaded)
		return pins
	}
	go func() {
		defer close(pins.loaded)
		var resolutions []fleet.Resolution
		resolutions, pins.err = load()
		for _, resolution := range resolutions {
			pins.byKey[resolution.Key] = resolution.Resolved
		}
	}()
	return pins
}

// waitUntilLoaded blocks until the other run has resolved and fetched its sources.
func (p *pinSet) waitUntilLoaded(ctx context.Context) error {
	select {
	case <-p.loaded:
		return p.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// findID returns the ID that s is pinned to, or "". A pin is untrusted input, so its syntax is validated.
func (p *pinSet) findID(ctx context.Context, s source) (string, error) {
	if err := p.waitUntilLoaded(ctx); err != nil {
		return "", err
	}
	id := p.byKey[s.computePinKey()]
	if id != "" && !s.isValidID(id) {
		return "", fmt.Errorf("the stream resolves it to %q, which is not a valid ID", id)
	}
	return id, nil
}

// isValidID reports whether id has the syntax of a resolution of s.
func (s source) isValidID(id string) bool {
	switch {
	case s.kind == kindGit:
		return plumbing.IsHash(id)
	case s.kind == kindChart && !strings.HasPrefix(s.url, "oci://"):
		return !strings.ContainsAny(id, "*^~<>=!|, ")
	}
	return isDigest(id[strings.IndexByte(id, '@')+1:])
}

// computePinKey returns the value of Resolution.Key. Unlike the cache key, it never depends on a password.
func (s source) computePinKey() string {
	if s.kind == kindDownload {
		_, query, _ := strings.Cut(s.url, "?")
		s.url = s.redactedURL() + "?" + query
	}
	return s.computeCacheKey()[:32]
}

func (f *Fetcher) addResolution(s source, id string) {
	resolution := fleet.Resolution{Type: string(s.kind), Target: s.redactedURL(), Revision: s.revision, Key: s.computePinKey(), Resolved: id}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.resolutions[resolution] = true
}

// ListResolutions returns what each floating source has resolved to so far, sorted.
func (f *Fetcher) ListResolutions() []fleet.Resolution {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.SortedFunc(maps.Keys(f.resolutions), fleet.CompareResolutions)
}
