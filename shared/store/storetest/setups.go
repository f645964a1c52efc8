// Package storetest holds the one suite that every implementation of the stores must pass,
// and gives other packages' tests fresh stores on the real engines.
package storetest

import (
	"log/slog"
	"testing"

	"waypost/deploy/local/enginetest"
	"waypost/shared/setting"
	"waypost/shared/store"
	"waypost/shared/store/cluster"
	"waypost/shared/store/sqlite"
)

// BothSetups runs test on the stores of a new standalone installation, and on those of a new cluster.
func BothSetups(t *testing.T, test func(t *testing.T, s store.Stores)) {
	t.Helper()
	t.Run("standalone", func(t *testing.T) { test(t, Standalone(t)) })
	t.Run("cluster", func(t *testing.T) { test(t, Cluster(t, Engines(t))) })
}

// Standalone returns empty stores in a temporary folder.
func Standalone(t testing.TB) store.Stores {
	t.Helper()
	folder, err := sqlite.Open(t.Context(), t.TempDir())
	must(t, err)
	t.Cleanup(func() { must(t, folder.Close()) })
	return folder.Stores
}

// Engines returns the URLs of databases that are the test's own. It may replace some before it calls Cluster.
func Engines(t testing.TB) setting.Engines {
	t.Helper()
	return setting.Engines{MongoURL: enginetest.MongoURL(t), RedisURL: enginetest.RedisURL(t), ClickHouseURL: enginetest.ClickHouseURL(t)}
}

// Cluster returns migrated stores on the engines.
func Cluster(t testing.TB, engines setting.Engines) store.Stores {
	t.Helper()
	c, err := cluster.Open(engines, slog.New(slog.DiscardHandler))
	must(t, err)
	t.Cleanup(func() { _ = c.Close() }) // a test may have stopped an engine
	must(t, c.Migrate(t.Context()))
	return c.Stores
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
