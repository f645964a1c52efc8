package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"

	"waypost/shared/setting"
	"waypost/shared/store"
	"waypost/shared/store/cluster"
	"waypost/shared/store/sqlite"
)

// storage says where an installation's data is, for the commands that work on it directly.
type storage struct {
	DataDir string          `default:"waypost-data" placeholder:"DIR" help:"The folder of a standalone installation (default: ${default})."`
	Engines setting.Engines `embed:""`
}

// with opens and migrates the stores, on the engines if any is named and else in the folder, and calls use.
func (s storage) with(ctx context.Context, log *slog.Logger, use func(store.Stores) error) error {
	return s.open(ctx, log, (*cluster.Cluster).Migrate, ifWhole(ctx, use))
}

// withExisting is like with, for stores that a server has used. A mistyped folder or
// database is then an error, and not an empty backup or an invitation that no server accepts.
func (s storage) withExisting(ctx context.Context, log *slog.Logger, use func(store.Stores) error) error {
	if _, err := os.Stat(filepath.Join(s.DataDir, sqlite.CatalogFile)); err != nil && !s.Engines.Given() {
		return fmt.Errorf("--data-dir: there is no installation; give the server's folder, or its engines: %w", err)
	}
	return s.open(ctx, log, (*cluster.Cluster).CheckInstalled, ifWhole(ctx, use))
}

// withUnfinished is like with, but also opens stores that hold an unfinished restore. Only a restore may use it.
func (s storage) withUnfinished(ctx context.Context, log *slog.Logger, use func(store.Stores) error) error {
	return s.open(ctx, log, (*cluster.Cluster).Migrate, use)
}

func ifWhole(ctx context.Context, use func(store.Stores) error) func(store.Stores) error {
	return func(stores store.Stores) error {
		if err := stores.CheckRestored(ctx); err != nil {
			return err
		}
		return use(stores)
	}
}

func (s storage) open(ctx context.Context, log *slog.Logger, prepare func(*cluster.Cluster, context.Context) error, use func(store.Stores) error) error {
	if !s.Engines.Given() {
		folder, err := sqlite.Open(ctx, s.DataDir)
		if err != nil {
			return fmt.Errorf("--data-dir: %w", err)
		}
		return errors.Join(use(folder.Stores), folder.Close())
	}
	if err := s.Engines.Check(); err != nil {
		return err
	}
	engines, err := cluster.Open(s.Engines, log)
	if err != nil {
		return err
	}
	if err = prepare(engines, ctx); err == nil {
		err = use(engines.Stores)
	}
	return errors.Join(err, engines.Close())
}
