package lookup

import (
	"bytes"
	"hash/maphash"
	"math/rand/v2"
	"runtime"
	"strconv"
	"testing"

	"waypost/shared/link"
	"waypost/shared/secret"
	"waypost/shared/store"
)

// BenchmarkHit times finding one of many links and reading what a redirect needs, with and without each trick.
// Each hit chooses the next, so that the processor cannot overlap their waits for memory, as it cannot between requests.
func BenchmarkHit(b *testing.B) {
	const links = 1 << 17
	value, err := encode(store.Holder{Link: &link.Link{ID: secret.NewID(), URL: "https://example.com/articles/a-page-with-a-title"}})
	must(b, err)
	for _, c := range []struct {
		name            string
		noSlots, spread bool
	}{{name: "as it is"}, {name: "ristretto alone", noSlots: true}, {name: "bytes apart from the entry", spread: true}} {
		b.Run(c.name, func(b *testing.B) {
			m, err := newMemory(256 << 20)
			must(b, err)
			defer m.ristretto.Close()
			seed, hashes := maphash.MakeSeed(), make([]uint64, links)
			for i := range hashes {
				e := compile("/"+strconv.Itoa(i), value)
				if c.spread {
					data := bytes.Clone(e.name[:len(e.name)+len(value)])
					e = &Entry{name: data[:len(e.name)], Location: data[len(data)-len(e.Location):]}
				}
				e.hash = maphash.Bytes(seed, e.name)
				if hashes[i] = e.hash; i%1000 == 0 {
					m.wait()
				}
				m.set(e)
			}
			m.wait()
			for _, hash := range hashes {
				m.get(hash, 1) // gives it its slot
			}
			runtime.GC()
			var next uint64
			for b.Loop() {
				tick := rand.Uint64()
				hash := hashes[(next+tick>>32)%links]
				var e *Entry
				if c.noSlots {
					e, _ = m.ristretto.Get(hash)
				} else {
					e = m.get(hash, tick)
				}
				next = uint64(e.name[1]) + uint64(e.Location[len(e.Location)-1])
			}
		})
	}
}
