package sqlite

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"waypost/shared/fault"
	"waypost/shared/store"
)

const (
	mostMarkers = 20_000
	// mostNotices is how many calls of Publish a watcher may fall behind.
	mostNotices = 1024
	aliveEvery  = 200 * time.Millisecond
)

// cache implements store.Cache within one process. It keeps no values, because the
// edge has a cache of its own and reading the local catalog is as fast as a second cache would be.
type cache struct {
	mu sync.RWMutex
	// markers holds when each marker ends, the earliest first.
	markers *simplelru.LRU[string, time.Time]
	// allChanging is the end of the last marker for which there was no room. Until then every name counts as marked.
	allChanging time.Time
	watchers    map[chan []string]struct{}
}

func newCache() *cache {
	markers, _ := simplelru.NewLRU[string, time.Time](mostMarkers, nil) // fails only for a size below 1
	return &cache{markers: markers, watchers: map[chan []string]struct{}{}}
}

func (c *cache) Get(_ context.Context, names []string) ([]store.Cached, error) {
	states := make([]store.Cached, len(names))
	now := time.Now()
	c.mu.RLock()
	defer c.mu.RUnlock()
	for i, name := range names {
		end, _ := c.markers.Peek(name)
		states[i].Changing = now.Before(end) || now.Before(c.allChanging)
	}
	return states, nil
}

func (*cache) Fill(context.Context, []string, []string) error { return nil }

func (c *cache) MarkChanging(ctx context.Context, names ...string) error {
	c.mu.Lock()
	end := time.Now().Add(store.MarkerLife)
	for _, name := range names {
		if c.markers.Len() == mostMarkers {
			_, c.allChanging, _ = c.markers.RemoveOldest()
		}
		c.markers.Add(strings.Clone(name), end)
	}
	c.mu.Unlock()
	return c.Publish(ctx, names...)
}

func (c *cache) Publish(_ context.Context, topics ...string) error {
	topics = slices.Clone(topics)
	c.mu.Lock()
	defer c.mu.Unlock()
	for notices := range c.watchers {
		select {
		case notices <- topics:
		default:
			delete(c.watchers, notices)
		}
	}
	return nil
}

func (c *cache) Watch(ctx context.Context, changed func(string), alive func()) error {
	notices := make(chan []string, mostNotices)
	c.mu.Lock()
	c.watchers[notices] = struct{}{}
	c.mu.Unlock()
	defer func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.watchers, notices)
	}()

	ticker := time.NewTicker(aliveEvery)
	defer ticker.Stop()
	alive()
	for c.isWatching(notices) {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case topics := <-notices:
			for _, topic := range topics {
				changed(topic)
			}
		case <-ticker.C:
			// Like a round trip on a connection, this comes after the notices that were sent before it.
			for range len(notices) {
				for _, topic := range <-notices {
					changed(topic)
				}
			}
			if c.isWatching(notices) {
				alive()
			}
		}
	}
	return fault.Away(errors.New("the watcher fell behind the change notices"))
}

func (c *cache) isWatching(notices chan []string) bool {
	c.mu.RLock()
	defer c.mu.RUnlock()
	_, ok := c.watchers[notices]
	return ok
}
