package lookup

import (
	"context"
	"hash/maphash"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"waypost/shared/store"
)

const (
	// briefly is how long a value is believed when no notice would tell of a change.
	briefly = 500 * time.Millisecond
	// greatestAge is when a value is read again in the background, even so.
	greatestAge = 5 * time.Minute
	// silence is how long a subscription is believed after its last sign of life.
	silence = 700 * time.Millisecond
	// stripes is how many counters all names share for their notices. A neighbour's notice costs one recheck.
	stripes = 1 << 16
)

// freshness is what was true just before a value was read.
type freshness struct {
	readAt time.Duration // on the cache's clock
	// generation is that of the name's stripe, which each notice raises.
	generation uint32
	// subscription is the one that stood, or 0 if none did or the name was changing.
	subscription uint32
	// nextRefresh spaces out background reads while they fail.
	nextRefresh atomic.Int64
}

// notices is what the cache knows from its subscription.
type notices struct {
	generations  [stripes]atomic.Uint32
	subscription atomic.Uint32
	// aliveUntil is 0 once the subscription is known to be lost; lastAlive stays.
	aliveUntil, lastAlive atomic.Int64
}

func (n *notices) generation(hash uint64) *atomic.Uint32 { return &n.generations[hash>>32%stripes] }

// standing returns the number of the subscription, or 0 if none can be relied on.
func (n *notices) standing(now time.Duration) uint32 {
	if int64(now) >= n.aliveUntil.Load() {
		return 0
	}
	return n.subscription.Load()
}

// patienceFor returns how long to wait for the recheck of an entry that no subscription covers.
func (n *notices) patienceFor(e *Entry, now time.Duration) time.Duration {
	rightAt := e.readAt
	if e.subscription != 0 && e.subscription == n.subscription.Load() {
		rightAt = max(rightAt, time.Duration(n.lastAlive.Load()))
	}
	if now-rightAt < lately {
		return shortPatience
	}
	return longPatience
}

// watch keeps a subscription until ctx ends.
func (c *Cache) watch(ctx context.Context) {
	warnings := rate.Sometimes{Interval: time.Minute}
	changed := func(topic string) {
		if topic == store.SitesTopic {
			c.sitesChanged()
			return
		}
		c.notices.generation(maphash.String(c.seed, topic)).Add(1)
	}
	for {
		fresh := true
		err := c.shared.Watch(ctx, changed, func() {
			if fresh {
				fresh = false
				c.notices.subscription.Add(1)
				c.sitesChanged()
			}
			c.notices.lastAlive.Store(int64(c.now()))
			c.notices.aliveUntil.Store(int64(c.now() + silence))
		})
		c.notices.aliveUntil.Store(0)
		if ctx.Err() != nil {
			return
		}
		warnings.Do(func() { c.log.Warn("no change notices; links are rechecked in the catalog", "error", err) })
		c.sitesChanged()
		select {
		case <-ctx.Done():
		case <-time.After(briefly / 2):
		}
	}
}
