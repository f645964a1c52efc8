package lookup

import (
	"hash/maphash"
	"runtime"
	"strconv"
	"testing"

	"waypost/shared/link"
	"waypost/shared/secret"
	"waypost/shared/store"
)

func heapInUse() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestAFullCacheLeavesHalfItsSizeToTheCollector(t *testing.T) {
	const size, links = 32 << 20, 100_000
	value, err := encode(store.Holder{Link: &link.Link{ID: secret.NewID(), URL: "https://example.com/articles/a-page-with-a-title"}})
	must(t, err)
	seed := maphash.MakeSeed()

	before := heapInUse()
	m, err := newMemory(size)
	must(t, err)
	defer m.ristretto.Close()
	for i := range links {
		name := "/" + strconv.Itoa(i)
		e := compile(name, value)
		e.hash = maphash.String(seed, name)
		if m.set(e); i%1000 == 0 {
			m.wait()
		}
	}
	m.wait()
	if share := float64(heapInUse()-before) / (size / 2); share < 0.85 || share > 1.15 {
		t.Errorf("the heap grew by %.2f times half the cache's size", share)
	}
}
