package lookup

import (
	"sync"
	"time"
)

// repeatedMisses is how many misses in quick succession it takes before a name is cached as unknown.
// Someone who tries an alias, creates it and opens it can outrun the notice of its creation, and must not get a remembered 404.
const repeatedMisses = 4

// unknownNames is the negative cache. It is small and separate
// from the entries, so a flood of made-up keys evicts no link.
type unknownNames struct {
	mu    sync.Mutex
	slots [1 << 13]unknownName
}

type unknownName struct {
	hash       uint64
	generation uint32
	misses     int32
	until      time.Duration
}

func (u *unknownNames) add(hash uint64, generation uint32, readAt time.Duration) {
	u.mu.Lock()
	defer u.mu.Unlock()
	slot := &u.slots[hash%uint64(len(u.slots))]
	if slot.hash != hash || slot.generation != generation || readAt > slot.until+shortTTL {
		*slot = unknownName{hash: hash, generation: generation}
	}
	slot.misses, slot.until = min(slot.misses+1, repeatedMisses), readAt+shortTTL
}

func (u *unknownNames) has(hash uint64, generation uint32, now time.Duration) bool {
	u.mu.Lock()
	defer u.mu.Unlock()
	slot := u.slots[hash%uint64(len(u.slots))]
	return slot.hash == hash && slot.generation == generation && slot.misses == repeatedMisses && now < slot.until
}
