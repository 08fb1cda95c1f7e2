package worker

import (
	"fmt"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// WatchMemory sets the runtime's soft memory limit, blocks until the heap exceeds limit bytes, and then returns an error.
func WatchMemory(limit int64) error {
	debug.SetMemoryLimit(limit * 3 / 4)
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	for metrics.Read(heap); int64(heap[0].Value.Uint64()) <= limit; metrics.Read(heap) {
		time.Sleep(50 * time.Millisecond)
	}
	return fmt.Errorf("the heap exceeded the memory limit of %d MiB (--memory-limit)", limit>>20)
}
