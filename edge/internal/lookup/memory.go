package lookup

import (
	"fmt"
	"math/bits"
	"sync/atomic"

	"github.com/dgraph-io/ristretto/v2"
)

// countedOneIn is the share of shortcuts' hits that ristretto hears of, enough for it to keep what is hot.
const countedOneIn = 16

// memory is the entries in this process, by the hash of their names. ristretto decides which to keep.
//
// A hit mostly waits for main memory, and finding an entry in ristretto takes several such waits
// in a row. So each entry that it holds may also have a shortcut, in a plain array, which takes one.
type memory struct {
	kept      *ristretto.Cache[uint64, *Entry]
	shortcuts []atomic.Pointer[Entry]
}

func newMemory(size int64) (*memory, error) {
	const usualEntry, countersPerEntry = 1000, 4
	entries := size / usualEntry
	m := &memory{shortcuts: make([]atomic.Pointer[Entry], 1<<bits.Len64(uint64(entries)))}
	var err error
	m.kept, err = ristretto.NewCache(&ristretto.Config[uint64, *Entry]{
		NumCounters: entries * countersPerEntry, MaxCost: size, BufferItems: 64, IgnoreInternalCost: true,
		KeyToHash: func(hash uint64) (uint64, uint64) { return hash, 0 },
		OnExit: func(e *Entry) {
			if e != nil {
				e.left.Store(true)
				m.shortcut(e.hash).CompareAndSwap(e, nil)
			}
		},
	})
	if err != nil {
		return nil, fmt.Errorf("--cache-size: %w", err)
	}
	return m, nil
}

func (m *memory) shortcut(hash uint64) *atomic.Pointer[Entry] {
	return &m.shortcuts[hash&uint64(len(m.shortcuts)-1)]
}

// get returns the entry with the hash, or nil. tick is any number that varies from call to call.
func (m *memory) get(hash, tick uint64) *Entry {
	shortcut := m.shortcut(hash)
	other := shortcut.Load()
	counted := tick%countedOneIn == 0
	if other != nil && other.hash == hash && !other.left.Load() && !counted {
		return other
	}
	e, _ := m.kept.Get(hash)
	if e != nil && e != other && (other == nil || counted) { // of two names, the hotter mostly has the shortcut
		if shortcut.Store(e); e.left.Load() {
			shortcut.CompareAndSwap(e, nil)
		}
	}
	return e
}

// set and forget are sure to show only after settle, because ristretto queues its changes.
func (m *memory) set(e *Entry) { m.kept.Set(e.hash, e, e.cost()) }

func (m *memory) forget(hash uint64) {
	if _, held := m.kept.Get(hash); held {
		m.kept.Del(hash)
	}
}

func (m *memory) settle() { m.kept.Wait() }

// used is the bytes that the entries take.
func (m *memory) used() int64 { return m.kept.MaxCost() - m.kept.RemainingCost() }
