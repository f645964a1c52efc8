package backup

import (
	"compress/flate"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"waypost/shared/store"
)

// Why an archive is refused, beside store.NewerError.
var (
	ErrForeign = errors.New("the file is not a Waypost backup")
	ErrCutOff  = errors.New("the backup is cut off")
	ErrDamaged = errors.New("the backup is damaged")
)

// longestHeader bounds how much of some other gzip file is parsed.
const longestHeader = 4 << 10

// Verify reads a whole archive, and returns what it holds if Restore can read all of it.
func Verify(ctx context.Context, from io.Reader) (Contents, error) {
	return read(ctx, from, func(header) error { return nil }, func(entry) error { return nil })
}

// read passes the header to begin, and each entry to use. They are known to be intact only once read returns nil.
func read(ctx context.Context, from io.Reader, begin func(header) error, use func(entry) error) (Contents, error) {
	unpacked, err := gzip.NewReader(from)
	if errors.Is(err, gzip.ErrHeader) {
		return Contents{}, ErrForeign
	}
	if err != nil {
		return Contents{}, named(err)
	}
	lines, err := afterHeader(unpacked, begin)
	if err != nil {
		return Contents{}, err
	}
	tables := store.NewTables(nil).Names
	var seen Contents
	for ctx.Err() == nil {
		var e entry
		err := lines.Decode(&e)
		switch {
		case err != nil:
			return seen, blame(unpacked, fmt.Errorf("%w: %w", ErrDamaged, err))
		case e.End != nil:
			return seen, checkEnd(lines, unpacked, seen, *e.End)
		case e.Record != nil && !slices.Contains(tables, e.Record.Table):
			return seen, blame(unpacked, fmt.Errorf("%w: there is no table %.40q", ErrDamaged, e.Record.Table))
		}
		seen.count(e)
		if err := use(e); err != nil {
			return seen, err
		}
	}
	return seen, ctx.Err()
}

// afterHeader returns the decoder of the entries. It rejects unknown fields.
func afterHeader(unpacked io.Reader, begin func(header) error) (*json.Decoder, error) {
	var h header
	first := json.NewDecoder(io.LimitReader(unpacked, longestHeader))
	if err := first.Decode(&h); err != nil || h.Format != formatName {
		return nil, blame(unpacked, ErrForeign)
	}
	if h.Version > formatVersion {
		return nil, blame(unpacked, &store.NewerError{What: "the backup", Found: h.Version, Known: formatVersion})
	}
	lines := json.NewDecoder(io.MultiReader(first.Buffered(), unpacked))
	lines.DisallowUnknownFields()
	return lines, begin(h)
}

// checkEnd reads on to the end of the file, which is where the checksum is.
func checkEnd(lines *json.Decoder, unpacked io.Reader, seen, stated Contents) error {
	if _, err := lines.Token(); !errors.Is(err, io.EOF) {
		return blame(unpacked, fmt.Errorf("%w: something follows its end", ErrDamaged))
	}
	if seen != stated {
		return fmt.Errorf("%w: it holds %v, and should hold %v", ErrDamaged, seen, stated)
	}
	return nil
}

// blame prefers an error of the gzip stream to the parse error, since a damaged file also fails to parse.
func blame(unpacked io.Reader, inText error) error {
	if _, err := io.Copy(io.Discard, unpacked); err != nil {
		return named(err)
	}
	if errors.Is(inText, io.EOF) || errors.Is(inText, io.ErrUnexpectedEOF) {
		return ErrCutOff
	}
	return inText
}

func named(err error) error {
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return ErrCutOff
	case errors.Is(err, gzip.ErrChecksum), errors.Is(err, gzip.ErrHeader), errors.As(err, new(flate.CorruptInputError)):
		return fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return fmt.Errorf("reading the backup: %w", err)
}
