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
	// shortTTL is how long a value is valid when no notice would report a change.
	shortTTL = 500 * time.Millisecond
	// maxAge is when a value is read again in the background, even without a notice.
	maxAge = 5 * time.Minute
	// heartbeatTimeout is how long a subscription counts as up after its last heartbeat.
	heartbeatTimeout = 700 * time.Millisecond
	// stripes is how many counters all names share for their notices. A neighbour's notice costs one recheck.
	stripes = 1 << 16
)

// freshness is what was true just before a value was read.
type freshness struct {
	readAt time.Duration // on the cache's clock
	// generation is that of the name's stripe, which each notice raises.
	generation uint32
	// subscription is the number of the one that was up, or 0 if none was or the name was changing.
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

// liveSubscription returns the number of the subscription, or 0 if none can be relied on.
func (n *notices) liveSubscription(now time.Duration) uint32 {
	if int64(now) >= n.aliveUntil.Load() {
		return 0
	}
	return n.subscription.Load()
}

// waitFor returns how long to wait for the recheck of an entry that no subscription covers.
func (n *notices) waitFor(e *Entry, now time.Duration) time.Duration {
	validAt := e.readAt
	if e.subscription != 0 && e.subscription == n.subscription.Load() {
		validAt = max(validAt, time.Duration(n.lastAlive.Load()))
	}
	if now-validAt < recentlyValid {
		return shortWait
	}
	return longWait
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
			c.notices.aliveUntil.Store(int64(c.now() + heartbeatTimeout))
		})
		c.notices.aliveUntil.Store(0)
		if ctx.Err() != nil {
			return
		}
		warnings.Do(func() { c.log.Warn("no change notices; links are rechecked in the catalog", "error", err) })
		c.sitesChanged()
		select {
		case <-ctx.Done():
		case <-time.After(shortTTL / 2):
		}
	}
}
