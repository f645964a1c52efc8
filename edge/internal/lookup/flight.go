package lookup

import (
	"errors"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/prometheus/client_golang/prometheus"

	"waypost/shared/fault"
	"waypost/shared/link"
)

const (
	maxFlights     = 8192
	sharedWorkers  = 2
	catalogWorkers = 4
)

var (
	errBusy = fault.Away(errors.New("too many lookups are waiting for the stores"))
	errSlow = errors.New("the recheck is taking too long")
)

// flight is the one lookup of a name that is under way. Because there is only one,
// and it ends after its result is cached, an older value never replaces a newer.
type flight struct {
	name  string
	hash  uint64
	known *Entry // the value that is being rechecked, if any
	// What was true at the start, as in freshness.
	startedAt                time.Duration
	generation, subscription uint32

	done  chan struct{}
	entry *Entry
	err   error
	tier  prometheus.Counter
}

// readAfter reports whether the flight began after its name reached the generation. If not, it may have missed a change.
func (f *flight) readAfter(generation uint32) bool { return int32(f.generation-generation) >= 0 }

// validName reports whether any link or poll could have the name.
func validName(name string) bool {
	_, key, _ := strings.Cut(name, "/")
	return key != "" && utf8.ValidString(key) && utf8.RuneCountInString(key) <= link.MaxKey && !strings.ContainsFunc(key, unicode.IsControl)
}

// join returns the flight for a name, starting one if need be, or nil if limit flights are under way.
func (c *Cache) join(name string, hash uint64, known *Entry, limit int) *flight {
	c.mu.Lock()
	defer c.mu.Unlock()
	f := c.flights[name]
	if f != nil || len(c.flights) >= limit {
		return f
	}
	now := c.now()
	f = &flight{
		name: name, hash: hash, known: known, done: make(chan struct{}),
		startedAt: now, generation: c.notices.generation(hash).Load(), subscription: c.notices.liveSubscription(now),
	}
	c.flights[name] = f
	// Each queue has room for every flight. Without a subscription the shared cache is most likely unavailable.
	if f.subscription == 0 {
		c.toCatalog <- f
	} else {
		c.toShared <- f
	}
	return f
}

// await returns a value read after the name reached the given generation. If maxWait is
// not 0 it gives up on a flight of that age; otherwise the stores' deadlines bound the wait.
func (c *Cache) await(name string, hash uint64, generation uint32, known *Entry, maxWait time.Duration) (*Entry, error) {
	for {
		f := c.join(name, hash, known, maxFlights)
		if f == nil {
			return nil, errBusy
		}
		var tooLate <-chan time.Time
		if maxWait > 0 {
			tooLate = time.After(f.startedAt + maxWait - c.now())
		}
		select {
		case <-f.done:
		case <-tooLate:
			return nil, errSlow
		}
		if f.err != nil {
			return nil, f.err
		}
		if f.readAfter(generation) {
			f.tier.Inc()
			return f.entry, nil
		}
	}
}

// complete caches the flights' results, and then wakes those who wait for them.
func (c *Cache) complete(flights []*flight) {
	if len(flights) == 0 {
		return
	}
	for _, f := range flights {
		switch {
		case f.entry != nil:
			f.entry.readAt, f.entry.generation, f.entry.subscription = f.startedAt, f.generation, f.subscription
			f.entry.hash = f.hash
			c.entries.set(f.entry)
		case f.err == nil:
			c.entries.forget(f.hash)
			if f.subscription != 0 { // else no notice would tell of the name's creation
				c.unknown.add(f.hash, f.generation, f.startedAt)
			}
		}
	}
	c.entries.wait()
	c.mu.Lock()
	for _, f := range flights {
		delete(c.flights, f.name)
	}
	c.mu.Unlock()
	for _, f := range flights {
		close(f.done)
	}
}
