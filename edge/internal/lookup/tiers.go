package lookup

import (
	"context"
	"fmt"
	"strings"
	"time"

	"waypost/shared/fault"
	"waypost/shared/link"
	"waypost/shared/store"
)

const (
	sharedTimeout = 250 * time.Millisecond
	// lookupTimeout is from the start of a flight to the catalog's answer.
	lookupTimeout = 1500 * time.Millisecond
	// fillInterval lets fills gather, since no request waits for them.
	fillInterval = 20 * time.Millisecond
)

// fill is a value on its way to the shared cache.
type fill struct {
	name, value string
	readAt      time.Duration
}

// readShared completes the flights that the shared cache can answer, and passes the rest to the catalog.
func (c *Cache) readShared(ctx context.Context, flights []*flight) {
	names := make([]string, len(flights))
	for i, f := range flights {
		names[i] = f.name
	}
	ctx, cancel := context.WithTimeout(ctx, sharedTimeout)
	defer cancel()
	cached, err := c.shared.Get(ctx, names)
	if err != nil {
		c.metrics.sharedErrors.Inc()
	}
	found := flights[:0]
	for i, f := range flights {
		if err != nil || cached[i].Changing {
			f.subscription = 0 // the catalog may be about to change, and no further notice will come
		} else if e := compile(f.name, cached[i].Value); e != nil && !older(e, f.known) {
			f.entry, f.tier = e, c.metrics.shared
			found = append(found, f)
			continue
		}
		c.toCatalog <- f
	}
	c.complete(found)
}

// older reports whether e may precede known, as when a Redis that failed over lost a marker.
func older(e, known *Entry) bool { return known != nil && e.revision < known.revision }

func (c *Cache) readCatalog(ctx context.Context, flights []*flight) {
	defer c.complete(flights)
	names := make([]link.Name, len(flights))
	var newest time.Duration
	for i, f := range flights {
		names[i].Domain, names[i].Key, _ = strings.Cut(f.name, "/")
		newest = max(newest, f.startedAt)
	}
	ctx, cancel := context.WithDeadline(ctx, c.started.Add(newest+lookupTimeout))
	defer cancel()
	holders, err := c.catalog.Find(ctx, names)
	if err != nil {
		c.metrics.catalogErrors.Inc()
		c.catalogFailingUntil.Store(int64(c.now() + lookupTimeout))
		for _, f := range flights {
			f.err = fault.Away(fmt.Errorf("looking up a key: %w", err))
		}
		return
	}
	c.catalogFailingUntil.Store(0)
	for i, f := range flights {
		if h := holders[i]; h != (store.Holder{}) && h.Name() != names[i] {
			// No notice comes when a second key starts to match, so a pointer is valid only for shortTTL, and is not shared.
			f.entry, f.tier, f.subscription = newPointer(f.name, h.Name().String()), c.metrics.catalog, 0
			continue
		}
		var value string
		if value, f.err = encode(holders[i]); value == "" || f.err != nil {
			f.tier = c.metrics.unknown
			continue
		}
		f.entry, f.tier = compile(f.name, value), c.metrics.catalog
		if f.subscription != 0 {
			select {
			case c.toFill <- fill{name: f.name, value: value, readAt: f.startedAt}:
			default: // another miss will fill it
			}
		}
	}
}

// fillShared is apart from the lookups, because a write may wait for Redis's disk.
func (c *Cache) fillShared(ctx context.Context, fills []fill) {
	var names, values []string
	cutoff := c.now() - store.FillDeadline/2
	for _, f := range fills {
		if f.readAt > cutoff {
			names, values = append(names, f.name), append(values, f.value)
		}
	}
	ctx, cancel := context.WithDeadline(ctx, c.started.Add(cutoff+store.FillDeadline))
	defer cancel()
	if len(names) > 0 && c.shared.Fill(ctx, names, values) != nil {
		c.metrics.sharedErrors.Inc()
	}
	if len(fills) < maxBatch {
		time.Sleep(fillInterval)
	}
}
