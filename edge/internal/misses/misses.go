// Package misses counts visits to keys that do not exist. The counts go from memory to the live store, and never into the spool.
package misses

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"waypost/shared/link"
	"waypost/shared/ops"
	"waypost/shared/store"
)

const (
	flushEvery = 3 * time.Second
	// Between two flushes an edge takes this many different keys for one domain, and for all together. That bounds what a flood costs.
	keysPerDomain, keysInAll = 500, 2000
	maxKeyBytes              = 128
)

// Counter is safe for concurrent use.
type Counter struct {
	store   store.Misses
	log     *slog.Logger
	dropped prometheus.Counter

	mu sync.Mutex
	// byHost has "" for the default domain, and keys counts the keys of all.
	byHost map[string]*counts
	keys   int

	// unsent is what a flush could not store. Only Run uses it.
	unsent []*counts
}

type counts struct {
	host, list string
	// visits holds pointers, so that counting a known key allocates nothing.
	visits map[string]*int64
}

// New returns a counter, which stores nothing until it is run.
func New(misses store.Misses, env ops.Env) *Counter {
	return &Counter{store: misses, log: env.Log, byHost: map[string]*counts{}, dropped: promauto.With(env.Metrics).NewCounter(prometheus.CounterOpts{
		Name: "waypost_edge_misses_dropped_total", Help: "Visits to unknown keys that were not counted, in a flood of them.",
	})}
}

// Count counts a visit to a key of a custom domain, or of the default domain for nil. It keeps none of key's memory.
func (c *Counter) Count(domain *link.Domain, key []byte) {
	if len(key) == 0 || len(key) > maxKeyBytes {
		return
	}
	var host string
	if domain != nil {
		host = domain.Host
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	seen := c.byHost[host]
	if seen == nil {
		seen = &counts{host: host, list: store.MissList(domain), visits: map[string]*int64{}}
		c.byHost[host] = seen
	}
	switch visits := seen.visits[string(key)]; {
	case visits != nil:
		*visits++
	case len(seen.visits) < keysPerDomain && c.keys < keysInAll:
		seen.visits[string(key)] = new(int64(1))
		c.keys++
	default:
		c.dropped.Inc()
	}
}

// Run stores the counts every few seconds, and once more when ctx ends.
func (c *Counter) Run(ctx context.Context) {
	ticker := time.NewTicker(flushEvery)
	defer ticker.Stop()
	for failing := false; ctx.Err() == nil; {
		select {
		case <-ctx.Done():
		case <-ticker.C:
		}
		err := c.flush(ctx)
		if err != nil && !failing {
			c.log.Warn("cannot store the counts of missed keys", "error", err)
		}
		failing = err != nil
	}
}

func (c *Counter) flush(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	if err := c.send(ctx); err != nil {
		return err
	}
	c.mu.Lock()
	for _, seen := range c.byHost {
		c.unsent = append(c.unsent, seen)
	}
	clear(c.byHost)
	c.keys = 0
	c.mu.Unlock()
	return c.send(ctx)
}

// send stores what is unsent, apart from the keys that no link could have.
func (c *Counter) send(ctx context.Context) error {
	for ; len(c.unsent) > 0; c.unsent = c.unsent[1:] {
		var batch []store.Miss
		for key, visits := range c.unsent[0].visits {
			if (link.Name{Domain: c.unsent[0].host, Key: key}).Check() == nil {
				batch = append(batch, store.Miss{Key: key, Visits: *visits})
			}
		}
		if len(batch) == 0 {
			continue
		}
		if err := c.store.Add(ctx, c.unsent[0].list, batch); err != nil {
			return err
		}
	}
	return nil
}
