package ops

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	// usualGarbage is what may gather between two collections in a heap of middling size.
	usualGarbage = 64 << 20
	// leastGCPercent keeps the collector's work in proportion to a large heap.
	leastGCPercent = 30
	goGCPercent    = 100
)

// paceCollector bounds the garbage beside a large heap until ctx ends, unless GOGC is set.
//
// Go lets the heap double, but also collects every two minutes. A process with a full cache and little
// garbage thus looks small, and then grows by much of the cache's size in the first busy minute.
func paceCollector(ctx context.Context) {
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	for percent := goGCPercent; ; {
		select {
		case <-ctx.Done():
			debug.SetGCPercent(goGCPercent)
			return
		case <-ticker.C:
		}
		metrics.Read(live)
		if next := gcPercent(live[0].Value.Uint64()); next != percent {
			percent = next
			debug.SetGCPercent(percent)
		}
	}
}

func gcPercent(liveBytes uint64) int {
	return int(min(max(100*usualGarbage/max(liveBytes, 1), leastGCPercent), goGCPercent))
}
