package service

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"waypost/shared/fault"
	"waypost/shared/link"
	"waypost/shared/store"
)

const (
	editAttempts    = 30
	publishDeadline = time.Second
)

// changing runs write, which changes what holds the names in the catalog, so that no edge keeps
// the old value. The markers go first, so nothing is left to finish if this process dies.
func (s *Service) changing(ctx context.Context, write func(context.Context) error, names ...link.Name) error {
	// A client that hangs up must not stop a change between two of its writes.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), store.WriteDeadline)
	defer cancel()
	if err := s.stores.Cache.MarkChanging(ctx, topics(names)...); err != nil {
		return fault.Away(fmt.Errorf("marking a key as changing: %w", err))
	}
	return write(ctx)
}

// announce tells the edges of new names, which they may have cached as unknown.
func (s *Service) announce(ctx context.Context, names ...link.Name) {
	if len(names) > 0 {
		s.publish(ctx, topics(names)...)
	}
}

// publish only logs a failure: the change is stored, and an edge that lost its notices rechecks by itself.
func (s *Service) publish(ctx context.Context, topics ...string) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), publishDeadline)
	defer cancel()
	if err := s.stores.Cache.Publish(ctx, topics...); err != nil {
		s.log.Warn("the edges were not told of a change", "error", err)
	}
}

func topics(names []link.Name) []string {
	spelled := make([]string, len(names))
	for i, name := range names {
		spelled[i] = name.String()
	}
	return spelled
}

// untilFresh repeats attempt, which reads a record and replaces it, while other writers come between.
func untilFresh(ctx context.Context, attempt func() error) error {
	for n := range editAttempts {
		if err := attempt(); !errors.Is(err, store.ErrStale) {
			return err
		}
		select {
		case <-ctx.Done():
			return fault.Away(ctx.Err())
		case <-time.After(rand.N(time.Duration(n+1) * 5 * time.Millisecond)): //nolint:gosec // jitter
		}
	}
	return fault.Away(store.ErrStale)
}
