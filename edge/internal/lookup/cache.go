// Package lookup finds the link, poll or room that has a name: in this process, then in the cache that edges share,
// then in the catalog. Each tier is filled on the way back. It also keeps the custom domains and the blocked hosts.
//
// An entry is valid while the subscription to change notices under which it was read is still up and has
// brought no notice for its name. Otherwise it is valid for half a second and then read again. After
// that it is served only while no store answers.
package lookup

import (
	"context"
	"hash/maphash"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"waypost/shared/link"
	"waypost/shared/ops"
	"waypost/shared/poll"
	"waypost/shared/room"
	"waypost/shared/store"
)

// How long a request waits for a recheck before it is given the last good value. The wait
// is short for a value that was valid a moment ago, as a hot link's was.
const (
	longWait      = 800 * time.Millisecond
	shortWait     = 100 * time.Millisecond
	recentlyValid = 1500 * time.Millisecond
)

// Cache is safe for concurrent use. Lookups that miss are answered only while Run runs.
type Cache struct {
	shared       store.Cache
	catalog      store.Keys
	sitesChanged func()
	log          *slog.Logger
	metrics      *metrics
	seed         maphash.Seed
	started      time.Time

	entries *memory
	unknown unknownNames
	notices notices
	// catalogFailingUntil is set when the catalog fails. Until then, rechecks do not wait for it.
	catalogFailingUntil atomic.Int64

	mu                  sync.Mutex
	flights             map[string]*flight
	toShared, toCatalog chan *flight
	toFill              chan fill
}

// NewCache returns a cache of at most size bytes. It calls sitesChanged, which must not block,
// whenever the domains or the blocked hosts may have changed.
func NewCache(stores store.Stores, size int64, sitesChanged func(), env ops.Env) (*Cache, error) {
	entries, err := newMemory(size)
	if err != nil {
		return nil, err
	}
	c := &Cache{
		shared: stores.Cache, catalog: stores.Keys, sitesChanged: sitesChanged, log: env.Log,
		seed: maphash.MakeSeed(), started: time.Now(), entries: entries, flights: map[string]*flight{},
		toShared: make(chan *flight, maxFlights), toCatalog: make(chan *flight, maxFlights), toFill: make(chan fill, maxFlights),
	}
	c.metrics = newMetrics(env.Metrics, c)
	return c, nil
}

// Run keeps the subscription and does the lookups, until ctx ends.
func (c *Cache) Run(ctx context.Context) {
	var workers sync.WaitGroup
	workers.Go(func() { c.watch(ctx) })
	workers.Go(func() { inBatches(ctx, c.toFill, 1, c.fillShared) })
	workers.Go(func() { inBatches(ctx, c.toShared, sharedWorkers, c.readShared) })
	workers.Go(func() { inBatches(ctx, c.toCatalog, catalogWorkers, c.readCatalog) })
	workers.Wait()
	c.entries.ristretto.Close()
}

// Lookup returns the entry for a link.Name's string, or nil when nothing has the name.
// A folded name also finds the only link or alias that has it in another letter case, and an alias finds its poll or room.
// An error means that no store could be asked. A hit allocates nothing and never waits.
func (c *Cache) Lookup(name []byte, at time.Time) (*Entry, error) {
	e, err := c.lookup(name, at)
	for hops := 0; e != nil && e.isPointer(); hops++ {
		if hops == 2 { // from another letter case to an alias, and from there to an id
			return nil, nil
		}
		e, err = c.lookup(e.Location, at)
	}
	return e, err
}

func (c *Cache) lookup(name []byte, at time.Time) (*Entry, error) {
	hash, now := maphash.Bytes(c.seed, name), at.Sub(c.started)
	generation := c.notices.generation(hash).Load()
	e := c.entries.get(hash, uint64(now/time.Microsecond))
	if e == nil || string(e.name) != string(name) {
		return c.miss(string(name), hash, generation, now)
	}
	if e.generation != generation {
		return c.recheck(e, hash, generation, now, longWait)
	}
	age, refreshAge := now-e.readAt, maxAge
	if e.subscription == 0 || e.subscription != c.notices.liveSubscription(now) {
		if age >= shortTTL {
			return c.recheck(e, hash, generation, now, c.notices.waitFor(e, now))
		}
		refreshAge = shortTTL / 2 // so that a hot link is renewed before anyone has to wait
	}
	if age >= refreshAge {
		c.refresh(e, hash, now)
	}
	c.metrics.memory.Inc()
	return e, nil
}

// Poll returns the poll with the id, or nil. The caller must not change it.
func (c *Cache) Poll(id string) (*poll.Poll, error) {
	e, err := c.Lookup([]byte(link.Name{Key: id}.String()), time.Now())
	if e == nil {
		return nil, err
	}
	return e.Poll, nil
}

// Room returns the room with the id, or nil. The caller must not change it.
func (c *Cache) Room(id string) (*room.Room, error) {
	e, err := c.Lookup([]byte(link.Name{Key: id}.String()), time.Now())
	if e == nil {
		return nil, err
	}
	return e.Room, nil
}

func (c *Cache) now() time.Duration { return time.Since(c.started) }

func (c *Cache) miss(name string, hash uint64, generation uint32, now time.Duration) (*Entry, error) {
	if !validName(name) || c.unknown.has(hash, generation, now) {
		c.metrics.unknown.Inc()
		return nil, nil
	}
	return c.await(name, hash, generation, nil, 0)
}

// recheck reads an entry that may be stale again, and returns the old one if that takes longer than maxWait.
func (c *Cache) recheck(e *Entry, hash uint64, generation uint32, now, maxWait time.Duration) (*Entry, error) {
	if int64(now) < c.catalogFailingUntil.Load() {
		c.refresh(e, hash, now)
	} else if fresh, err := c.await(string(e.name), hash, generation, e, maxWait); err == nil {
		return fresh, nil
	}
	c.metrics.stale.Inc()
	return e, nil
}

func (c *Cache) refresh(e *Entry, hash uint64, now time.Duration) {
	if next := e.nextRefresh.Load(); int64(now) >= next && e.nextRefresh.CompareAndSwap(next, int64(now+shortTTL/2)) {
		c.join(string(e.name), hash, e, maxFlights)
	}
}
