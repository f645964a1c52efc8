package misses

import (
	"log/slog"
	"slices"
	"strconv"
	"testing"

	"github.com/prometheus/client_golang/prometheus"

	"waypost/shared/link"
	"waypost/shared/ops"
	"waypost/shared/store"
	"waypost/shared/store/storetest"
)

func TestAFloodAllocatesNothingAndSparesOtherDomains(t *testing.T) {
	stored := storetest.Standalone(t).Misses
	c, domain := New(stored, ops.Env{Log: slog.New(slog.DiscardHandler), Metrics: prometheus.NewRegistry()}), &link.Domain{Host: "go.example"}
	key, n := make([]byte, 0, 20), int64(0)
	flood := func() { n++; c.Count(nil, strconv.AppendInt(key, n, 10)) }
	for range keysPerDomain {
		flood()
	}
	if allocations := testing.AllocsPerRun(1000, flood); allocations != 0 {
		t.Errorf("a key of a flood allocates %v times", allocations)
	}
	for _, key := range []string{"menu", "menu", "app/ios", "api/x", ".env", "bad\xff"} {
		c.Count(domain, []byte(key))
	}
	if err := c.flush(t.Context()); err != nil {
		t.Fatal(err)
	}
	if top, err := stored.Top(t.Context(), store.MissList(domain), 10); err != nil || !slices.Equal(top, []store.Miss{{Key: "menu", Visits: 2}, {Key: "app/ios", Visits: 1}}) {
		t.Errorf("the other domain has %v, %v", top, err)
	}
	if top, err := stored.Top(t.Context(), store.MissList(nil), 10*keysPerDomain); err != nil || len(top) != keysPerDomain {
		t.Errorf("the flood stored %d keys, %v", len(top), err)
	}
}
