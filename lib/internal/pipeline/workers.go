package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/cache"
	"github.com/kubectl-drydock/drydock/lib/internal/check/health"
	"github.com/kubectl-drydock/drydock/lib/internal/executor/worker"
	"github.com/kubectl-drydock/drydock/lib/internal/input"
	"github.com/kubectl-drydock/drydock/lib/render"
)

// task is the input of a worker: a source to render, or a health script to run.
type task struct {
	render.Job
	Health *health.ScriptRequest `json:",omitzero"`
}

// newTaskRunner returns the function that does the tasks of one worker.
func newTaskRunner(runner *render.Runner) func(*task) []byte {
	return func(t *task) []byte {
		if t.Health != nil {
			return t.Health.Run()
		}
		return runner.Run(&t.Job)
	}
}

func (r *run) runHealth(job *health.ScriptRequest) ([]byte, error) {
	encoded, content, err := input.Encode(&task{Health: job})
	if err != nil {
		return nil, err
	}
	return r.runJob(worker.EncodedJob{Encoded: encoded, Content: content})
}

// The limits of a render, unless the request sets others.
const (
	defaultRenderTimeout = 90   // seconds, as in Argo CD
	defaultMemoryLimit   = 4096 // MiB
)

// startWorkers sets r.runJob, and returns the function that stops the workers. renderCache may be nil.
func (r *run) startWorkers(ctx context.Context, parallelism int, renderCache *cache.Store) (stop func()) {
	if !r.options.Isolate {
		var wait func()
		runner := render.NewRunner()
		r.runJob, wait = worker.NewInProcessRunner(ctx, parallelism, newTaskRunner(runner))
		r.killWorkers = func() {}
		return func() {
			r.cancel()
			wait()
			runner.Close()
		}
	}
	pool := worker.NewPool(ctx, worker.Limits{
		Parallelism:    parallelism,
		TimeoutSeconds: cmp.Or(r.request.RenderTimeout, defaultRenderTimeout),
		MemoryBytes:    int64(cmp.Or(r.request.MemoryLimit, defaultMemoryLimit)) << 20,
	})
	r.runJob, r.killWorkers = pool.Run, pool.Kill
	var starting sync.WaitGroup
	if renderCache == nil || !renderCache.HasEntries(cache.Renders) {
		starting.Go(pool.Start)
	}
	return func() {
		r.cancel()
		starting.Wait()
		pool.Wait()
	}
}

// ServeWorker runs tasks until its parent exits, if this process was started as a worker.
func ServeWorker() (served bool, err error) {
	if !worker.IsWorkerProcess() {
		return false, nil
	}
	return true, worker.Serve(newTaskRunner(render.NewRunner()))
}

// WatchMemory returns when this process exceeds request.MemoryLimit, or 1 GiB if that is more.
func WatchMemory(request fleet.Request) error {
	const minimumMiB = 1024
	err := worker.WatchMemory(int64(max(cmp.Or(request.MemoryLimit, defaultMemoryLimit), minimumMiB)) << 20)
	return fmt.Errorf("reading the repository stopped: %w", err)
}
