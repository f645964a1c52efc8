package lookup

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

type metrics struct {
	memory, shared, catalog, unknown, stale prometheus.Counter
	sharedErrors, catalogErrors             prometheus.Counter
}

func newMetrics(registry prometheus.Registerer, c *Cache) *metrics {
	with := promauto.With(registry)
	with.NewGaugeFunc(prometheus.GaugeOpts{Name: "waypost_key_notices_up", Help: "1 while the subscription to change notices stands."},
		func() float64 { return float64(min(c.notices.liveSubscription(c.now()), 1)) })
	with.NewGaugeFunc(prometheus.GaugeOpts{Name: "waypost_key_cache_bytes", Help: "Memory taken by the links and polls in this process."},
		func() float64 { return float64(c.entries.used()) })
	lookups := with.NewCounterVec(prometheus.CounterOpts{
		Name: "waypost_key_lookups_total",
		Help: "Lookups by where the answer came from; unknown is no such key, and stale the last good value while no store answers.",
	}, []string{"tier"})
	failures := with.NewCounterVec(prometheus.CounterOpts{Name: "waypost_key_store_failures_total", Help: "Batches of lookups or fills that a store did not answer."}, []string{"tier"})
	return &metrics{
		memory: lookups.WithLabelValues("memory"), shared: lookups.WithLabelValues("redis"), catalog: lookups.WithLabelValues("catalog"),
		unknown: lookups.WithLabelValues("unknown"), stale: lookups.WithLabelValues("stale"),
		sharedErrors: failures.WithLabelValues("redis"), catalogErrors: failures.WithLabelValues("catalog"),
	}
}
