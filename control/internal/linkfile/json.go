package linkfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"waypost/shared/fault"
)

var errAfterEnd = errors.New("more text follows the end of the document")

// document walks a JSON file: a list of links, or an object with one under "links", "data" or "items".
type document struct {
	*reading
	in      *window
	decoder *json.Decoder
	// own is set by the "format" of Waypost's own exports.
	own bool
	// listed counts the items read, and total is how many the file says there are.
	listed, total int64
	hasList       bool
	// header belongs to the item whose sorted member names are names. Most items repeat them.
	header *header
	names  []string
	// stopped is an error that is not the file's: the caller's, or a refusal of the whole.
	stopped error
}

func (r *reading) json(text io.Reader) error {
	d := document{reading: r, in: &window{file: text, line: 1}}
	d.decoder = json.NewDecoder(d.in)
	err := d.walk()
	if d.own {
		r.Format = ownFormat
	} else if r.Format == "" {
		r.Format = layouts[len(layouts)-1].name
	}
	switch {
	case d.stopped != nil:
		return d.stopped
	case d.in.err != nil:
		return d.in.err
	case err != nil:
		return d.broken(err)
	case !d.hasList:
		return refuse(`This JSON file has no list of links. It must be a list, or an object with one under "links", "data" or "items".`)
	case d.total > d.listed:
		r.note(1, "The file holds %d of %d links. Export and import the other pages too.", d.listed, d.total)
	}
	return nil
}

// broken reports a place after which nothing can be read.
func (d *document) broken(cause error) error {
	line := d.in.lineAt(d.decoder.InputOffset())
	err := refuse("The JSON is broken at or after line %d (%v), and the rest of the file was not read.", line, cause)
	switch {
	case errors.Is(cause, errLongRow):
		err = fault.New(fault.TooLarge, "A value after line %d has more than %d MiB, and the rest of the file was not read.", line, MaxRow>>20)
	case errors.Is(cause, io.EOF), errors.Is(cause, io.ErrUnexpectedEOF):
		err = refuse("The file is cut short after line %d. Export it again.", line)
	}
	if d.listed == 0 {
		return err
	}
	return d.fail(line, err)
}

func (d *document) walk() error {
	open, err := d.decoder.Token()
	if err != nil {
		return err
	}
	if open == json.Delim('[') {
		err = d.list()
	} else {
		err = d.members()
	}
	if err != nil || !d.hasList {
		return err
	}
	if _, err := d.decoder.Token(); !errors.Is(err, io.EOF) {
		return errAfterEnd
	}
	return nil
}

func (d *document) members() error {
	for d.decoder.More() {
		token, err := d.decoder.Token()
		if err != nil {
			return err
		}
		name, _ := token.(string)
		if err := d.member(fold(name)); err != nil {
			return err
		}
	}
	_, err := d.decoder.Token()
	return err
}

func (d *document) member(name string) error {
	if name == "links" || name == "data" || name == "items" {
		open, err := d.decoder.Token()
		if err == nil && open != json.Delim('[') {
			return errors.New(strconv.Quote(name) + " is not a list")
		}
		if err != nil {
			return err
		}
		return d.list()
	}
	raw, _, err := d.value()
	if err != nil {
		return err
	}
	switch text := cellOf(raw); name {
	case "format":
		d.own = text == ownFormat
	case "formatversion":
		d.stopped = checkVersion(text)
	case "total":
		d.total, _ = parseCount(text)
	}
	return d.stopped
}

func (d *document) list() error {
	d.hasList = true
	for d.decoder.More() {
		raw, line, err := d.value()
		if err != nil {
			return err
		}
		d.listed++
		if d.stopped = d.item(line, raw); d.stopped != nil {
			return d.stopped
		}
	}
	_, err := d.decoder.Token()
	return err
}

// value returns the next value and the line on which it begins.
func (d *document) value() (raw json.RawMessage, line int, err error) {
	if err := d.decoder.Decode(&raw); err != nil {
		return nil, 0, err
	}
	end := d.decoder.InputOffset()
	line = d.in.lineAt(end - int64(len(raw)))
	d.in.lineAt(end)
	return raw, line, nil
}

func (d *document) item(line int, raw json.RawMessage) error {
	if !utf8.Valid(raw) {
		return d.fail(line, notUnicode())
	}
	var members map[string]json.RawMessage
	if json.Unmarshal(raw, &members) != nil {
		return d.fail(line, refuse(`A link must be an object, such as {"url": "https://example.com"}.`))
	}
	if names := slices.Sorted(maps.Keys(members)); d.header == nil || !slices.Equal(names, d.names) {
		d.header, d.names = newHeader(names), names
		if d.own {
			d.header.layout = &layouts[0]
		}
		if d.Format == "" {
			d.Format = d.header.name
		}
		d.noteIgnored(line, d.header)
	}
	if d.header.err != nil {
		return d.fail(line, d.header.err)
	}
	row := row{header: d.header}
	for i, name := range d.names {
		f, value := d.header.fields[i], members[name]
		takesList := f == fieldTags || f == fieldRules || f == fieldVariants
		if f > fieldDropped && (value[0] == '{' || value[0] == '[' && !takesList) {
			return d.fail(line, refuse("%.40q cannot be a list or an object here.", name))
		}
		row.cells[f] = cellOf(value)
	}
	return d.emit(line, len(raw), &row)
}

// cellOf writes a value as a CSV file would hold it. Lists stay JSON.
func cellOf(value json.RawMessage) string {
	switch first := value[0]; {
	case first == '"' || first == 'n':
		var text string
		_ = json.Unmarshal(value, &text) // the decoder has checked it
		return strings.TrimSpace(text)
	case first >= '0' && first <= '9' && bytes.ContainsAny(value, ".eE"):
		// A program's exponent, unlike a spreadsheet's, hides no digits.
		if n, err := strconv.ParseFloat(string(value), 64); err == nil {
			return strconv.FormatFloat(n, 'f', -1, 64)
		}
	}
	return string(value)
}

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

// lineAt returns the line of an offset, and lets go of all before it.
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
