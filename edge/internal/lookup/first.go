package lookup

import (
	"hash/maphash"
	"time"
)

// maxEarlyFlights is how many flights may be under way for First to start several at once. Past it, a request
// has one at a time, so a flood of deep paths takes no more room from other lookups than one of unknown keys.
const maxEarlyFlights = maxFlights / 8

// First returns the first of the names whose entry fits, with its index, or nil. Names that miss share a round trip.
func (c *Cache) First(names []string, at time.Time, fits func(*Entry) bool) (*Entry, int, error) {
	now := at.Sub(c.started)
	early := make([]*flight, len(names))
	for i, name := range names {
		hash := maphash.String(c.seed, name)
		generation := c.notices.generation(hash).Load()
		if e := c.entries.get(hash, uint64(now/time.Microsecond)); e != nil {
			if !e.isPointer() && fits(e) {
				break
			}
		} else if validName(name) && !c.unknown.has(hash, generation, now) {
			if f := c.join(name, hash, nil, maxEarlyFlights); f != nil && f.readAfter(generation) {
				early[i] = f
			}
		}
	}
	for i, name := range names {
		if f := early[i]; f != nil {
			if <-f.done; f.err != nil {
				return nil, 0, f.err
			} else if f.entry == nil {
				f.tier.Inc()
				continue
			}
		}
		if e, err := c.Lookup([]byte(name), at); err != nil || e != nil && fits(e) {
			return e, i, err
		}
	}
	return nil, 0, nil
}
