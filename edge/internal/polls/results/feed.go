package results

import (
	"context"
	"sync/atomic"
	"time"
)

// feedInterval is how often a watched poll is read, and so the highest rate of events.
const feedInterval = 250 * time.Millisecond

// feed polls the results of a poll that has viewers. It never waits for them: each takes
// the latest update when it is ready, so a slow one skips states and delays nobody.
type feed struct {
	latest  atomic.Pointer[update]
	viewers int // guarded by the service's mutex
	stop    context.CancelFunc
}

// update holds a state, or nil once the poll is deleted. superseded is closed when there is a later update.
type update struct {
	state      *State
	superseded chan struct{}
}

// watch returns the feed of a state's poll, which runs until its last viewer has left.
func (s *Service) watch(from *State) (f *feed, leave func()) {
	id := from.Poll.ID
	s.mu.Lock()
	defer s.mu.Unlock()
	if f = s.feeds[id]; f == nil {
		ctx, stop := context.WithCancel(s.stopping)
		f = &feed{stop: stop}
		f.latest.Store(&update{from, make(chan struct{})})
		s.feeds[id] = f
		go s.run(ctx, f, id)
	}
	f.viewers++
	return f, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if f.viewers--; f.viewers == 0 {
			f.stop()
			delete(s.feeds, id)
		}
	}
}

// run keeps the last state while a store is unavailable, and keeps trying.
func (s *Service) run(ctx context.Context, f *feed, id string) {
	ticker := time.NewTicker(feedInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		var state *State
		p, err := s.lookUp(id)
		if p != nil {
			state, err = s.Read(p)
		}
		if err == nil && state != f.latest.Load().state {
			close(f.latest.Swap(&update{state, make(chan struct{})}).superseded)
		}
	}
}
