package shlink

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
)

// line is a link, or a visit of the link before it. The server reads these in its package linkfile.
type line struct {
	Format string          `json:"format,omitempty"`
	Link   json.RawMessage `json:"link,omitempty"`
	Rules  json.RawMessage `json:"rules,omitempty"`
	Visit  *visit          `json:"visit,omitempty"`
}

// Bundle is a temporary file of whole links with their rules and visits, which the server imports in one request.
// A link is never split, because the server tells new visits by counting those of each second.
// Each write is a gzip member of its own, so the file can be cut back to any earlier size.
type Bundle struct {
	file   *os.File
	packer *gzip.Writer
	extent
	// Links are those in the file, in order.
	Links []Bundled
}

// extent is how much a bundle holds.
type extent struct {
	size  int64
	lines int
	// Visits counts those of all its links.
	Visits int
}

// Bundled is a link in a bundle.
type Bundled struct {
	Link
	// Line is the link's, counted from 1. Its visits follow.
	Line int
}

// NewBundle returns an empty bundle, which must be closed.
func NewBundle() (*Bundle, error) {
	file, err := os.CreateTemp("", "waypost-shlink-")
	if err != nil {
		return nil, err
	}
	_ = os.Remove(file.Name()) // so that a kill leaves nothing, where the system allows it
	return &Bundle{file: file, packer: gzip.NewWriter(nil)}, nil
}

// Close deletes the file.
func (b *Bundle) Close() {
	_ = b.file.Close() // nothing in it is needed any more
	_ = os.Remove(b.file.Name())
}

// Clear empties the bundle.
func (b *Bundle) Clear() { b.extent, b.Links = extent{}, nil }

// Open returns the bundle's content.
func (b *Bundle) Open() *io.SectionReader { return io.NewSectionReader(b.file, 0, b.size) }

// Add reads a link's rules and visits into the bundle, and calls progress after each page of them.
// After ErrNoVisits the bundle has the link without its visits, and after any other error it is as it was.
func (b *Bundle) Add(ctx context.Context, from *Client, l Link, progress func()) error {
	rules, err := from.rules(ctx, &l)
	if err != nil {
		return err
	}
	before, head := b.extent, []line{{Link: l.Raw, Rules: rules}}
	if b.lines == 0 {
		head = append([]line{{Format: "shlink-api"}}, head...)
	}
	if err := b.write(head); err != nil {
		return err
	}
	withoutVisits := b.extent
	err = from.eachVisit(ctx, &l, func(visits []visit) error {
		lines := make([]line, len(visits))
		for i := range visits {
			lines[i].Visit = &visits[i]
		}
		b.Visits += len(visits)
		progress()
		return b.write(lines)
	}, func() { b.extent = withoutVisits })
	if errors.Is(err, ErrNoVisits) {
		b.extent = withoutVisits
	} else if err != nil {
		b.extent = before
		return err
	}
	b.Links = append(b.Links, Bundled{l, withoutVisits.lines})
	return err
}

func (b *Bundle) write(lines []line) error {
	var packed bytes.Buffer
	b.packer.Reset(&packed)
	encoder := json.NewEncoder(b.packer)
	for _, l := range lines {
		if err := encoder.Encode(l); err != nil {
			return err
		}
	}
	_ = b.packer.Close() // a buffer takes every write
	if _, err := b.file.WriteAt(packed.Bytes(), b.size); err != nil {
		return err
	}
	b.size, b.lines = b.size+int64(packed.Len()), b.lines+len(lines)
	return nil
}
