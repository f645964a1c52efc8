package keycache

import (
	"hash/maphash"
	"runtime"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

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
	require.NoError(t, err)
	seed := maphash.MakeSeed()

	before := heapInUse()
	m, err := newMemory(size)
	require.NoError(t, err)
	defer m.kept.Close()
	for i := range links {
		name := "/" + strconv.Itoa(i)
		e := compile(name, value)
		e.hash = maphash.String(seed, name)
		if m.set(e); i%1000 == 0 {
			m.settle()
		}
	}
	m.settle()
	require.InEpsilon(t, size/2, heapInUse()-before, 0.15)
}
