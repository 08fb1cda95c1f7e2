// Package executor renders each distinct plan of a run once, or reads its result from the render cache.
package executor

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"sync"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/cache"
	"github.com/kubectl-drydock/drydock/lib/internal/executor/worker"
	"github.com/kubectl-drydock/drydock/lib/internal/input"
	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
	"github.com/kubectl-drydock/drydock/lib/internal/memo"
	"github.com/kubectl-drydock/drydock/lib/internal/parallel"
	"github.com/kubectl-drydock/drydock/lib/render"
)

// Options configure an [Executor].
type Options struct {
	// Run executes a job in a worker, or in this process.
	Run func(worker.EncodedJob) ([]byte, error)
	// ReadsLazily is set if a job reads its files as it runs, so that a failure may be an I/O error.
	ReadsLazily bool
	// Store is the render cache, or nil.
	Store *cache.Store
	// Parallelism limits the plugin executables that run concurrently.
	Parallelism int
	// Progress, if not nil, receives the number of finished and of requested renders.
	Progress func(done, total int)
}

// A CacheVerdict says whether the result of a plan may be cached. The greatest verdict of a run applies.
type CacheVerdict int

const (
	// Cacheable means that the Application identifies no secret in the result.
	Cacheable CacheVerdict = iota
	// Unverified means that the result passes inline values to a child that this run did not render.
	Unverified
	// ContainsSecret means that the result contains a value that the stream masks.
	ContainsSecret
)

// Executor is safe for concurrent use.
type Executor struct {
	options  Options
	plugins  *pluginRunner
	progress progress
	spool    spool
	results  memo.Map[string, *execution]

	mu sync.Mutex
	// verdicts contains the strictest verdict on each plan.
	verdicts map[string]planVerdict
}

type planVerdict struct {
	plan    *render.Plan
	verdict CacheVerdict
}

// tombstone replaces the cache entry of a result that contains a secret. It stops
// a later run, which may not select the Application that identifies the secret, from storing it.
var tombstone = []byte("contains a secret")

// execution is one plan's result.
type execution struct {
	load func() render.Result
	// storable is set if the result was rendered in this run, and nothing in it forbids caching.
	storable bool
}

// New returns an Executor, which the caller must close.
func New(ctx context.Context, options Options) *Executor {
	return &Executor{options: options, plugins: newPluginRunner(ctx, options.Parallelism), progress: progress{report: options.Progress}}
}

// Close waits for the plugin executables to exit, and deletes the spool file.
func (e *Executor) Close() {
	e.plugins.close()
	e.spool.close()
}

// ListPluginEvents returns the plugin steps that have run.
func (e *Executor) ListPluginEvents() []fleet.Event { return e.plugins.listEvents() }

// Render returns the result of plan.
func (e *Executor) Render(plan *render.Plan) render.Result {
	return e.executeOnce(plan).load()
}

// RecordVerdict records a verdict on the result of plan. Nothing is cached without one.
// A tombstone is written immediately, since the cache may contain the result already.
func (e *Executor) RecordVerdict(plan *render.Plan, verdict CacheVerdict) {
	if e.options.Store == nil {
		return
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if previous, recorded := e.verdicts[plan.Key]; recorded && previous.verdict >= verdict {
		return
	}
	if e.verdicts == nil {
		e.verdicts = map[string]planVerdict{}
	}
	e.verdicts[plan.Key] = planVerdict{plan, verdict}
	if key := e.getCacheKey(plan); key != "" && verdict == ContainsSecret {
		if entry, _ := e.options.Store.Get(cache.Renders, key); !bytes.Equal(entry, tombstone) {
			e.options.Store.Delete(cache.Renders, key)
			_ = e.options.Store.Put(cache.Renders, key, tombstone) // Without it, this run still stores nothing.
		}
	}
}

// CommitToCache stores the results that neither a recorded verdict nor getVerdict rejects.
// It runs last, because any Application that shares a job, or any descendant, can identify a secret in it.
func (e *Executor) CommitToCache(ctx context.Context, getVerdict func([]manifest.Manifest) CacheVerdict) {
	e.mu.Lock()
	recorded := slices.Collect(maps.Values(e.verdicts))
	e.mu.Unlock()
	parallel.Map(recorded, func(s planVerdict) error {
		x := e.executeOnce(s.plan)
		result := x.load()
		verdict := max(s.verdict, getVerdict(result.Manifests))
		// After a cancellation, a child's flows may be missing.
		if e.RecordVerdict(s.plan, verdict); verdict != Cacheable || !x.storable || result.Uncacheable || ctx.Err() != nil {
			return ctx.Err()
		}
		return e.options.Store.Put(cache.Renders, e.getCacheKey(s.plan), result.Encode()) // A full or read-only disk costs only time.
	})
}

func (e *Executor) executeOnce(plan *render.Plan) *execution {
	x, _ := e.results.Do(plan.Key, func() (*execution, error) {
		e.progress.add(0, 1)
		defer e.progress.add(1, 0)
		x := &execution{}
		x.load = e.spool.store(e.execute(plan, x))
		return x, nil
	})
	return x
}

func (e *Executor) execute(plan *render.Plan, x *execution) (render.Result, []byte) {
	if plan.Plugin != nil {
		return e.plugins.run(plan.Plugin), nil
	}
	key := e.getCacheKey(plan)
	if key != "" {
		if encoded, ok := e.options.Store.Get(cache.Renders, key); bytes.Equal(encoded, tombstone) {
			key = ""
		} else if ok {
			if result, err := render.DecodeResult(encoded); err == nil {
				return result, encoded
			}
		}
	}
	encoded, err := e.options.Run(worker.EncodedJob{Encoded: plan.Encoded, Content: plan.Content})
	if err != nil {
		return render.NewFailureResult(err), nil
	}
	result, err := render.DecodeResult(encoded)
	if err != nil {
		return render.NewFailureResult(err), nil
	}
	x.storable = key != "" && !result.Uncacheable && (result.Error == "" || !e.options.ReadsLazily || isReadable(plan.Content))
	return result, encoded
}

func isReadable(content input.Content) bool {
	for file := range content.All() {
		if _, err := file.Read(); err != nil {
			return false
		}
	}
	return true
}

// getCacheKey is empty for a plan that must not be cached.
func (e *Executor) getCacheKey(plan *render.Plan) string {
	if e.options.Store == nil || plan.Unlisted != "" || GetBuildID() == "" {
		return ""
	}
	sum := sha256.Sum256([]byte(GetBuildID() + plan.Key))
	return hex.EncodeToString(sum[:])
}
