package clicks

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"waypost/edge/internal/clicks/spool"
)

type metrics struct {
	stored, failures prometheus.Counter
	duration         prometheus.Histogram
}

func newMetrics(registry prometheus.Registerer, s *spool.Spool) *metrics {
	with := promauto.With(registry)
	gauge := func(name, help string, read func(spool.State) float64) {
		with.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 { return read(s.State()) })
	}
	gauge("waypost_spool_pending_clicks", "Clicks in the spool that are not yet stored.", func(s spool.State) float64 { return float64(s.Pending) })
	gauge("waypost_spool_age_seconds", "How long the oldest of them has waited, at most.", func(s spool.State) float64 { return s.Age.Seconds() })
	gauge("waypost_spool_bytes", "The spool's size on disk.", func(s spool.State) float64 { return float64(s.Used) })
	gauge("waypost_spool_limit_bytes", "The size at which the spool drops clicks.", func(s spool.State) float64 { return float64(s.Size) })

	dropped := func(reason string, read func(spool.State) int64) {
		with.NewCounterFunc(prometheus.CounterOpts{
			Name: "waypost_clicks_dropped_total", Help: "Clicks that were lost: the spool or the disk was full, or a record was damaged.",
			ConstLabels: prometheus.Labels{"reason": reason},
		}, func() float64 { return float64(read(s.State())) })
	}
	dropped("full", func(s spool.State) int64 { return s.Dropped })
	dropped("damaged", func(s spool.State) int64 { return s.Damaged })

	return &metrics{
		stored:   with.NewCounter(prometheus.CounterOpts{Name: "waypost_clicks_stored_total", Help: "Clicks that analytics has confirmed."}),
		failures: with.NewCounter(prometheus.CounterOpts{Name: "waypost_click_batch_failures_total", Help: "Attempts to store a batch that failed, and will be repeated."}),
		duration: with.NewHistogram(prometheus.HistogramOpts{Name: "waypost_click_batch_duration_seconds", Help: "How long storing a batch took."}),
	}
}
