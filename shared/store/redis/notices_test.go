package redis_test

import (
	"context"
	"slices"
	"testing"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"waypost/deploy/local"
	"waypost/deploy/local/enginetest"
	"waypost/shared/fault"
	"waypost/shared/store"
	"waypost/shared/store/redis"
	"waypost/shared/store/storetest"
)

func cacheAt(t *testing.T, url string) store.Cache {
	c, err := redis.Open(url)
	enginetest.Check(t, err)
	t.Cleanup(func() { _ = c.Close() })
	return c.Live().Cache
}

// hearing returns a watch that has heard a notice sent after it began.
func hearing(t *testing.T, watched, publisher store.Cache) (w *storetest.Watcher) {
	storetest.Await(t, "a watch hears a notice", func() bool {
		w = storetest.Watch(t, watched)
		return publisher.Publish(t.Context(), "/hello") == nil && w.Outlasts(t, 2) && slices.Contains(w.Topics(), "/hello")
	})
	return w
}

func TestAWatchEndsWhenItCouldMissANotice(t *testing.T) {
	engine := enginetest.Start(t, local.StartRedis)
	cache, admin := cacheAt(t, engine.URL), goredis.NewClient(&goredis.Options{Addr: engine.Addr})
	defer admin.Close()
	for name, c := range map[string]struct{ breakIt, mend func() error }{
		"frozen":       {func() error { return engine.Freeze() }, func() error { return engine.Thaw() }},
		"killed":       {func() error { return engine.Kill() }, func() error { return engine.Start(t.Context()) }},
		"disconnected": {func() error { return admin.ClientKillByFilter(t.Context(), "TYPE", "pubsub").Err() }, func() error { return nil }},
	} {
		w := hearing(t, cache, cache)
		enginetest.Check(t, c.breakIt())
		if w.Outlasts(t, 3) || !fault.Is(w.Err(), fault.Unavailable) {
			t.Errorf("%s: the watch went on, or ended with %v", name, w.Err())
		}
		enginetest.Check(t, c.mend())
	}

	enginetest.Check(t, engine.Freeze())
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := cache.Get(ctx, []string{"/a"}); !fault.Is(err, fault.Unavailable) {
		t.Errorf("a lookup in a frozen Redis: %v", err)
	}
}

// In a planned failover the old primary stays up, and answers pings as before.
func TestAWatchEndsWhenSentinelReplacesALivePrimary(t *testing.T) {
	topology := enginetest.Start(t, local.StartRedisSentinel)
	edge, control := cacheAt(t, topology.URL), cacheAt(t, topology.URL)
	w := hearing(t, edge, control)

	sentinel := goredis.NewSentinelClient(&goredis.Options{Addr: topology.Helpers[0].Addr})
	defer sentinel.Close()
	storetest.Await(t, "the failover begins", func() bool { return sentinel.Failover(t.Context(), "waypost").Err() == nil })
	storetest.Await(t, "the watch ends", func() bool { return w.Err() != nil })
	hearing(t, edge, control)
}
