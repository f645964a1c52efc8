package cluster_test

import (
	"log/slog"
	"strings"
	"testing"

	"waypost/deploy/local"
	"waypost/deploy/local/enginetest"
	"waypost/shared/fault"
	"waypost/shared/link"
	"waypost/shared/setting"
	"waypost/shared/store/cluster"
	"waypost/shared/store/storetest"
)

// absent names engines at the address of one that has been stopped.
func absent(t *testing.T) setting.Engines {
	gone := enginetest.Start(t, local.StartRedis)
	enginetest.Check(t, gone.Kill())
	return setting.Engines{
		MongoURL: "mongodb://" + gone.Addr + "/?serverSelectionTimeoutMS=50", RedisURL: gone.URL, ClickHouseURL: "clickhouse://" + gone.Addr,
	}
}

func open(t *testing.T, engines setting.Engines) *cluster.Cluster {
	c, err := cluster.Open(engines, slog.New(slog.DiscardHandler))
	enginetest.Check(t, err)
	t.Cleanup(func() { _ = c.Close() })
	return c
}

func TestABadURLNamesItsFlagAndHidesItsPassword(t *testing.T) {
	good := absent(t)
	for _, rest := range []string{"://user:hunter2@[", "://user:hunter2%@" + strings.TrimPrefix(good.RedisURL, "redis://")} {
		for flag, spoil := range map[string]func(*setting.Engines){
			"--mongo-url":      func(e *setting.Engines) { e.MongoURL = "mongodb" + rest + "/?tls=maybe" },
			"--redis-url":      func(e *setting.Engines) { e.RedisURL = "redis" + rest },
			"--cache-url":      func(e *setting.Engines) { e.CacheURL = "redis" + rest },
			"--clickhouse-url": func(e *setting.Engines) { e.ClickHouseURL = "clickhouse" + rest },
		} {
			engines := good
			spoil(&engines)
			if _, err := cluster.Open(engines, slog.New(slog.DiscardHandler)); err == nil || !strings.HasPrefix(err.Error(), flag) || strings.Contains(err.Error(), "hunter2") {
				t.Errorf("%s: got %v", flag, err)
			}
		}
	}
}

func TestAbsentEnginesOpenAndAnswerAway(t *testing.T) {
	ctx, c := t.Context(), open(t, absent(t))
	_, resolving := c.Stores.Keys.Resolve(ctx, []link.Name{{Key: "a"}})
	_, reading := c.Stores.Users.Get(ctx, "u")
	_, creating := c.Stores.Links.Create(ctx, []link.Link{{ID: "a"}})
	_, caching := c.Stores.Cache.Get(ctx, []string{"/a"})
	_, counting := c.Stores.Visits.Spend(ctx, "a", "attempt", 1)
	for i, err := range []error{resolving, reading, creating, caching, counting, c.Stores.Cache.MarkChanging(ctx, "/a"), c.CheckVersions(ctx), c.Migrate(ctx)} {
		if !fault.Is(err, fault.Unavailable) {
			t.Errorf("call %d: got %v", i, err)
		}
	}
}

func TestTheCacheAloneMovesToTheCacheURL(t *testing.T) {
	ctx, engines := t.Context(), storetest.Engines(t)
	together := open(t, engines).Stores
	engines.CacheURL = enginetest.RedisURL(t)
	apart := open(t, engines)
	enginetest.Check(t, apart.CheckVersions(ctx)) // nothing is migrated yet

	enginetest.Check(t, apart.Stores.Cache.MarkChanging(ctx, "/a"))
	enginetest.Check(t, apart.Stores.Visits.Resume(ctx, link.Visits{Link: "l", Spent: 2}))
	cached, err := together.Cache.Get(ctx, []string{"/a"})
	enginetest.Check(t, err)
	if spent, err := together.Visits.Spent(ctx, "l"); cached[0].Changing || spent != 2 {
		t.Errorf("the main Redis has %v, and %d visits, %v", cached, spent, err)
	}
}

func TestADatabaseThatWasNeverMigratedIsNoInstallation(t *testing.T) {
	ctx, c := t.Context(), open(t, storetest.Engines(t))
	if err := c.CheckInstalled(ctx); err == nil || !strings.HasPrefix(err.Error(), "--mongo-url: there is no installation") {
		t.Errorf("before the migration: %v", err)
	}
	enginetest.Check(t, c.Migrate(ctx))
	enginetest.Check(t, c.CheckInstalled(ctx))
}
