package sqlite

import (
	"context"
	"hash/maphash"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"waypost/shared/store"
)

// mostLimitKeys bounds the memory of the rate limits. Past it, the key that was idle longest starts afresh.
const mostLimitKeys = 100_000

// limits implements store.Limits in memory, by the algorithm that the Redis store uses (GCRA).
type limits struct {
	seed maphash.Seed

	mu sync.Mutex
	// rested is when each key, by its hash, will have its whole allowance again.
	rested *simplelru.LRU[uint64, time.Time]
}

func newLimits() *limits {
	rested, _ := simplelru.NewLRU[uint64, time.Time](mostLimitKeys, nil) // fails only for a size below 1
	return &limits{seed: maphash.MakeSeed(), rested: rested}
}

func (l *limits) Take(_ context.Context, key string, rate store.Rate) (time.Duration, error) {
	hash := maphash.String(l.seed, key)
	l.mu.Lock()
	defer l.mu.Unlock()
	now := time.Now()
	rested, _ := l.rested.Get(hash)
	if rested.Before(now) {
		rested = now
	}
	rested = rested.Add(rate.Per / time.Duration(rate.Count))
	if wait := rested.Sub(now) - rate.Per; wait > 0 {
		return wait, nil
	}
	l.rested.Add(hash, rested)
	return 0, nil
}

func (l *limits) Refund(_ context.Context, key string, rate store.Rate) error {
	hash := maphash.String(l.seed, key)
	l.mu.Lock()
	defer l.mu.Unlock()
	if rested, ok := l.rested.Get(hash); ok {
		l.rested.Add(hash, rested.Add(-rate.Per/time.Duration(rate.Count)))
	}
	return nil
}
