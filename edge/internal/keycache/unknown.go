package keycache

import (
	"sync"
	"time"
)

// unknownNames remembers briefly which names lead nowhere. It is small and apart
// from the entries, so a flood of made-up keys can only push out its own kind.
type unknownNames struct {
	mu    sync.Mutex
	slots [1 << 13]unknownName
}

type unknownName struct {
	hash       uint64
	generation uint32
	until      time.Duration
}

func (u *unknownNames) add(hash uint64, generation uint32, readAt time.Duration) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.slots[hash%uint64(len(u.slots))] = unknownName{hash: hash, generation: generation, until: readAt + briefly}
}

func (u *unknownNames) has(hash uint64, generation uint32, now time.Duration) bool {
	u.mu.Lock()
	defer u.mu.Unlock()
	slot := u.slots[hash%uint64(len(u.slots))]
	return slot.hash == hash && slot.generation == generation && now < slot.until
}
