package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"syscall"
	"time"

	"waypost/cmd/waypost/internal/backup"
	"waypost/cmd/waypost/internal/terminal"
	"waypost/shared/store"
	"waypost/shared/wholefile"
)

type backupCommand struct {
	File    string  `arg:"" optional:"" help:"The archive to write, or - for standard output (default: waypost-DATE-TIME.jsonl.gz)."`
	Force   bool    `env:"-" help:"Replace the file if it exists."`
	Storage storage `embed:""`
}

func (c *backupCommand) Run(ctx context.Context) error {
	if c.File == "" {
		c.File = time.Now().UTC().Format("waypost-20060102-150405.jsonl.gz")
	}
	if err := c.check(); err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM) // so that no partial file is left
	defer stop()

	var contents backup.Contents
	write := func(to io.Writer) error {
		counter, done := terminal.Progress(os.Stderr, "Backing up", 0)
		defer done()
		return c.Storage.withExisting(ctx, slog.Default(), func(stores store.Stores) (err error) {
			contents, err = backup.Write(ctx, stores, io.MultiWriter(to, counter))
			return err
		})
	}
	if c.File == "-" {
		return write(os.Stdout)
	}
	if err := wholefile.Save(c.File, 0o600, write); err != nil {
		return err
	}
	_, err := fmt.Printf("Wrote %s (%v).\n", c.File, contents)
	return err
}

func (c *backupCommand) check() error {
	existing, err := os.Stat(c.File)
	switch {
	case c.File == "-" && terminal.Width(os.Stdout) > 0:
		return errors.New("standard output is a terminal: redirect it, or name a file")
	case c.File == "-" || err != nil:
		return nil
	case !existing.Mode().IsRegular():
		return fmt.Errorf("%s is not a file: name the archive itself", c.File)
	case !c.Force:
		return fmt.Errorf("%s exists: choose another name, or replace it with --force", c.File)
	}
	return nil
}
