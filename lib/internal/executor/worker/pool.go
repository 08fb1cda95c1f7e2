package worker

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/kubectl-drydock/drydock/lib/internal/input"
)

// EncodedJob is the result of [input.Encode].
type EncodedJob struct {
	Encoded []byte
	Content input.Content
}

// Pool runs jobs in a worker process, which it starts for the first job. It is safe for concurrent use.
type Pool struct {
	limits Limits
	shared supervisor
	// isolated retries jobs one at a time after a crash. retryMutex guards it.
	isolated   supervisor
	retryMutex sync.Mutex
	inFlight   chan struct{}
}

// maxInFlightJobs returns how many jobs may be sent to a worker without a result. It exceeds parallelism so that the worker can
// reorder them.
func maxInFlightJobs(parallelism int) int { return max(32, 4*parallelism) }

// NewPool returns a Pool whose workers are killed when ctx ends.
func NewPool(ctx context.Context, limits Limits) *Pool {
	serialLimits := limits
	serialLimits.Parallelism = 1
	return &Pool{
		limits:   limits,
		shared:   supervisor{ctx: ctx, limits: limits},
		isolated: supervisor{ctx: ctx, limits: serialLimits},
		inFlight: make(chan struct{}, maxInFlightJobs(limits.Parallelism)),
	}
}

// Start starts the worker before the first job, to overlap its start-up with planning.
func (p *Pool) Start() {
	_, _ = p.shared.ensureProcess() // The first job reports any error.
}

// Kill ends the idle workers without waiting for them. A later job starts a new one.
func (p *Pool) Kill() {
	p.forEachProcess(func(worker *process) { _ = worker.command.Process.Kill() })
}

// Wait returns when the workers have exited. The pool's context must have ended.
func (p *Pool) Wait() {
	p.forEachProcess(func(worker *process) { <-worker.exited })
}

func (p *Pool) forEachProcess(visit func(*process)) {
	for _, s := range []*supervisor{&p.shared, &p.isolated} {
		s.mu.Lock()
		if s.current != nil {
			visit(s.current)
		}
		s.mu.Unlock()
	}
}

// Run returns the job's result. An error can have causes other than the job's inputs, so it must not be cached.
func (p *Pool) Run(job EncodedJob) ([]byte, error) {
	p.inFlight <- struct{}{}
	result, err := p.shared.run(job)
	<-p.inFlight
	if errors.Is(err, errCrashed) {
		p.retryMutex.Lock()
		result, err = p.isolated.run(job)
		p.retryMutex.Unlock()
	}
	if errors.Is(err, errTimeout) {
		return nil, fmt.Errorf("%w in %d s (--render-timeout); look for an endless loop", err, p.limits.TimeoutSeconds)
	}
	return result, err
}

// supervisor owns one worker process, and restarts it after it exits.
type supervisor struct {
	ctx     context.Context
	limits  Limits
	mu      sync.Mutex
	current *process
}

func (s *supervisor) run(job EncodedJob) ([]byte, error) {
	worker, err := s.ensureProcess()
	if err != nil {
		return nil, err
	}
	return worker.run(job)
}

func (s *supervisor) ensureProcess() (*process, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.ctx.Err(); err != nil {
		return nil, err
	}
	if s.current == nil || !s.current.isRunning() {
		worker, err := startProcess(s.limits)
		if err != nil {
			return nil, err
		}
		context.AfterFunc(s.ctx, func() { _ = worker.command.Process.Kill() })
		s.current = worker
	}
	return s.current, nil
}
