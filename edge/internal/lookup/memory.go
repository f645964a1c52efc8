package lookup

import (
	"fmt"
	"math/bits"
	"sync/atomic"

	"github.com/dgraph-io/ristretto/v2"
)

// sampleOneIn is the share of hits in slots that ristretto is told of, enough for it to keep what is hot.
const sampleOneIn = 16

// memory is the entries in this process, by the hash of their names. ristretto decides which to keep.
//
// A hit mostly waits for main memory, and finding an entry in ristretto takes several such waits
// in a row. So each entry that it holds may also have a slot in a plain array, which takes one.
type memory struct {
	ristretto *ristretto.Cache[uint64, *Entry]
	slots     []atomic.Pointer[Entry]
}

func newMemory(size int64) (*memory, error) {
	const typicalEntry, countersPerEntry = 1000, 4
	entries := size / typicalEntry
	m := &memory{slots: make([]atomic.Pointer[Entry], 1<<bits.Len64(uint64(entries)))}
	var err error
	m.ristretto, err = ristretto.NewCache(&ristretto.Config[uint64, *Entry]{
		NumCounters: entries * countersPerEntry, MaxCost: size, BufferItems: 64, IgnoreInternalCost: true,
		KeyToHash: func(hash uint64) (uint64, uint64) { return hash, 0 },
		OnExit: func(e *Entry) {
			if e != nil {
				e.evicted.Store(true)
				m.slot(e.hash).CompareAndSwap(e, nil)
			}
		},
	})
	if err != nil {
		return nil, fmt.Errorf("--cache-size: %w", err)
	}
	return m, nil
}

func (m *memory) slot(hash uint64) *atomic.Pointer[Entry] {
	return &m.slots[hash&uint64(len(m.slots)-1)]
}

// get returns the entry with the hash, or nil. tick is any number that varies from call to call.
func (m *memory) get(hash, tick uint64) *Entry {
	slot := m.slot(hash)
	other := slot.Load()
	counted := tick%sampleOneIn == 0
	if other != nil && other.hash == hash && !other.evicted.Load() && !counted {
		return other
	}
	e, _ := m.ristretto.Get(hash)
	if e != nil && e != other && (other == nil || counted) { // of two names, the hotter mostly has the slot
		if slot.Store(e); e.evicted.Load() {
			slot.CompareAndSwap(e, nil)
		}
	}
	return e
}

// set and forget are sure to show only after wait, because ristretto queues its changes.
func (m *memory) set(e *Entry) { m.ristretto.Set(e.hash, e, e.cost()) }

func (m *memory) forget(hash uint64) {
	if _, held := m.ristretto.Get(hash); held {
		m.ristretto.Del(hash)
	}
}

func (m *memory) wait() { m.ristretto.Wait() }

// used is the bytes that the entries take.
func (m *memory) used() int64 { return m.ristretto.MaxCost() - m.ristretto.RemainingCost() }
