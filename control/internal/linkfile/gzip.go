package linkfile

import (
	"bufio"
	"compress/gzip"
	"errors"
	"io"

	"waypost/shared/fault"
)

const (
	gzipSignature = "\x1f\x8b"
	// MaxUnpacked is the most that a file packed with gzip may hold.
	MaxUnpacked = 4 << 30
)

// errCutShort is a file that arrived whole and ends too early. An upload that breaks off gives an error of its own.
var errCutShort = errors.New("the file is cut short")

// gzip reads a packed file with single clicks. A list of links is small enough as it is.
func (r *reader) gzip(packed *bufio.Reader) error {
	file := &unpacker{packed: &watchedReader{Reader: packed}}
	var err error
	if file.text, err = gzip.NewReader(file.packed); err != nil {
		err = file.explain(err)
	} else if text, start, peekErr := peekText(file); peekErr != nil {
		err = peekErr
	} else if read := r.readerOfHistory(start); read != nil {
		err = read(text)
	} else {
		err = refuse("Only an SQL dump may be packed with gzip. Unpack this file first.")
	}
	if errors.Is(err, errCutShort) {
		return refuse("The packed file is cut short. Pack it again.")
	}
	return err
}

// watchedReader keeps its last error.
type watchedReader struct {
	io.Reader
	err error
}

func (w *watchedReader) Read(p []byte) (n int, _ error) {
	n, w.err = w.Reader.Read(p)
	return n, w.err
}

// unpacker bounds the unpacked text, and tells the faults of the file from those of its upload.
type unpacker struct {
	packed *watchedReader
	text   io.Reader
	size   int64
}

func (u *unpacker) Read(p []byte) (int, error) {
	n, err := u.text.Read(p)
	if u.size += int64(n); u.size > MaxUnpacked {
		return 0, fault.New(fault.TooLarge, "A packed file holds at most %d GiB. Dump the table of links with a part of the click log at a time.", MaxUnpacked>>30)
	}
	return n, u.explain(err)
}

func (u *unpacker) explain(err error) error {
	switch {
	case err == nil || errors.Is(err, io.EOF) || err == u.packed.err: //nolint:errorlint // gzip passes the upload's error on as it is
		return err
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errCutShort
	}
	return refuse("The packed file is damaged. Pack it again.")
}
