// Package linkfile reads the files in which people bring links, and writes Waypost's own.
//
// A file's layout is recognised from its column names. CSV, JSON and SQL dumps are streamed,
// and a workbook is read in memory, within fixed limits. Where a cell could mean two
// things, its row fails with a message that names the cell and the remedy. Whether a link may be
// stored is for the caller to decide.
package linkfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"waypost/shared/fault"
	"waypost/shared/link"
)

const (
	// MaxRow is the longest row of a CSV file or link of a JSON file, in bytes.
	// A link with every option at its limit fits several times.
	MaxRow = 1 << 20
	// Version is the newest version of Waypost's own layout.
	Version = 1

	maxFileNotes = 50
)

var startsAsJSON = regexp.MustCompile(`^\s*(\{|\[\s*[{\]])`)

// Entry is one link of a file, or the reason why a row gave none.
type Entry struct {
	// Line is where the row begins, counted from 1. Entries from one row share it.
	Line int
	// Link has no id or owner and is not cleaned. Its key is empty if the row has none,
	// and its domain is the host that the file names.
	Link link.Link
	// Spent is how many of the link's limited visits are used.
	Spent int64
	// Notes tell what could not be carried over.
	Notes []string
	// Size is the length of the row in bytes, by which a caller can bound what it holds.
	Size int
	// Specified says which details the row states, even if as empty.
	Specified Specified
	// Implied says which of the link's options the row does not state.
	Implied Implied
	// Source is set in a file that may hold the link's single clicks.
	Source *Source
	Err    error
}

// Specified tells a detail that a row leaves empty from one that its file has no column for.
type Specified struct{ Title, Tags, Expiry, Options bool }

// Note is a remark on a file that does not stop a link.
type Note struct {
	Line    int    `json:"line"`
	Message string `json:"message"`
}

// Summary describes a file that was read.
type Summary struct {
	// Format names the layout, such as "shlink" or "plain".
	Format string
	// Notes tell which parts of the file were left out.
	Notes []Note
}

// Read calls each for every link and every bad row of the file, and click for every single click, in order, and stops when
// one fails. It returns a fault when the file as a whole is unusable, and the file's own error
// when it cannot be read to its end.
func Read(file io.Reader, order DateOrder, each func(Entry) error, click func(Click) error) (Summary, error) {
	text, start, err := peekText(file)
	if err != nil {
		return Summary{}, err
	}
	r := reader{order: order, each: each, click: click}
	switch history := r.readerOfHistory(start); {
	case history != nil:
		err = history(text)
	case bytes.HasPrefix(start, []byte(gzipSignature)):
		err = r.gzip(text)
	case bytes.HasPrefix(start, []byte(zipSignature)), bytes.HasPrefix(start, []byte(oleSignature)):
		err = r.workbook(text)
	case startsAsJSON.Match(start):
		err = r.json(text)
	default:
		err = r.csv(text)
	}
	return r.Summary, err
}

// peekText returns the file as UTF-8, and its first bytes.
func peekText(file io.Reader) (text *bufio.Reader, start []byte, err error) {
	text = bufio.NewReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	if start, err = text.Peek(text.Size()); errors.Is(err, io.EOF) {
		err = nil
	}
	return text, start, err
}

// readerOfHistory returns the reader for a format with single clicks, or nil if the file starts like none.
func (r *reader) readerOfHistory(start []byte) func(*bufio.Reader) error {
	switch {
	case bytes.HasPrefix(start, shlinkAPIStart):
		return r.shlinkAPI
	case startsAsSQL.Match(start):
		return r.yourls
	}
	return nil
}

// reader holds the state of one pass through a file.
type reader struct {
	Summary
	order DateOrder
	each  func(Entry) error
	click func(Click) error
}

func (r *reader) fail(line int, err error) error {
	return r.each(Entry{Line: line, Err: err})
}

// note records a remark on the file, once.
func (r *reader) note(line int, format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	if len(r.Notes) < maxFileNotes && !slices.ContainsFunc(r.Notes, func(n Note) bool { return n.Message == message }) {
		r.Notes = append(r.Notes, Note{line, message})
	}
}

func (r *reader) noteIgnored(line int, h *header) {
	for _, name := range h.unknown {
		r.note(line, "%.40q is not a column that Waypost knows, so its values were left out.", name)
	}
}

// emit passes a row's links, or its error, to the caller.
func (r *reader) emit(line, size int, row *row) error {
	// A row of totals adds up the versions too.
	if err := checkVersion(row.cells[fieldVersion]); err != nil && row.cells[fieldURL] != "" {
		return err
	}
	r.clearPlaceholders(line, row)
	entries, err := row.entries(r.order)
	if err != nil {
		return r.fail(line, err)
	}
	for _, f := range []field{fieldComment, fieldDescription} {
		if text := row.cells[f]; text != "" && text != row.title() {
			r.note(line, "A link has one title and no description, so %.40q was left out where a row has both.", row.names[f])
		}
	}
	for _, e := range entries {
		e.Line, e.Size = line, size
		if err := r.each(e); err != nil {
			return err
		}
	}
	return nil
}

func checkVersion(cell string) error {
	if version, err := parseCount(cell); err == nil && version > Version {
		return refuse("This export has format version %d, and this Waypost knows up to version %d. Upgrade Waypost.", version, Version)
	}
	return nil
}

func refuse(format string, args ...any) *fault.Error {
	return fault.New(fault.InvalidRequest, format, args...)
}

func notUnicode() error {
	return refuse("This row is not valid Unicode text. Save the file as UTF-8 (in a spreadsheet: \"CSV UTF-8\") and import it again.")
}
