package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"waypost/shared/secret"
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
	return s.open(ctx, log, (*cluster.Cluster).Migrate, use)
}

// open is with, for a caller that chooses what is done to the engines before they are used.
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

// keptSecret returns the secret in a standalone folder, and makes it the first time.
func keptSecret(dir string) (secret.Key, error) {
	path := filepath.Join(dir, "secret")
	kept, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || (err == nil && len(kept) == 0) { // empty after a power cut during the first start
		kept = []byte(rand.Text() + rand.Text() + "\n")
		if err = os.MkdirAll(dir, 0o700); err == nil {
			err = os.WriteFile(path, kept, 0o600)
		}
	}
	if err != nil {
		return "", fmt.Errorf("--data-dir: keeping the secret: %w", err)
	}
	return secret.Key(strings.TrimSpace(string(kept))), nil
}
