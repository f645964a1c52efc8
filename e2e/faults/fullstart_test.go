package faults

import (
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"waypost/e2e/stack"
)

func TestStandaloneStartsAndRedirectsOnAFullDisk(t *testing.T) {
	disk := mountSmallDisk(t)
	data := filepath.Join(disk, "data")
	s := stack.Start(t, stack.Options{Flags: []string{"--data-dir", data}})
	link := s.Client().Shorten(t, `{"url": "https://example.com/"}`)
	stack.Must(t, s.Control.Stop())
	ballast, err := os.Create(filepath.Join(disk, "ballast"))
	stack.Must(t, err)
	defer ballast.Close()
	fill := func() {
		if _, err := io.Copy(ballast, rand.Reader); !errors.Is(err, syscall.ENOSPC) {
			t.Fatalf("filling the disk: %v", err)
		}
	}
	fill()

	stack.Must(t, s.Control.Start(t.Context()))
	stack.Must(t, s.Client().Get(t, link.Path()).Leads(link.URL))
	stack.Must(t, s.Control.Stop())

	// Without the indexes of its logs, as in a folder that was copied, SQLite cannot read.
	indexes, err := filepath.Glob(filepath.Join(data, "*-shm"))
	stack.Must(t, err)
	for _, index := range indexes {
		stack.Must(t, os.Remove(index))
	}
	fill()
	if err := s.Control.Start(t.Context()); err == nil || !strings.Contains(err.Error(), "the disk is full") {
		t.Errorf("starting gave %v, want it to name the full disk", err)
	}
}
