package worker

import (
	"slices"
	"sync"

	"github.com/kubectl-drydock/drydock/lib/internal/input"
)

// queue schedules a worker's jobs to balance its cores and avoid duplicate work.
//
// The job with the largest input runs first, so that no long job starts last. A job whose chart is in use by a running job has lower
// priority, because concurrent jobs would each parse the chart or block on the same cache entry.
type queue struct {
	mu      sync.Mutex
	ready   sync.Cond
	pending []queuedJob
	// running counts the running jobs by the digest of their largest bundle.
	running map[string]int
}

type queuedJob struct {
	input.JobSize
	work func()
}

func newQueue() *queue {
	q := &queue{running: map[string]int{}}
	q.ready.L = &q.mu
	return q
}

// add enqueues work without blocking, so the worker detects EOF on its input even if every job hangs.
func (q *queue) add(size input.JobSize, work func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.pending = append(q.pending, queuedJob{size, work})
	q.ready.Signal()
}

// runNext waits for a job, and runs it.
func (q *queue) runNext() {
	q.mu.Lock()
	for len(q.pending) == 0 {
		q.ready.Wait()
	}
	bestIndex := 0
	for i, job := range q.pending {
		if q.precedes(job.JobSize, q.pending[bestIndex].JobSize) {
			bestIndex = i
		}
	}
	job := q.pending[bestIndex]
	q.pending = slices.Delete(q.pending, bestIndex, bestIndex+1)
	q.running[job.Bundle]++
	q.mu.Unlock()

	job.work()

	q.mu.Lock()
	defer q.mu.Unlock()
	q.running[job.Bundle]--
}

func (q *queue) precedes(a, b input.JobSize) bool {
	isBundleInUse := func(size input.JobSize) bool { return size.Bundle != "" && q.running[size.Bundle] > 0 }
	if isBundleInUse(a) != isBundleInUse(b) {
		return isBundleInUse(b)
	}
	return a.Bytes > b.Bytes
}
