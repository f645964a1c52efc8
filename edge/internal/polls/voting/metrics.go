package voting

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"waypost/shared/fault"
	"waypost/shared/store"
)

type metrics struct {
	counted, changed, repeated, invalid prometheus.Counter
	refused                             map[fault.Code]prometheus.Counter
	batchSize, batchSeconds             prometheus.Histogram
}

func newMetrics(registry prometheus.Registerer) *metrics {
	with := promauto.With(registry)
	outcome := with.NewCounterVec(prometheus.CounterOpts{
		Name: "waypost_votes_total", Help: "Votes on polls that exist, by what became of them.",
	}, []string{"outcome"}).WithLabelValues
	m := &metrics{
		counted: outcome("counted"), changed: outcome("changed"), repeated: outcome("repeated"), invalid: outcome("invalid"),
		refused: map[fault.Code]prometheus.Counter{},
		batchSize: with.NewHistogram(prometheus.HistogramOpts{
			Name: "waypost_vote_batch_size", Help: "Votes sent to the live store together.", Buckets: prometheus.ExponentialBuckets(1, 2, 12),
		}),
		batchSeconds: with.NewHistogram(prometheus.HistogramOpts{
			Name: "waypost_vote_batch_duration_seconds", Help: "Time that the live store took for one batch of votes.",
			Buckets: prometheus.ExponentialBuckets(1e-4, 3, 11),
		}),
	}
	for _, code := range []fault.Code{fault.AlreadyVoted, fault.PollClosed, fault.InvalidInvite, fault.RateLimited, fault.Unavailable, fault.Internal} {
		m.refused[code] = outcome(string(code))
	}
	return m
}

func (m *metrics) count(outcome store.Outcome, err error) {
	counter := m.counted
	switch {
	case err != nil:
		if counter = m.refused[fault.From(err).Code]; counter == nil {
			counter = m.invalid
		}
	case outcome == store.Replaced:
		counter = m.changed
	case outcome == store.Repeated:
		counter = m.repeated
	}
	counter.Inc()
}
