package lookup

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestTheNextBatchWaitsUnlessTheLastIsFullOrSlow(t *testing.T) {
	type start struct {
		at   time.Duration
		size int
	}
	for name, c := range map[string]struct {
		first int
		takes time.Duration
		want  []start
	}{
		"quick": {1, 3 * time.Millisecond, []start{{0, 1}, {3 * time.Millisecond, 2}}},
		"slow":  {1, time.Second, []start{{0, 1}, {overlapAfter, 2}}},
		"full":  {maxBatch, time.Second, []start{{0, maxBatch}, {time.Millisecond, 1}, {time.Millisecond + overlapAfter, 1}}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				queue, starts, began := make(chan int, maxBatch), make(chan start, 10), time.Now()
				for i := range c.first {
					queue <- i
				}
				time.AfterFunc(time.Millisecond, func() { queue <- 0 })
				time.AfterFunc(2*time.Millisecond, func() { queue <- 0 })
				ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
				defer cancel()
				inBatches(ctx, queue, 4, func(_ context.Context, batch []int) {
					starts <- start{time.Since(began), len(batch)}
					time.Sleep(c.takes)
				})
				var got []start
				for len(starts) > 0 {
					got = append(got, <-starts)
				}
				if !slices.Equal(got, c.want) {
					t.Errorf("batches started as %v, want %v", got, c.want)
				}
			})
		})
	}
}
