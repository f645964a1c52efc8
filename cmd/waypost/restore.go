package main

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"

	"waypost/cmd/waypost/internal/backup"
	"waypost/cmd/waypost/internal/terminal"
	"waypost/shared/store"
)

type restoreCommand struct {
	File    string  `arg:"" help:"An archive from waypost backup."`
	Check   bool    `env:"-" help:"Only check that the archive is whole, and write nothing."`
	Storage storage `embed:""`
}

func (c *restoreCommand) Run(ctx context.Context) error {
	file, err := os.Open(c.File)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a file; the archive is read twice, so a pipe will not do", c.File)
	}
	pass := func(doing string, read func(io.Reader) error) error {
		counter, done := terminal.Progress(os.Stderr, doing, info.Size())
		defer done()
		return read(io.TeeReader(io.NewSectionReader(file, 0, info.Size()), counter))
	}

	var contents backup.Contents
	if err := pass("Checking", func(from io.Reader) (err error) {
		contents, err = backup.Verify(ctx, from)
		return err
	}); err != nil {
		return fmt.Errorf("%s: %w", c.File, err)
	}
	if c.Check {
		_, err := fmt.Printf("%s is whole (%v).\n", c.File, contents)
		return err
	}
	if err := c.Storage.withUnfinished(ctx, slog.Default(), func(stores store.Stores) error {
		return pass("Restoring", func(from io.Reader) error {
			return backup.Restore(ctx, stores, from, func(warning string) { slog.Warn(warning) })
		})
	}); err != nil {
		return err
	}
	_, err = fmt.Printf("Restored %s (%v).\nStart Waypost with the old --secret, so that polls know who has voted, and second factors and webhooks go on working.\n", c.File, contents)
	return err
}
