// Package cluster joins MongoDB, Redis and ClickHouse into the stores of one installation.
package cluster

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"

	"waypost/shared/setting"
	"waypost/shared/store"
	"waypost/shared/store/clickhouse"
	"waypost/shared/store/mongodb"
	"waypost/shared/store/redis"
)

// Cluster is the connections to the engines.
type Cluster struct {
	Stores store.Stores

	engines []flagged
	catalog *mongodb.Client
	live    *redis.Client
	log     *slog.Logger
}

// engine is what the clients of the three engines have in common.
type engine interface {
	Migrate(ctx context.Context) error
	CheckVersion(ctx context.Context) error
	Close() error
}

// flagged is an engine and the setting that names it.
type flagged struct {
	engine
	flag string
}

// Open reads the URLs and waits for no engine, so an edge can start while they are unavailable.
func Open(urls setting.Engines, log *slog.Logger) (*Cluster, error) {
	if err := urls.Check(); err != nil {
		return nil, err
	}
	redis.LogTo(log)
	c := &Cluster{log: log}
	if err := c.open(urls); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

func (c *Cluster) open(urls setting.Engines) (err error) {
	if c.catalog, err = add(c, "--mongo-url", urls.MongoURL, mongodb.Open); err != nil {
		return err
	}
	c.Stores.Catalog = c.catalog.Catalog()

	if c.live, err = add(c, "--redis-url", urls.RedisURL, redis.Open); err != nil {
		return err
	}
	c.Stores.Live = c.live.Live()

	if c.Stores.Analytics, err = add(c, "--clickhouse-url", urls.ClickHouseURL, clickhouse.Open); err != nil {
		return err
	}

	if urls.CacheURL != "" {
		cache, err := add(c, "--cache-url", urls.CacheURL, redis.Open)
		if err != nil {
			return err
		}
		c.Stores.Cache = cache.Live().Cache
	}
	return nil
}

func add[E engine](c *Cluster, flag, url string, open func(string) (E, error)) (E, error) {
	e, err := open(url)
	if err != nil {
		return e, fmt.Errorf("%s: %w", flag, err)
	}
	c.engines = append(c.engines, flagged{e, flag})
	return e, nil
}

// Migrate creates or updates every schema, and logs the settings under which Redis could lose a vote.
// Several processes may call it at once, and again after it failed with fault.Away.
func (c *Cluster) Migrate(ctx context.Context) error {
	if err := c.onEach(ctx, engine.Migrate); err != nil {
		return err
	}
	warnings, err := c.live.DurabilityWarnings(ctx)
	for _, warning := range warnings {
		c.log.WarnContext(ctx, warning, "setting", "--redis-url")
	}
	return err
}

// CheckVersions only reads. It returns store.NewerError if any engine that answers holds the format
// of a later release, else fault.Away if one does not answer. A schema that is not there yet is fine.
func (c *Cluster) CheckVersions(ctx context.Context) error {
	return c.onEach(ctx, engine.CheckVersion)
}

// CheckInstalled is CheckVersions, and also refuses a catalog that was never migrated.
func (c *Cluster) CheckInstalled(ctx context.Context) error {
	if err := c.CheckVersions(ctx); err != nil {
		return err
	}
	if err := c.catalog.CheckInstalled(ctx); err != nil {
		return fmt.Errorf("--mongo-url: %w", err)
	}
	return nil
}

func (c *Cluster) onEach(ctx context.Context, do func(engine, context.Context) error) error {
	failures := make([]error, len(c.engines))
	var all sync.WaitGroup
	for i, e := range c.engines {
		all.Go(func() {
			if err := do(e.engine, ctx); err != nil {
				failures[i] = fmt.Errorf("%s: %w", e.flag, err)
			}
		})
	}
	all.Wait()
	// A retry helps with an unavailable engine but not with a schema that is too new, so that error takes precedence.
	for _, err := range failures {
		if _, newer := errors.AsType[*store.NewerError](err); newer {
			return err
		}
	}
	return errors.Join(failures...)
}

// Close closes the connections.
func (c *Cluster) Close() (err error) {
	for _, e := range c.engines {
		err = errors.Join(err, e.Close())
	}
	return err
}
