package sse

import (
	"context"
	"net"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"
)

// Hub keeps a feed for each subject that has viewers. S is a subject's state at one moment, which all its viewers share.
type Hub[S any] struct {
	server *Server
	run    func(ctx context.Context, subject string, f *Feed[S])

	mu    sync.Mutex
	feeds map[string]*Feed[S]
}

// NewHub returns a hub. It calls run for each new feed, to publish the subject's states until ctx ends.
func NewHub[S any](server *Server, run func(ctx context.Context, subject string, f *Feed[S])) *Hub[S] {
	return &Hub[S]{server: server, run: run, feeds: map[string]*Feed[S]{}}
}

// Feed never waits for its viewers: each takes the latest state when it is ready, so a slow one skips states and delays nobody.
type Feed[S any] struct {
	// latest is nil once the subject is gone, the feed has panicked or the edge stops.
	latest atomic.Pointer[S]
	stop   context.CancelFunc

	mu      sync.Mutex
	viewers map[net.Conn]struct{}
}

// Latest returns the state that a subject's viewers were last given, or nil if it has none.
func (h *Hub[S]) Latest(subject string) *S {
	h.mu.Lock()
	defer h.mu.Unlock()
	if f := h.feeds[subject]; f != nil {
		return f.Latest()
	}
	return nil
}

// watch adds a viewer to a subject's feed, which runs until its last viewer has left.
func (h *Hub[S]) watch(subject string, from *S, viewer net.Conn) (f *Feed[S], leave func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	f, running := h.feeds[subject]
	if !running {
		ctx, stop := context.WithCancel(h.server.stopping)
		f = &Feed[S]{stop: stop, viewers: map[net.Conn]struct{}{}}
		f.latest.Store(from)
		h.feeds[subject] = f
		defer func() { go h.keep(ctx, subject, f) }() // once it has its viewer
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.viewers[viewer] = struct{}{}
	return f, func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		f.mu.Lock()
		defer f.mu.Unlock()
		if delete(f.viewers, viewer); len(f.viewers) == 0 {
			f.stop()
			delete(h.feeds, subject)
		}
	}
}

func (h *Hub[S]) keep(ctx context.Context, subject string, f *Feed[S]) {
	// The viewers leave at once, also while run waits for a store.
	context.AfterFunc(ctx, func() { f.Publish(nil) })
	defer func() {
		if cause := recover(); cause != nil {
			h.server.log.Error("a feed of events failed", "panic", cause, "stack", string(debug.Stack()))
			f.stop()
		}
	}()
	h.run(ctx, subject, f)
}

// Latest returns the last state published.
func (f *Feed[S]) Latest() *S { return f.latest.Load() }

// Viewers returns how many are connected.
func (f *Feed[S]) Viewers() int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return len(f.viewers)
}

// Publish wakes the viewers, which wait in a read, by expiring their read deadlines. Nil ends their streams.
func (f *Feed[S]) Publish(state *S) {
	f.latest.Store(state)
	f.mu.Lock()
	defer f.mu.Unlock()
	for viewer := range f.viewers {
		_ = viewer.SetReadDeadline(time.Unix(1, 0)) // if the connection is gone, its read has returned
	}
}
