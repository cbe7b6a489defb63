package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// The heap may grow to usualHeapBytes between collections, and always by a share of itself within these bounds.
const (
	usualHeapBytes     = 96 << 20
	leastGrowthPercent = 20
	mostGrowthPercent  = 400
)

// paceCollector suits the garbage collector to a heap that is either tiny or a crowd's connections. Go lets any heap
// double: a tiny one is then collected a hundred times a second, and a crowd's takes twice the memory that it needs.
// No fixed GOGC serves both, and GOMEMLIMIT would collect without pause under a crowd that outgrew it.
func paceCollector() {
	if os.Getenv("GOGC") != "" {
		return // the operator's own choice stands
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(growthPercent(live[0].Value.Uint64()))
	runtime.AddCleanup(new(*byte), func(struct{}) { paceCollector() }, struct{}{}) // again after the next collection
}

func growthPercent(liveBytes uint64) int {
	percent := int(100*usualHeapBytes/max(liveBytes, 1<<20)) - 100
	return min(max(percent, leastGrowthPercent), mostGrowthPercent)
}
