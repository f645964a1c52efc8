package linkfile

import (
	"bytes"
	"errors"
	"io"
)

// window holds what a json.Decoder has read past the last value, to count lines and to bound a value's size.
type window struct {
	file io.Reader
	held bytes.Buffer
	// offset and line are those of the first byte held, and last is the byte before it.
	offset int64
	line   int
	last   byte
	err    error
}

func (w *window) Read(p []byte) (int, error) {
	if w.held.Len() > MaxRow {
		return 0, errLongRow
	}
	n, err := w.file.Read(p)
	w.held.Write(p[:n])
	if !errors.Is(err, io.EOF) && w.err == nil {
		w.err = err
	}
	return n, err
}

// lineAt returns the line of an offset, and discards the bytes before it.
func (w *window) lineAt(offset int64) int {
	for _, c := range w.held.Next(int(offset - w.offset)) {
		if c == '\r' || c == '\n' && w.last != '\r' {
			w.line++
		}
		w.last = c
	}
	w.offset = offset
	return w.line
}
