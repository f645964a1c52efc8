package results

import (
	"context"
	"net"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"
)

// feedInterval is how often a watched poll is read, and so the highest rate of events.
const feedInterval = 250 * time.Millisecond

// feed polls the results of a poll that has viewers. It never waits for them: each takes
// the latest state when it is ready, so a slow one skips states and delays nobody.
type feed struct {
	// latest is nil once the poll is deleted, the feed has panicked or the edge stops.
	latest atomic.Pointer[State]
	stop   context.CancelFunc

	mu      sync.Mutex
	viewers map[net.Conn]struct{}
}

// watch adds a viewer to the feed of a state's poll. The feed runs until its last viewer has left.
func (s *Service) watch(from *State, viewer net.Conn) (f *feed, leave func()) {
	id := from.Poll.ID
	s.mu.Lock()
	defer s.mu.Unlock()
	if f = s.feeds[id]; f == nil {
		ctx, stop := context.WithCancel(s.stopping)
		f = &feed{stop: stop, viewers: map[net.Conn]struct{}{}}
		f.latest.Store(from)
		s.feeds[id] = f
		go s.run(ctx, f, id)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.viewers[viewer] = struct{}{}
	return f, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		f.mu.Lock()
		defer f.mu.Unlock()
		if delete(f.viewers, viewer); len(f.viewers) == 0 {
			f.stop()
			delete(s.feeds, id)
		}
	}
}

// publish wakes the viewers, which wait in a read, by expiring their read deadlines.
func (f *feed) publish(state *State) {
	f.latest.Store(state)
	f.mu.Lock()
	defer f.mu.Unlock()
	for viewer := range f.viewers {
		_ = viewer.SetReadDeadline(time.Unix(1, 0)) // if the connection is gone, its read has returned
	}
}

// run keeps the last state while a store is unavailable, and keeps trying.
func (s *Service) run(ctx context.Context, f *feed, id string) {
	// The viewers leave at once, also while a read below waits for a store.
	context.AfterFunc(ctx, func() { f.publish(nil) })
	defer func() {
		if cause := recover(); cause != nil {
			s.env.Log.Error("a feed of results failed", "panic", cause, "stack", string(debug.Stack()))
			f.stop()
		}
	}()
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
		if err == nil && state != f.latest.Load() {
			f.publish(state)
		}
	}
}
