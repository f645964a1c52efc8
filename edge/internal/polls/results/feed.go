package results

import (
	"context"
	"sync/atomic"
	"time"
)

// feedEvery is how often a watched poll is read, and so the most often that a viewer is written to.
const feedEvery = 250 * time.Millisecond

// feed is the one reader of a poll that has viewers. It never waits for them: each takes
// the latest news when it is ready, so a slow one skips states and delays nobody.
type feed struct {
	latest  atomic.Pointer[news]
	viewers int // guarded by the board's mutex
	stop    context.CancelFunc
}

// news is a state, or nil once the poll is deleted. old is closed when there is later news.
type news struct {
	state *State
	old   chan struct{}
}

// watch returns the feed of a state's poll, which runs until its last viewer has left.
func (b *Board) watch(from *State) (f *feed, leave func()) {
	id := from.Poll.ID
	b.mu.Lock()
	defer b.mu.Unlock()
	if f = b.feeds[id]; f == nil {
		ctx, stop := context.WithCancel(b.stopping)
		f = &feed{stop: stop}
		f.latest.Store(&news{from, make(chan struct{})})
		b.feeds[id] = f
		go b.follow(ctx, f, id)
	}
	f.viewers++
	return f, func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		if f.viewers--; f.viewers == 0 {
			f.stop()
			delete(b.feeds, id)
		}
	}
}

// follow leaves viewers with the last state while a store is away, and goes on trying.
func (b *Board) follow(ctx context.Context, f *feed, id string) {
	ticker := time.NewTicker(feedEvery)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		var state *State
		p, err := b.lookUp(id)
		if p != nil {
			state, err = b.Read(p)
		}
		if err == nil && state != f.latest.Load().state {
			close(f.latest.Swap(&news{state, make(chan struct{})}).old)
		}
	}
}
