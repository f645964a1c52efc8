package linkfile

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"
)

var errLongRow = errors.New("the row is too long")

// line is one line of a file, with "\n" for whatever ended it.
type line struct {
	number int
	text   []byte
}

// lines feeds a csv.Reader one line at a time, and remembers those of the current row. That bounds
// a row's size, and lets the lines that an unclosed quotation mark swallowed be read again.
type lines struct {
	file   *bufio.Reader
	number int
	// ahead were taken from the file and put back.
	ahead []line
	row   []line
	size  int
	// unread is the rest of the last line of row.
	unread []byte
	// err is the file's own, which a csv.Reader would hide behind a parse error.
	err error
}

func (l *lines) Read(p []byte) (int, error) {
	if len(l.unread) == 0 {
		next, err := l.next()
		if err != nil {
			return 0, err
		}
		l.row = append(l.row, next)
		if l.size += len(next.text); l.size > MaxRow {
			return 0, errLongRow
		}
		l.unread = next.text
	}
	n := copy(p, l.unread)
	l.unread = l.unread[n:]
	return n, nil
}

// beginRow forgets the row before and passes the blank lines after it.
func (l *lines) beginRow() error {
	for {
		next, err := l.next()
		if err != nil {
			return err
		}
		if len(bytes.TrimSpace(next.text)) > 0 {
			l.row, l.size, l.unread = append(l.row[:0], next), len(next.text), next.text
			return nil
		}
	}
}

func (l *lines) putBack(taken []line) {
	if len(taken) > 0 {
		l.ahead = slices.Concat(taken, l.ahead)
	}
}

// next returns a line that ends in LF, CRLF or CR. Of one longer than MaxRow it keeps enough to show that.
func (l *lines) next() (line, error) {
	if len(l.ahead) > 0 {
		next := l.ahead[0]
		l.ahead = l.ahead[1:]
		return next, nil
	}
	var text []byte
	for l.more() {
		chunk, _ := l.file.Peek(l.file.Buffered())
		end := bytes.IndexAny(chunk, "\r\n")
		if end >= 0 {
			chunk = chunk[:end]
		}
		if len(text) <= MaxRow {
			text = append(slices.Grow(text, len(chunk)+1), chunk...)
		}
		_, _ = l.file.Discard(len(chunk))
		if end >= 0 {
			l.passLineEnd()
			return l.numbered(text), nil
		}
	}
	if len(text) > 0 && errors.Is(l.err, io.EOF) {
		return l.numbered(text), nil
	}
	return line{}, l.err
}

func (l *lines) numbered(text []byte) line {
	l.number++
	return line{l.number, append(text, '\n')}
}

func (l *lines) passLineEnd() {
	if end, _ := l.file.ReadByte(); end == '\r' && l.more() {
		if after, _ := l.file.ReadByte(); after != '\n' {
			_ = l.file.UnreadByte()
		}
	}
}

// more reports whether a byte is buffered, and keeps the reason when none will be.
func (l *lines) more() bool {
	if l.err == nil {
		_, l.err = l.file.Peek(1)
	}
	return l.err == nil
}

// failure is the error that kept the file from being read to its end, if any.
func (l *lines) failure() error {
	if errors.Is(l.err, io.EOF) {
		return nil
	}
	return l.err
}
