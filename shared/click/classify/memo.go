package classify

import (
	"hash/maphash"
	"sync/atomic"
)

// memo remembers a function's results in a fixed number of slots, without locks.
// A text has two neighbouring slots, so two popular ones rarely push each other out.
type memo[T any] struct {
	seed    maphash.Seed
	slots   []atomic.Pointer[memoEntry[T]]
	compute func(string) T
}

type memoEntry[T any] struct {
	text  string
	value T
}

// newMemo returns a memo with the given number of slots, a power of two.
func newMemo[T any](slots int, compute func(string) T) *memo[T] {
	return &memo[T]{seed: maphash.MakeSeed(), slots: make([]atomic.Pointer[memoEntry[T]], slots), compute: compute}
}

func (m *memo[T]) get(text []byte) *T {
	i := maphash.Bytes(m.seed, text) & uint64(len(m.slots)-1)
	first := m.slots[i].Load()
	if first != nil && first.text == string(text) {
		return &first.value
	}
	if second := m.slots[i^1].Load(); second != nil && second.text == string(text) {
		return &second.value
	}
	fresh := &memoEntry[T]{text: string(text)}
	fresh.value = m.compute(fresh.text)
	if first != nil {
		m.slots[i^1].Store(first)
	}
	m.slots[i].Store(fresh)
	return &fresh.value
}
