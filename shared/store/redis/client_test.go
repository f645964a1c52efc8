package redis

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"waypost/deploy/local"
	"waypost/deploy/local/enginetest"
	"waypost/shared/account"
	"waypost/shared/link"
	"waypost/shared/store"
)

func openClient(t *testing.T, url string) *Client {
	t.Helper()
	c, err := Open(url)
	enginetest.Check(t, err)
	t.Cleanup(func() { _ = c.Close() })
	return c
}

func TestABadURLIsExplainedWithoutItsPassword(t *testing.T) {
	for url, want := range map[string]string{
		"http://:hunter2@127.0.0.1":                               "must start with",
		"redis+ring://:hunter2@127.0.0.1":                         "must start with",
		"redis://:hunter2%@127.0.0.1":                             "percent-encode",
		"redis://:12/hunter2@127.0.0.1":                           "percent-encode",
		"redis://:12?hunter2@127.0.0.1":                           "percent-encode",
		"redis://:12#hunter2@127.0.0.1":                           "percent-encode",
		"redis+sentinel://127.0.0.1?password=hunter2":             "master_name",
		"redis+cluster://:hunter2@127.0.0.1?read_only=true":       "read_only",
		"redis://:hunter2@127.0.0.1?key_prefix={a}":               "braces",
		"redis://:hunter2@127.0.0.1?tls_ca_file=ca.pem":           "rediss",
		"rediss://:hunter2@127.0.0.1?tls_ca_file=client_test.go":  "no PEM certificate",
		"rediss://:hunter2@127.0.0.1?tls_cert_file=not-there.pem": "tls_cert_file",
		"redis://:hunter2@127.0.0.1?colour=red":                   "colour",
	} {
		if _, err := Open(url); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %q", url, err, want)
		}
	}
}

func TestKeysCarryThePrefixAndReadingTheCacheWritesNothing(t *testing.T) {
	ctx, c := t.Context(), openClient(t, enginetest.Start(t, local.StartRedis).URL+"?key_prefix=p:")
	live := c.Live()
	enginetest.Check(t, errors.Join(c.Migrate(ctx), live.Cache.Fill(ctx, []string{"/a"}, []string{"value"}), live.Cache.MarkChanging(ctx, "/b"),
		live.Sessions.Put(ctx, "hash", account.Session{}, time.Hour), live.Visits.Resume(ctx, link.Visits{Link: "l"})))
	_, err1 := live.Visits.Spend(ctx, "l", "attempt", 1)
	_, err2 := live.Limits.Take(ctx, "login", store.Rate{Count: 1, Per: time.Hour})
	keys, err3 := c.rdb.Keys(ctx, "*").Result()
	enginetest.Check(t, errors.Join(err1, err2, err3))
	if len(keys) != 9 || slices.ContainsFunc(keys, func(key string) bool { return !strings.HasPrefix(key, "p:") }) {
		t.Errorf("the keys are %q", keys)
	}
	for key, longest := range map[string]time.Duration{"p:link:/a": store.CacheLife, "p:link:/b": store.MarkerLife, "p:rate:login": time.Hour + time.Second, "p:sessions:": time.Hour + indexSlack} {
		if life := c.rdb.PTTL(ctx, key).Val(); life <= 0 || life > longest {
			t.Errorf("%s lives for %v, want up to %v", key, life, longest)
		}
	}

	changes := func() string {
		return c.rdb.InfoMap(ctx, "persistence").Item("Persistence", "rdb_changes_since_last_save")
	}
	before := changes()
	got, err := live.Cache.Get(ctx, []string{"/a"})
	if err != nil || got[0].Value != "value" || before == "" || changes() != before {
		t.Errorf("got %v, %v, and the changes went from %q to %q", got, err, before, changes())
	}
}

func TestEachRiskySettingIsWarnedOf(t *testing.T) {
	ctx, c := t.Context(), openClient(t, enginetest.Start(t, local.StartRedis).URL)
	for i, risky := range [][2]string{{"appendonly", "yes"}, {"appendonly", "no"}, {"appendfsync", "everysec"}, {"maxmemory-policy", "allkeys-lru"}} {
		enginetest.Check(t, c.rdb.ConfigSet(ctx, risky[0], risky[1]).Err())
		warnings, err := c.DurabilityWarnings(ctx)
		if err != nil || len(warnings) != i || i > 0 && !strings.Contains(warnings[i-1], risky[0]+" "+risky[1]) {
			t.Errorf("after %v: %q, %v", risky, warnings, err)
		}
	}
}

func TestALaterFormatIsRefused(t *testing.T) {
	c := openClient(t, enginetest.RedisURL(t))
	enginetest.Check(t, errors.Join(c.CheckVersion(t.Context()), c.rdb.Set(t.Context(), c.prefix+"format", formatVersion+1, 0).Err()))
	for _, look := range []func(context.Context) error{c.Migrate, c.CheckVersion} {
		if err := look(t.Context()); !errors.As(err, new(*store.NewerError)) {
			t.Errorf("got %v", err)
		}
	}
}

func TestAScriptWhoseReplyIsLostRunsOnceInACluster(t *testing.T) {
	url := enginetest.Start(t, local.StartRedisCluster).URL
	ctx, hasty, patient := t.Context(), openClient(t, url+"&read_timeout=200ms"), openClient(t, url+"&read_timeout=1m")
	// The first run outlasts the wait for its reply. It spins, because TIME stands still within a script.
	const slowCount = `if redis.call('INCR', KEYS[1]) == 1 then for i = 1, 2e8 do end end return 1`
	var runs string
	var err error
	for key := "runs"; runs == "" && len(key) < 12; key += "+" { // on a busy machine the time can run out before the script is sent
		err = hasty.rdb.Eval(ctx, slowCount, []string{key}).Err()
		for busy := true; busy; {
			got := patient.rdb.Get(ctx, key)
			runs, busy = got.Val(), goredis.HasErrorPrefix(got.Err(), "BUSY")
		}
	}
	if runs != "1" || err == nil {
		t.Errorf("the script ran %q times, and returned %v", runs, err)
	}
}
