package linkfile

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"waypost/shared/fault"
)

const (
	// longestHeader is the size of the longest line that is tried as a header.
	longestHeader = 32 << 10
	// noSeparator reads a file of one column, in which a URL may hold any of the others.
	noSeparator = '\x1f'
)

var jsonMember = regexp.MustCompile(`"\w+"\s*:`)

func (r *reader) csv(text *bufio.Reader) error {
	in := &lines{file: text}
	t, err := r.findHeader(in)
	if err != nil {
		return err
	}
	r.Format = t.name
	r.noteIgnored(t.line, t.header)
	parser := newParser(in, t.separator)
	for in.beginRow() == nil {
		first := in.row[0]
		var cells []string
		err := errLongRow
		if in.size <= MaxRow {
			cells, err = parser.Read()
		}
		if err != nil && in.failure() != nil {
			break
		}
		if errors.Is(err, csv.ErrBareQuote) && len(in.row) == 1 {
			cells, err = splitLine(first.text, t.separator)
		}
		if err != nil {
			in.putBack(in.row[1:])
			err = r.fail(first.number, unreadable(err, len(in.row)))
		} else {
			err = r.tableRow(t, first.number, in.size, cells)
		}
		if err != nil {
			return err
		}
	}
	return in.failure()
}

func unreadable(err error, lines int) error {
	if errors.Is(err, errLongRow) && lines == 1 {
		return fault.New(fault.TooLarge, "A row has at most %d MiB.", MaxRow>>20)
	}
	return refuse(`A quotation mark in this row is not closed, or text follows the closing one. Inside a quoted cell, write " as "".`)
}

// findHeader takes the line, and the separator, that give the most known columns. It leaves in at the line after.
func (r *reader) findHeader(in *lines) (*table, error) {
	var top []line
	var best *table
	separators := []rune{noSeparator, ',', ';', '\t', '|'}
	for size := 0; len(top) < headerWithin && size < MaxRow; {
		next, err := in.next()
		if err != nil {
			break
		}
		top, size = append(top, next), size+len(next.text)
		if declared, ok := declaredSeparator(next.text); ok {
			separators = append(separators, declared)
		}
		for _, separator := range separators {
			if t := asHeader(next, separator); t.betterThan(best) {
				best = t
			}
		}
	}
	switch {
	case in.failure() != nil:
		return nil, in.failure()
	case !slices.ContainsFunc(top, hasText):
		return nil, refuse("The file is empty.")
	case best == nil && slices.ContainsFunc(top, func(l line) bool { return jsonMember.Match(l.text) }):
		return nil, refuse("This looks like JSON, but does not begin with { or [. Remove what stands before it, such as a comment.")
	case best == nil:
		return nil, refuse(`No header with a "url" column is in the first %d lines. Name the columns in the first row, and save the file as .xlsx or "CSV UTF-8".`, headerWithin)
	}
	if above := slices.IndexFunc(top[:best.line-1], hasText); above >= 0 {
		r.noteAboveHeader(above+1, best)
	}
	in.putBack(top[best.line:])
	return best, best.err
}

func hasText(l line) bool {
	_, declares := declaredSeparator(l.text)
	return !declares && len(bytes.Trim(l.text, " \t\n,;")) > 0
}

// declaredSeparator reads the "sep=;" line by which some programs tell Excel the separator.
func declaredSeparator(text []byte) (rune, bool) {
	rest, ok := bytes.CutPrefix(bytes.Trim(text, "\" \n"), []byte("sep="))
	separator, _ := utf8.DecodeRune(rest)
	return separator, ok
}

// asHeader returns nil unless the line names a destination column.
func asHeader(l line, separator rune) *table {
	if len(l.text) > longestHeader || bytes.ContainsRune(l.text, 0) {
		return nil
	}
	titles, err := splitLine(l.text, separator)
	if err != nil {
		return nil
	}
	return newTable(l.number, titles, separator)
}

func newParser(in io.Reader, separator rune) *csv.Reader {
	parser := csv.NewReader(in)
	parser.Comma, parser.FieldsPerRecord, parser.ReuseRecord = separator, -1, true
	// The parser would take the tabs around an empty cell for leading space.
	parser.TrimLeadingSpace = separator != '\t' && separator != ' '
	return parser
}

// splitLine reads one line as spreadsheets do, which take the mark in 5" disk as text.
// Across lines that leniency would let an unclosed quotation mark swallow rows unnoticed.
func splitLine(text []byte, separator rune) ([]string, error) {
	parser := newParser(bytes.NewReader(text), separator)
	parser.LazyQuotes = true
	cells, err := parser.Read()
	if err == nil && strings.HasSuffix(cells[len(cells)-1], "\n") {
		return nil, csv.ErrQuote
	}
	return cells, err
}
