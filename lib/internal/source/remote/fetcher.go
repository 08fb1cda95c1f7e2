// Package remote fetches Git repositories, charts, OCI artifacts and files.
//
// A revision is first resolved to an ID (a commit or a digest), and then the content of that ID is
// loaded. Both steps are cached. An immutable revision is resolved once, and a floating one once
// per online run, so both sides of a diff get the same content.
package remote

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	orasremote "oras.land/oras-go/v2/registry/remote"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/cache"
	"github.com/kubectl-drydock/drydock/lib/internal/git/gitpack"
	"github.com/kubectl-drydock/drydock/lib/internal/memo"
	"github.com/kubectl-drydock/drydock/lib/internal/source/remote/access"
	"github.com/kubectl-drydock/drydock/lib/internal/source/remote/chartindex"
	"github.com/kubectl-drydock/drydock/lib/internal/source/remote/transport"
	"github.com/kubectl-drydock/drydock/lib/internal/tree"
)

// maxFetches limits the number of concurrent fetches.
const maxFetches = 24

// Options configures a Fetcher. Each field has the meaning of the request field of the same name.
type Options struct {
	Offline                            bool
	AllowURLs, StreamAllowURLs, Tokens []string
	Credentials, RegistryConfig        string
	FetchTimeout                       time.Duration
	MaxFetchBytes, MaxArchiveBytes     int64
	LoadResolutions                    func() ([]fleet.Resolution, error)
}

// Hooks contains the optional callbacks of a Fetcher.
type Hooks struct {
	// Getenv reads credentials, proxy settings and HOME.
	Getenv func(string) string
	// Fetching is called, from any goroutine, before and after each use of the network.
	Fetching func(target string, active bool)
}

// Fetcher fetches the remote sources of one run. It is safe for concurrent use. Errors
// are memoized too, so every call should use the run's context.
type Fetcher struct {
	store         *cache.Store
	policy        *access.Policy
	client        *transport.Client
	offline       bool
	archiveLimits tree.Limits
	onFetch       func(target string, active bool)
	semaphore     chan struct{}
	pins          *pinSet

	// requestedSnapshots is keyed by the requested revision, and snapshots by the resolved ID.
	requestedSnapshots, snapshots memo.Map[source, *tree.Snapshot]
	downloads                     memo.Map[string, []byte]
	servers                       memo.Map[string, *gitpack.Server]
	histories                     memo.Map[string, *gitpack.Pack]
	indexes                       memo.Map[source, *chartindex.Index]
	registries                    memo.Map[access.Location, *orasremote.Repository]
	tags                          memo.Map[access.Location, []string]
	manifests                     memo.Map[manifestKey, []byte]
	// entryLocks serializes the writers of each cache entry.
	entryLocks memo.Map[string, *sync.Mutex]

	mu          sync.Mutex
	events      map[fleet.Event]bool
	resolutions map[fleet.Resolution]bool
}

// New validates the credentials and limits in options. It opens no connection.
func New(options Options, store *cache.Store, hooks Hooks) (*Fetcher, error) {
	if hooks.Getenv == nil {
		hooks.Getenv = func(string) string { return "" }
	}
	if hooks.Fetching == nil {
		hooks.Fetching = func(string, bool) {}
	}
	policy, err := access.Load(access.Options{
		AllowURLs: options.AllowURLs, StreamAllowURLs: options.StreamAllowURLs, Tokens: options.Tokens, Credentials: options.Credentials,
	}, hooks.Getenv)
	if err != nil {
		return nil, err
	}
	client, err := transport.New(transport.Options{
		FetchTimeout: options.FetchTimeout, MaxFetchBytes: options.MaxFetchBytes, RegistryConfig: options.RegistryConfig,
	}, policy, hooks.Getenv)
	if err != nil {
		return nil, err
	}
	return &Fetcher{
		store: store, policy: policy, client: client, offline: options.Offline, onFetch: hooks.Fetching,
		semaphore: make(chan struct{}, maxFetches), events: map[fleet.Event]bool{}, archiveLimits: tree.Limits{Bytes: options.MaxArchiveBytes},
		pins: loadPins(options.LoadResolutions), resolutions: map[fleet.Resolution]bool{},
	}, nil
}

// Close closes idle connections.
func (f *Fetcher) Close() { f.client.Close() }

// Events returns the fetch and cache events, sorted and without credentials.
func (f *Fetcher) Events() []fleet.Event {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.SortedFunc(maps.Keys(f.events), func(a, b fleet.Event) int {
		return cmp.Or(strings.Compare(a.Target, b.Target), strings.Compare(a.Revision, b.Revision),
			strings.Compare(a.Type, b.Type), strings.Compare(a.Action, b.Action), strings.Compare(a.Detail, b.Detail))
	})
}

func (f *Fetcher) recordEvent(s source, action, detail string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.events[fleet.Event{Type: string(s.kind), Action: action, Target: s.redactedURL(), Revision: s.revision, Detail: detail}] = true
}

// ErrOffline reports that a source is not in the cache, in a run that may not fetch it.
var ErrOffline = errors.New("not in the cache, and --offline is set; run once without --offline to fetch it")

// runOnline runs operation under the concurrency limit and the fetch deadline, or returns
// [ErrOffline]. All network access goes through it. Calls must not nest.
func runOnline[V any](ctx context.Context, f *Fetcher, s source, operation func(context.Context) (V, error)) (zero V, _ error) {
	if f.offline {
		return zero, ErrOffline
	}
	if err := f.pins.waitUntilLoaded(ctx); err != nil {
		return zero, err
	}
	select {
	case f.semaphore <- struct{}{}:
		defer func() { <-f.semaphore }()
	case <-ctx.Done():
		return zero, ctx.Err()
	}
	f.onFetch(s.redactedURL(), true)
	defer f.onFetch(s.redactedURL(), false)
	ctx, cancel := f.client.WithFetchTimeout(ctx)
	defer cancel()
	return operation(ctx)
}

// openOnce memoizes open for s, and prefixes its error with s.
func (f *Fetcher) openOnce(s source, open func() (*tree.Snapshot, error)) (*tree.Snapshot, error) {
	return f.requestedSnapshots.Do(s, func() (*tree.Snapshot, error) {
		snapshot, err := open()
		return snapshot, f.reportFailure(s, err)
	})
}
