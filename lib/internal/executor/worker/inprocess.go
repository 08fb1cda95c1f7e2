package worker

import (
	"context"
	"time"

	"github.com/kubectl-drydock/drydock/lib/internal/input"
)

// gracePeriod is how long a cancelled job may take to end. One that takes longer is abandoned as endless.
const gracePeriod = time.Second

// NewInProcessRunner returns a replacement for [Pool.Run] that runs jobs on goroutines, and that returns as soon as ctx is cancelled.
// After that, wait waits for the jobs that have started.
func NewInProcessRunner[J any](ctx context.Context, parallelism int, run func(*J) []byte) (runJob func(EncodedJob) ([]byte, error), wait func()) {
	semaphore := make(chan struct{}, parallelism)
	wait = func() {
		deadline := time.After(gracePeriod)
		for range parallelism {
			select {
			case semaphore <- struct{}{}:
			case <-deadline:
				return
			}
		}
	}
	return func(encoded EncodedJob) ([]byte, error) {
		job := new(J)
		if err := input.Decode(encoded.Encoded, encoded.Content, job); err != nil {
			return nil, err
		}
		select {
		case semaphore <- struct{}{}:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		done := make(chan []byte, 1)
		go func() {
			done <- run(job)
			<-semaphore
		}()
		select {
		case result := <-done:
			return result, ctx.Err()
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}, wait
}
