package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// leastHeapBytes is the size below which garbage is not collected. With Go's own 4 MB, a process collects once before
// its first result and then every few calls.
const leastHeapBytes = 16 << 20

// paceCollector keeps to leastHeapBytes, unless the user has set GOGC. A larger heap is paced as usual.
func paceCollector() {
	if os.Getenv("GOGC") == "" {
		pace(struct{}{})
	}
}

// pace runs again after each collection.
func pace(struct{}) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(growthPercent(live[0].Value.Uint64()))
	runtime.AddCleanup(new(*byte), pace, struct{}{})
}

// growthPercent returns by how much a heap may grow before the next collection.
func growthPercent(liveBytes uint64) int {
	const usual, goLeastBytes = 100, 4 << 20 // Go scales its own least heap by the percentage
	return min(max(int(100*leastHeapBytes/max(liveBytes, 1))-100, usual), 100*leastHeapBytes/goLeastBytes)
}
