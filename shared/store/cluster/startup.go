package cluster

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/time/rate"

	"waypost/shared/fault"
	"waypost/shared/store"
)

const (
	startRetry = 500 * time.Millisecond
	// firstLook is how long an edge waits to learn the schemas' versions before it serves anyway.
	firstLook = time.Second
)

// WhileMigrating migrates the schemas and calls serve, unless a restore is unfinished. It waits only for the catalog, where no key
// is unique before that. Another engine that is unavailable is migrated when it comes back, and serve is stopped if that fails.
func (c *Cluster) WhileMigrating(ctx context.Context, serve func(context.Context) error) error {
	if err := c.untilAnswered(ctx, c.catalog.Migrate); err != nil {
		return fmt.Errorf("--mongo-url: %w", err)
	}
	if err := c.untilAnswered(ctx, c.Stores.CheckRestored); err != nil {
		return err
	}
	switch err := c.Migrate(ctx); {
	case ctx.Err() != nil:
		return nil
	case err == nil:
		return serve(ctx)
	case !fault.Is(err, fault.Unavailable):
		return err
	}
	both, ctx := errgroup.WithContext(ctx)
	both.Go(func() error { return c.untilAnswered(ctx, c.Migrate) })
	both.Go(func() error { return serve(ctx) })
	return both.Wait()
}

// untilAnswered repeats migrate for as long as an engine is unavailable. It returns nil if ctx ends first.
func (c *Cluster) untilAnswered(ctx context.Context, migrate func(context.Context) error) error {
	warnings := rate.Sometimes{Interval: 30 * time.Second}
	for {
		err := migrate(ctx)
		if ctx.Err() != nil {
			return nil
		}
		if !fault.Is(err, fault.Unavailable) {
			return err
		}
		warnings.Do(func() { c.log.Warn("waiting for the engines", "error", err) })
		select {
		case <-ctx.Done():
		case <-time.After(startRetry):
		}
	}
}

// WhileKnown calls serve, unless a schema is newer than this program or a restore is unfinished.
// When the engines are unavailable it calls serve at once, and stops it if they come back with such data.
func (c *Cluster) WhileKnown(ctx context.Context, serve func(context.Context) error) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	verdict := make(chan error, 1)
	go func() { verdict <- c.awaitVersions(ctx, stop) }()
	select {
	case err := <-verdict:
		if err != nil {
			return err
		}
		return serve(ctx)
	case <-time.After(firstLook):
	}
	err := serve(ctx)
	stop()
	return errors.Join(<-verdict, err)
}

func (c *Cluster) awaitVersions(ctx context.Context, refuse func()) error {
	for {
		err := c.CheckVersions(ctx)
		if _, newer := errors.AsType[*store.NewerError](err); newer {
			refuse()
			return err
		}
		restored := c.Stores.CheckRestored(ctx)
		if _, unfinished := errors.AsType[store.UnfinishedRestore](restored); unfinished {
			refuse()
			return restored
		}
		if err == nil && restored == nil {
			return nil
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(startRetry):
		}
	}
}
