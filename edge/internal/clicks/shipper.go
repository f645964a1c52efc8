package clicks

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"waypost/edge/internal/clicks/spool"
	"waypost/shared/background"
	"waypost/shared/click"
	"waypost/shared/click/classify"
	"waypost/shared/ops"
	"waypost/shared/store"
)

const (
	interval = time.Second
	// addTimeout bounds the wait for a store that has frozen.
	addTimeout = 15 * time.Second

	// maxLag is the age of the oldest click at which the shipper stops pausing.
	maxLag = 1800 * time.Millisecond
)

// Shipper classifies the clicks in a spool and stores them in analytics.
type Shipper struct {
	spool     *spool.Spool
	analytics store.Analytics
	converter *classify.Converter
	metrics   *metrics
	log       *slog.Logger

	// loaded is the batch that clicks were made from, kept while attempts to store it fail.
	loaded *spool.Batch
	clicks []click.Click
}

// NewShipper returns a shipper, and registers the metrics of the spool and of shipping.
func NewShipper(s *spool.Spool, analytics store.Analytics, classifier *classify.Classifier, env ops.Env) (*Shipper, error) {
	converter, err := classify.NewConverter(classifier, env.Secret)
	if err != nil {
		return nil, err
	}
	return &Shipper{spool: s, analytics: analytics, converter: converter, metrics: newMetrics(env.Metrics, s), log: env.Log}, nil
}

// Run syncs the spool and ships it, each once a second, until ctx ends.
// The two are apart so that a store that hangs does not stop the syncing.
func (s *Shipper) Run(ctx context.Context) {
	var tasks sync.WaitGroup
	tasks.Go(func() {
		s.repeat(ctx, s.spool.Rotated(), "the spool may drop clicks", func() error { return background.Aside(s.spool.Sync) })
	})
	s.repeat(ctx, nil, "clicks wait in the spool", func() error { return s.ship(ctx) })
	tasks.Wait()
}

// repeat runs the task once a second and on each signal from early. It logs failures under consequence.
func (s *Shipper) repeat(ctx context.Context, early <-chan struct{}, consequence string, task func() error) {
	warnings := rate.Sometimes{Interval: time.Minute}
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for {
		if err := task(); err != nil && ctx.Err() == nil {
			warnings.Do(func() { s.log.Warn(consequence, "error", err) })
		}
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		case <-early:
		}
	}
}

// Drain ships until the spool is empty or ctx ends. It is called after Run, once no more clicks come.
func (s *Shipper) Drain(ctx context.Context) error {
	for s.spool.State().Pending > 0 {
		if err := s.ship(ctx); err != nil {
			select {
			case <-ctx.Done():
				return fmt.Errorf("%d clicks stay in the spool until the next start: %w", s.spool.State().Pending, err)
			case <-time.After(interval / 4):
			}
		}
	}
	return nil
}

// ship stores the batches that are waiting, and then the one that is open.
func (s *Shipper) ship(ctx context.Context) error {
	for cut := false; ; {
		b := s.spool.Next()
		switch {
		case b != nil:
			if err := s.store(ctx, b); err != nil {
				s.metrics.failures.Inc()
				return err
			}
		case cut:
			return nil
		default:
			s.spool.Cut()
			cut = true
		}
	}
}

// pauseFunc returns a function that lets waiting requests run.
// Counting comes first, so there are no pauses while the spool is behind.
func (s *Shipper) pauseFunc(turns *background.Turns) func() {
	until := time.Now().Add(maxLag - s.spool.State().Age)
	return func() {
		if time.Now().Before(until) {
			turns.Pause()
		}
	}
}

func (s *Shipper) store(ctx context.Context, b *spool.Batch) error {
	var turns background.Turns
	defer turns.Close()
	retry, pause := s.loaded == b, s.pauseFunc(&turns)
	if !retry {
		s.loaded, s.clicks = nil, slices.Grow(s.clicks[:0], b.Len())
		if err := s.spool.Read(b, func(payload []byte) {
			if s.clicks = appendClick(s.clicks, s.converter, payload); len(s.clicks)%click.RunLength == 0 {
				pause()
			}
		}); err != nil {
			return err
		}
		s.loaded = b
	}
	if len(s.clicks) > 0 {
		ctx, cancel := context.WithTimeout(ctx, addTimeout)
		defer cancel()
		start := time.Now()
		if err := s.analytics.Add(ctx, click.Batch{ID: b.ID(), Clicks: s.clicks, Resent: retry || b.Recovered, Pause: pause}); err != nil {
			return fmt.Errorf("storing batch %s: %w", b.ID(), err)
		}
		s.metrics.stored.Add(float64(len(s.clicks)))
		s.metrics.duration.Observe(time.Since(start).Seconds())
	}
	return background.Aside(func() error { return s.spool.Done(b) })
}
