package remote

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"sync"

	"github.com/kubectl-drydock/drydock/lib/internal/cache"
)

// loadResolution returns the cached ID that s.revision last resolved to.
func (f *Fetcher) loadResolution(s source) (string, bool) {
	id, found := f.store.Get(cache.Resolutions, s.computeCacheKey())
	return string(id), found
}

// storeResolution caches id as the resolution of s. Call it only after the content is cached, so
// that a failed fetch does not overwrite a resolution that works offline.
func (f *Fetcher) storeResolution(s source, id string) {
	if last, _ := f.loadResolution(s); last != id {
		f.storeEntry(cache.Resolutions, s, []byte(id))
	}
}

// storeEntry writes a cache entry. A write failure is recorded as an event and is not fatal.
func (f *Fetcher) storeEntry(area cache.Area, s source, content []byte) {
	if f.store.PutLabelled(area, s.computeCacheKey(), s.String(), content) != nil {
		f.recordEvent(s, "error", "the cache cannot be written")
	}
}

// openFloating opens a mutable revision and records its resolution. A pin replaces
// the call to resolve; it is untrusted, so it is never cached.
func openFloating[V any](ctx context.Context, f *Fetcher, s source, resolve func() (string, error), open func(id string) (V, error)) (zero V, err error) {
	recordAndOpen := func(id string) (V, error) {
		f.addResolution(s, id)
		return open(id)
	}
	switch id, err := f.pins.findID(ctx, s); {
	case err != nil:
		return zero, err
	case id != "":
		return recordAndOpen(id)
	}
	return openLatest(f, s, resolve, recordAndOpen)
}

// openLatest opens the current resolution of s or, offline, the last one in the cache.
func openLatest[V any](f *Fetcher, s source, resolve func() (string, error), open func(id string) (V, error)) (zero V, err error) {
	if f.offline {
		id, found := f.loadResolution(s)
		if !found {
			return zero, ErrOffline
		}
		return open(id)
	}
	id, err := resolve()
	if err != nil {
		return zero, err
	}
	f.recordEvent(s, "resolve", id)
	value, err := open(id)
	if err == nil {
		f.storeResolution(s, id)
	}
	return value, err
}

// openImmutable opens immutable content from the cache, or else from fetch. Content is cached only
// if open accepts it, and a cached entry that open rejects is fetched again.
func openImmutable[V any](ctx context.Context, f *Fetcher, area cache.Area, s source, fetch func() ([]byte, error), open func([]byte) (V, error)) (zero V, err error) {
	key := s.computeCacheKey()
	lock, _ := f.entryLocks.Do(key, func() (*sync.Mutex, error) { return new(sync.Mutex), nil })
	lock.Lock()
	defer lock.Unlock()
	content, found := f.store.Get(area, key)
	if !found && f.pins.waitUntilLoaded(ctx) == nil {
		// The run that supplies the pins may have cached it meanwhile.
		content, found = f.store.Get(area, key)
	}
	if found {
		if value, err := open(content); err == nil {
			f.recordEvent(s, "hit", "")
			return value, nil
		}
	}
	content, err = fetch()
	if err != nil {
		return zero, err
	}
	value, err := open(content)
	if err != nil {
		return zero, err
	}
	f.recordEvent(s, "fetch", "")
	f.storeEntry(area, s, content)
	return value, nil
}

const digestPrefix = "sha256:"

func computeDigest(content []byte) string {
	sum := sha256.Sum256(content)
	return digestPrefix + hex.EncodeToString(sum[:])
}

func checkDigest(content []byte, expected string) error {
	if actual := computeDigest(content); actual != expected {
		return fmt.Errorf("the content has the digest %s, not %s; it was corrupt or replaced, so try again or tell its publisher", actual, expected)
	}
	return nil
}
