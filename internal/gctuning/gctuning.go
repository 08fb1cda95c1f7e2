// Package gctuning makes the program that imports it collect garbage less
// often while its heap is small. By default Go collects at 4 MB and at each
// doubling, which a short run spends a fifth of its time on. A large heap still
// only doubles, and a GOGC in the environment takes precedence.
//
// It has few imports, so it takes effect before other packages initialise.
package gctuning

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// minHeapGrowth is the minimum heap growth between collections. A larger value costs more in page faults than it saves.
	minHeapGrowth = 96 << 20
	// minHeapSize is the runtime's minimum heap size for computing the next collection target.
	minHeapSize = 4 << 20
)

func init() {
	if os.Getenv("GOGC") == "" {
		adjustGCPercent()
	}
}

// adjustGCPercent sets GOGC for the next collection, and schedules itself to run after that collection.
func adjustGCPercent() {
	liveHeap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(liveHeap)
	debug.SetGCPercent(int(max(100, 100*minHeapGrowth/max(liveHeap[0].Value.Uint64(), minHeapSize))))
	runtime.AddCleanup(new([32]byte), func(struct{}) { adjustGCPercent() }, struct{}{})
}
