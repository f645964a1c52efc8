package storetest

import (
	"testing"

	"waypost/deploy/local/enginetest"
	"waypost/shared/store"
	"waypost/shared/store/clickhouse"
)

func TestAnalyticsOnSQLite(t *testing.T) {
	Analytics(t, func(t *testing.T) store.Analytics { return Standalone(t).Analytics })
}

func TestAnalyticsOnClickHouse(t *testing.T) {
	Analytics(t, func(t *testing.T) store.Analytics {
		analytics, err := clickhouse.Open(enginetest.ClickHouseURL(t))
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = analytics.Close() })
		if err := analytics.Migrate(t.Context()); err != nil {
			t.Fatal(err)
		}
		return analytics
	})
}
