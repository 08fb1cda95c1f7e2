// Package parallel applies a function to the items of a slice concurrently and preserves their order.
package parallel

import (
	"iter"
	"sync"
	"sync/atomic"
)

// maxConcurrency exceeds the usual CPU count, because a call may block on a fetch or a worker process.
const maxConcurrency = 32

// Map returns the result of transform for each item, in order.
func Map[T, R any](items []T, transform func(T) R) []R {
	results := make([]R, len(items))
	var nextIndex atomic.Int64
	var group sync.WaitGroup
	for range min(maxConcurrency, len(items)) {
		group.Go(func() {
			for i := nextIndex.Add(1) - 1; i < int64(len(items)); i = nextIndex.Add(1) - 1 {
				results[i] = transform(items[i])
			}
		})
	}
	group.Wait()
	return results
}

// Stream yields the result of transform for each item in order, and buffers at most
// 2*maxConcurrency results. If the caller stops early, Stream waits for the running calls.
func Stream[T, R any](items []T, transform func(T) R) iter.Seq[R] {
	return func(yield func(R) bool) {
		var resultChannels [2 * maxConcurrency]chan R
		pendingIndexes := make(chan int, len(resultChannels))
		var isStopped atomic.Bool
		var group sync.WaitGroup
		defer group.Wait()
		defer close(pendingIndexes)
		defer isStopped.Store(true)
		for i := range min(len(resultChannels), len(items)) {
			resultChannels[i] = make(chan R, 1)
			pendingIndexes <- i
		}
		for range min(maxConcurrency, len(items)) {
			group.Go(func() {
				for i := range pendingIndexes {
					if !isStopped.Load() {
						resultChannels[i%len(resultChannels)] <- transform(items[i])
					}
				}
			})
		}
		for i := range items {
			if !yield(<-resultChannels[i%len(resultChannels)]) {
				return
			}
			if nextIndex := i + len(resultChannels); nextIndex < len(items) {
				pendingIndexes <- nextIndex
			}
		}
	}
}
