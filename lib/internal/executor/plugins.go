package executor

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/render"
)

// pluginRunner runs the jobs that cannot run in a worker: executables, and plugins written in Go.
type pluginRunner struct {
	ctx    context.Context
	cancel context.CancelFunc
	slots  chan struct{}

	mu sync.Mutex
	// jobs holds the steps of each job, as they ran.
	jobs [][]fleet.Event
}

func newPluginRunner(ctx context.Context, parallelism int) *pluginRunner {
	ctx, cancel := context.WithCancel(ctx)
	return &pluginRunner{ctx: ctx, cancel: cancel, slots: make(chan struct{}, parallelism)}
}

func (p *pluginRunner) run(j *render.Job) render.Result {
	select {
	case p.slots <- struct{}{}:
		defer func() { <-p.slots }()
	case <-p.ctx.Done():
		return render.NewFailureResult(p.ctx.Err())
	}
	var steps []fleet.Event
	result := render.RunPlugin(p.ctx, j, func(event fleet.Event) { steps = append(steps, event) })
	p.mu.Lock()
	defer p.mu.Unlock()
	p.jobs = append(p.jobs, steps)
	return result
}

// listEvents returns what has run, in an order that does not depend on timing.
func (p *pluginRunner) listEvents() []fleet.Event {
	p.mu.Lock()
	defer p.mu.Unlock()
	slices.SortFunc(p.jobs, func(x, y []fleet.Event) int {
		return slices.CompareFunc(x, y, func(a, b fleet.Event) int {
			return cmp.Or(cmp.Compare(a.Target, b.Target), cmp.Compare(a.Detail, b.Detail), cmp.Compare(a.Revision, b.Revision), cmp.Compare(a.Action, b.Action))
		})
	})
	return slices.Concat(p.jobs...)
}

// close returns once every executable has exited and its temporary directory is deleted.
func (p *pluginRunner) close() {
	p.cancel()
	for range cap(p.slots) {
		p.slots <- struct{}{}
	}
}
