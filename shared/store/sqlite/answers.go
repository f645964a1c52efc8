package sqlite

import (
	"context"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"waypost/shared/store"
)

// Past either limit, the oldest answers are evicted.
const (
	maxAnswers     = 50_000
	maxAnswerBytes = 32 << 20
)

// answers implements store.Answers in memory, since a standalone has one control.
type answers struct {
	mu    sync.Mutex
	byKey *simplelru.LRU[string, answer]
	bytes int
}

type answer struct {
	value     []byte
	expiresAt time.Time
}

func newAnswers() *answers {
	a := &answers{}
	// NewLRU fails only for a size below 1.
	a.byKey, _ = simplelru.NewLRU(maxAnswers, func(_ string, evicted answer) { a.bytes -= len(evicted.value) })
	return a
}

func (a *answers) Add(_ context.Context, key string, value []byte, life time.Duration) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if _, err := a.get(key); err == nil {
		return store.ErrExists
	}
	a.put(key, value, life)
	return nil
}

func (a *answers) Put(_ context.Context, key string, value []byte, life time.Duration) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.put(key, value, life)
	return nil
}

func (a *answers) Get(_ context.Context, key string) ([]byte, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.get(key)
}

func (a *answers) Delete(_ context.Context, key string) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.byKey.Remove(key)
	return nil
}

func (a *answers) get(key string) ([]byte, error) {
	found, ok := a.byKey.Peek(key)
	if !ok || time.Now().After(found.expiresAt) {
		return nil, store.ErrNotFound
	}
	return found.value, nil
}

func (a *answers) put(key string, value []byte, life time.Duration) {
	now := time.Now()
	a.byKey.Remove(key)
	a.bytes += len(value)
	for {
		_, oldest, ok := a.byKey.GetOldest()
		if !ok || a.bytes <= maxAnswerBytes && now.Before(oldest.expiresAt) {
			break
		}
		a.byKey.RemoveOldest()
	}
	a.byKey.Add(key, answer{value, now.Add(life)})
}
