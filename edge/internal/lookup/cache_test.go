package lookup

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/testutil"
	"pgregory.net/rapid"

	"waypost/shared/link"
	"waypost/shared/ops"
	"waypost/shared/poll"
	"waypost/shared/secret"
	"waypost/shared/store"
	"waypost/shared/store/storetest"
)

func must(t rapid.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func await(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("never saw %s", what)
		}
	}
}

func run(t *testing.T, stores store.Stores) *Cache {
	c, err := NewCache(stores, 64<<10, func() {}, ops.Env{Log: slog.New(slog.DiscardHandler), Metrics: prometheus.NewRegistry()})
	must(t, err)
	ctx, stop := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { c.Run(ctx) })
	t.Cleanup(func() { stop(); running.Wait() })
	await(t, "a subscription", func() bool { return c.notices.liveSubscription(c.now()) != 0 })
	return c
}

func create(t *testing.T, stores store.Stores, key string) link.Link {
	l := link.Link{ID: secret.NewID(), Name: link.Name{Key: key}, URL: "https://example.com/old", CreatedAt: link.Stored(time.Now())}
	_, err := stores.Links.Create(t.Context(), []link.Link{l})
	must(t, err)
	return l
}

func (c *Cache) location(t *testing.T, key string) string {
	e, err := c.Lookup([]byte("/"+key), time.Now())
	if err != nil {
		t.Error(err)
	}
	if e == nil {
		return ""
	}
	return string(e.Location)
}

// Control sends its only notice before it writes, so this is also the case of a control that dies right after.
func TestAValueReadBetweenTheNoticeAndTheWriteDoesNotStay(t *testing.T) {
	storetest.BothSetups(t, func(t *testing.T, stores store.Stores) {
		c, was := run(t, stores), create(t, stores, "k")
		c.location(t, "k")
		reads := testutil.ToFloat64(c.metrics.catalog)
		must(t, stores.Cache.MarkChanging(t.Context(), was.String()))
		await(t, "a recheck", func() bool { return c.location(t, "k") == was.URL && testutil.ToFloat64(c.metrics.catalog) > reads })

		next := was
		next.URL, next.Revision = "https://example.com/new", 1
		must(t, stores.Links.Replace(t.Context(), was, next))
		await(t, "the new value", func() bool { return c.location(t, "k") == next.URL })
		if got := run(t, stores).location(t, "k"); got != next.URL {
			t.Errorf("another edge gets %q", got)
		}
	})
}

func TestAKeyInAnotherCaseFollowsItsLinkAndAllocatesNothing(t *testing.T) {
	storetest.BothSetups(t, func(t *testing.T, stores store.Stores) {
		c, was := run(t, stores), create(t, stores, "Spring")
		// The clock stands still at this time, so no entry grows old enough to be read again.
		name, at := []byte("/spring"), time.Now()
		if e, err := c.Lookup(name, at); err != nil || e == nil || e.Key() != was.Key {
			t.Fatalf("got %+v, %v", e, err)
		}
		if allocations := testing.AllocsPerRun(10_000, func() { _, _ = c.Lookup(name, at) }); allocations != 0 {
			t.Errorf("a hit allocates %v times", allocations)
		}

		next := was
		next.URL, next.Revision = "https://example.com/new", 1
		must(t, stores.Cache.MarkChanging(t.Context(), was.String()))
		must(t, stores.Links.Replace(t.Context(), was, next))
		await(t, "the new value", func() bool { return c.location(t, "spring") == next.URL })

		create(t, stores, "SPRING")
		await(t, "that two keys fit", func() bool { return c.location(t, "spring") == "" })
	})
}

func TestOneEdgesMissFillsRedisForTheNext(t *testing.T) {
	stores := storetest.Cluster(t, storetest.Engines(t))
	l := create(t, stores, "k")
	await(t, "a hit in Redis", func() bool {
		c := run(t, stores)
		return c.location(t, "k") == l.URL && c.location(t, "unknown") == "" && testutil.ToFloat64(c.metrics.shared) == 1
	})
	if cached, err := stores.Cache.Get(t.Context(), []string{"/unknown"}); err != nil || cached[0] != (store.Cached{}) {
		t.Errorf("Redis holds %+v for an unknown key, %v", cached, err)
	}
}

func TestAFloodOfUnknownKeysEvictsNoLink(t *testing.T) {
	storetest.BothSetups(t, func(t *testing.T, stores store.Stores) {
		c := run(t, stores)
		create(t, stores, "hot")
		c.location(t, "hot")
		used := c.entries.used()
		var flood sync.WaitGroup
		for i := range 200 {
			flood.Go(func() {
				for j := range 20 {
					_, _ = c.Lookup(fmt.Appendf(nil, "/unknown-%d-%d", i, j), time.Now()) // a busy machine may answer 503
				}
			})
		}
		flood.Wait()
		if got := c.entries.used(); got != used || used == 0 {
			t.Errorf("the cache held %d bytes, and now holds %d", used, got)
		}
	})
}

func TestASharedValueCompilesToItsLinkAndADamagedOneIsNoCrash(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		l := link.Link{
			ID: secret.NewID(), Name: link.Name{Domain: rapid.StringN(0, 20, 253).Draw(t, "domain"), Key: "k"},
			URL:     "https://example.com/" + strings.Repeat("x", rapid.IntRange(0, 8000).Draw(t, "length")),
			Options: link.Options{MaxVisits: rapid.Int64Range(0, 2).Draw(t, "visits")}, ExpiresAt: time.UnixMilli(rapid.Int64Range(1, 1<<42).Draw(t, "expiry")),
		}
		value, err := encode(store.Holder{Link: &l})
		must(t, err)
		e := compile(l.String(), value)
		if string(e.Location) != l.URL || e.LinkID() != l.ID || e.ExpiresAt != l.ExpiresAt.UnixMilli() ||
			(e.Options == nil) != l.Plain() || (e.Options != nil && !cmp.Equal(*e.Options, l.Options)) {
			t.Fatalf("%+v compiles to %+v", l, e)
		}
		if compile("/k", "\x02"+value[1:]) != nil {
			t.Fatal("a value of a later version was read")
		}
		if cut := compile("/k", value[:rapid.IntRange(0, len(value)).Draw(t, "cut")]); cut != nil && string(cut.Location) != l.URL {
			t.Fatalf("a value cut short leads to %q", cut.Location)
		}
	})
}

func TestAPollThatAnOlderEdgeSharedIsAMiss(t *testing.T) {
	value, err := encode(store.Holder{Poll: &poll.Poll{ID: secret.NewID(), Title: "Lunch?"}})
	must(t, err)
	if compile("/k", value) == nil || compile("/k", "\x01P"+value[2:]) != nil {
		t.Error("want this release's value read, and the older one not")
	}
}
