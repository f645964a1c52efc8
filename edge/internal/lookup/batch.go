package lookup

import (
	"context"
	"runtime"
	"sync"
	"time"
)

const (
	maxBatch = 512
	// overlapAfter is how long a batch that is under way keeps the next from starting.
	overlapAfter = 5 * time.Millisecond
)

// inBatches calls work with whatever has gathered in the queue, on several goroutines, until ctx ends.
//
// A round trip costs as much as dozens of names in it, and workers that all took from the queue at once would get one
// name each. So the next batch starts when the last one has ended, unless that one is full or slow.
func inBatches[T any](ctx context.Context, queue <-chan T, workers int, work func(context.Context, []T)) {
	turn := make(chan struct{}, 1)
	endTurn := func() { <-turn }
	var running sync.WaitGroup
	for range workers {
		running.Go(func() {
			batch := make([]T, 0, maxBatch)
			for {
				turn <- struct{}{}
				if batch = gather(ctx, queue, batch[:0]); len(batch) == 0 {
					endTurn()
					return
				}
				overlap := time.AfterFunc(overlapAfter, endTurn)
				if len(batch) == maxBatch && overlap.Stop() {
					endTurn()
				}
				work(ctx, batch)
				if overlap.Stop() {
					endTurn()
				}
			}
		})
	}
	running.Wait()
}

// gather waits for one item, and appends it and those behind it to batch. It appends none once ctx has ended.
func gather[T any](ctx context.Context, queue <-chan T, batch []T) []T {
	select {
	case <-ctx.Done():
		return batch
	case first := <-queue:
		batch = append(batch, first)
	}
	runtime.Gosched() // lets requests that are ready to run add theirs
	for len(batch) < maxBatch {
		select {
		case next := <-queue:
			batch = append(batch, next)
		default:
			return batch
		}
	}
	return batch
}
