package storetest

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"waypost/shared/store"
)

// Watcher is one running call of Cache.Watch.
type Watcher struct {
	cancel context.CancelFunc
	ended  chan struct{}
	err    error
	beats  atomic.Int64

	mu     sync.Mutex
	topics []string
}

// Watch starts a watch that ends with the test at the latest, and waits until it stands or has ended.
func Watch(t testing.TB, cache store.Cache) *Watcher {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	w := &Watcher{cancel: cancel, ended: make(chan struct{})}
	go func() {
		defer close(w.ended)
		w.err = cache.Watch(ctx, func(topic string) {
			w.mu.Lock()
			defer w.mu.Unlock()
			w.topics = append(w.topics, topic)
		}, func() { w.beats.Add(1) })
	}()
	t.Cleanup(w.Stop)
	Await(t, "the watch stands", func() bool { return w.beats.Load() > 0 || w.Err() != nil })
	return w
}

// Outlasts reports whether the watch gives so many more signs of life before it ends.
func (w *Watcher) Outlasts(t testing.TB, beats int64) bool {
	t.Helper()
	goal := w.beats.Load() + beats
	Await(t, "the watch beats or ends", func() bool { return w.beats.Load() >= goal || w.Err() != nil })
	return w.beats.Load() >= goal
}

// Topics returns what the watch has heard.
func (w *Watcher) Topics() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.topics)
}

// Err returns why the watch ended, or nil while it runs.
func (w *Watcher) Err() error {
	select {
	case <-w.ended:
		return w.err
	default:
		return nil
	}
}

// Stop ends the watch and waits for that.
func (w *Watcher) Stop() {
	w.cancel()
	<-w.ended
}
