package clickhouse_test

import (
	"net"
	"net/url"
	"testing"

	"waypost/deploy/local/enginetest"
	"waypost/shared/store/clickhouse"
)

func TestAQueryGetsPastAFrozenFirstHost(t *testing.T) {
	frozen, err := net.Listen("tcp", "127.0.0.1:0") // the kernel takes connections, and nobody reads them
	if err != nil {
		t.Fatal(err)
	}
	defer frozen.Close()
	open := func(address *url.URL) *clickhouse.Analytics {
		a, err := clickhouse.Open(address.String())
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = a.Close() })
		return a
	}
	address, err := url.Parse(enginetest.ClickHouseURL(t))
	if err != nil {
		t.Fatal(err)
	}
	if err := open(address).Migrate(t.Context()); err != nil {
		t.Fatal(err)
	}
	address.Host = frozen.Addr().String() + "," + address.Host
	if _, err := open(address).Totals(t.Context(), []string{"link"}); err != nil {
		t.Error(err)
	}
}
