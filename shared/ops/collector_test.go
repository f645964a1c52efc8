package ops

import (
	"context"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"testing"
	"testing/synctest"
	"time"
)

func TestALargeHeapGetsLessRoomForGarbage(t *testing.T) {
	for name, c := range map[string]struct {
		gogc        string
		heap        int
		least, most uint64
	}{
		"a small heap":    {"", 0, 100, 100},
		"a middling heap": {"", 128 << 20, 45, 50},
		"a large heap":    {"", 512 << 20, 30, 30},
		"GOGC wins":       {"100", 512 << 20, 100, 100},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("GOGC", c.gogc)
			defer debug.SetGCPercent(debug.SetGCPercent(100))
			heap := make([]byte, c.heap)
			runtime.GC()
			synctest.Test(t, func(t *testing.T) {
				ctx, stop := context.WithCancel(t.Context())
				defer stop()
				go paceCollector(ctx)
				time.Sleep(2 * time.Second)
				percent := []metrics.Sample{{Name: "/gc/gogc:percent"}}
				metrics.Read(percent)
				if got := percent[0].Value.Uint64(); got < c.least || got > c.most {
					t.Errorf("the collector's percentage is %d, want %d to %d", got, c.least, c.most)
				}
			})
			runtime.KeepAlive(heap)
		})
	}
}
