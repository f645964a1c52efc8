package certificates

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/time/rate"

	"waypost/control/internal/parallel"
	"waypost/shared/store"
)

const (
	pollEvery = time.Second
	// maxOrders is how many run at once in one control, so that an unreachable domain does not hold up the others.
	maxOrders = 4
	// maxRequests is how many of the edges' requests may wait. An edge repeats one that was dropped.
	maxRequests = 64
)

// Run takes the edges' requests and orders what is due, until ctx ends.
func (s *Service) Run(ctx context.Context) {
	requests := make(chan string, maxRequests)
	var listening sync.WaitGroup
	defer listening.Wait()
	listening.Go(func() { s.listen(ctx, requests) })

	warnings := rate.Sometimes{Interval: time.Minute}
	report := func(err error) {
		if err != nil && ctx.Err() == nil && !errors.Is(err, errTaken) && !errors.Is(err, store.ErrNotFound) {
			warnings.Do(func() { s.Log.Warn("cannot keep the certificates up to date", "error", err) })
		}
	}
	var orders errgroup.Group
	orders.SetLimit(maxOrders)
	defer func() { _ = orders.Wait() }() // each reports its own error
	ticker := time.NewTicker(pollEvery)
	defer ticker.Stop()
	for reviewed := false; ctx.Err() == nil; {
		if !reviewed {
			err := s.reorderOutdated(ctx)
			reviewed = err == nil
			report(err)
		}
		due, err := s.table.Due(ctx, store.Where{}, s.Now(), maxOrders)
		report(err)
		for _, c := range due {
			orders.TryGo(func() error {
				report(parallel.Recover(func() error { return s.renew(ctx, c.Host) }))
				return nil
			})
		}
		select {
		case <-ctx.Done():
		case <-ticker.C:
		case host := <-requests:
			report(s.request(ctx, host))
		}
	}
}

// listen passes on the hosts that edges ask for, until ctx ends.
func (s *Service) listen(ctx context.Context, requests chan<- string) {
	heard := func(topic string) {
		if host, ok := strings.CutPrefix(topic, store.CertificateTopic); ok {
			select {
			case requests <- host:
			default:
			}
		}
	}
	warnings := rate.Sometimes{Interval: time.Minute}
	for {
		if err := s.notices.Watch(ctx, heard, func() {}); ctx.Err() == nil {
			warnings.Do(func() { s.Log.Warn("cannot hear the edges' requests for new certificates", "error", err) })
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(pollEvery):
		}
	}
}
