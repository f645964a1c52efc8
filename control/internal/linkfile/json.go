package linkfile

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strconv"

	"waypost/shared/fault"
)

// maxWrapperDepth is how many objects may enclose the list of links.
const maxWrapperDepth = 3

var errAfterEnd = errors.New("more text follows the end of the document")

// document walks a JSON file: a list of links, an object that wraps such a list, several of those joined, or one link a line.
type document struct {
	*reader
	in      *window
	decoder *json.Decoder
	// own is set by the "format" of Waypost's own exports.
	own bool
	// listed counts the items read, and total is how many the file says there are.
	listed, total int64
	// morePages is set when the last page read says that another follows.
	morePages bool
	hasList   bool
	// header belongs to the item whose sorted member names are names. Most items repeat them.
	header *header
	names  []string
	// source and rules belong to the last link of a running Shlink.
	source *Source
	rules  []shlinkRule
	// stopped is an error that is not the file's: the caller's, or a refusal of the whole.
	stopped error
}

func (r *reader) json(text io.Reader) error {
	d := document{reader: r, in: &window{file: text, line: 1}}
	d.decoder = json.NewDecoder(d.in)
	err := d.walk()
	if d.own {
		r.Format = ownFormat
	} else if r.Format == "" {
		r.Format = plainFormat
	}
	switch {
	case d.stopped != nil:
		return d.stopped
	case d.in.err != nil:
		return d.in.err
	case err != nil:
		return d.broken(err)
	case !d.hasList && d.listed == 0:
		return refuse(`This JSON file has no list of links. It must be a list, an object with one under "links", "data" or "items", or one link a line, each with a "url".`)
	case d.total > d.listed:
		r.note(1, "The file holds %d of %d links. Export and import the other pages too.", d.listed, d.total)
	case d.morePages:
		r.note(1, "The file is one page of a longer list. Export and import the other pages too.")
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
	case errors.Is(cause, io.EOF), errors.Is(cause, io.ErrUnexpectedEOF), errors.Is(cause, errCutShort):
		err = refuse("The file is cut short after line %d. Export it again.", line)
	}
	if d.listed == 0 {
		return err
	}
	return d.fail(line, err)
}

// walk reads top-level values until the file ends.
func (d *document) walk() error {
	for first := true; ; first = false {
		open, err := d.decoder.Token()
		switch {
		case errors.Is(err, io.EOF) && !first:
			return nil
		case open == json.Delim('['):
			err = d.list()
		case open == json.Delim('{'):
			err = d.topObject()
		case err == nil:
			err = errAfterEnd
		}
		if err != nil || !d.hasList {
			return err
		}
	}
}

// topObject reads an object that wraps a list. If it is a link itself, the file is JSON Lines, and is read to its end.
func (d *document) topObject() error {
	line := d.in.lineAt(d.decoder.InputOffset())
	members, err := d.wrapper(1)
	if err != nil || d.hasList || newHeader(members.names()).names[fieldURL] == "" {
		return err
	}
	raw, _ := json.Marshal(members) // the decoder has checked the values
	if d.stopped = d.item(line, raw); d.stopped != nil {
		return d.stopped
	}
	if err := d.items(); err != nil {
		return err
	}
	if _, err := d.decoder.Token(); !errors.Is(err, io.EOF) {
		return cmp.Or(err, errAfterEnd)
	}
	return nil
}

// wrapper reads the rest of an object and any list of links in it. It returns the other members.
func (d *document) wrapper(depth int) (object, error) {
	others, size := object{}, 0
	for d.decoder.More() {
		token, err := d.decoder.Token()
		if err != nil {
			return nil, err
		}
		name, _ := token.(string)
		if slices.Contains([]string{"links", "data", "items", "shorturls"}, fold(name)) {
			if err := d.wrapped(name, depth); err != nil {
				return nil, err
			}
			continue
		}
		raw, _, err := d.value()
		if err != nil {
			return nil, err
		}
		if size += len(name) + len(raw); size <= MaxRow {
			others[name] = raw
		} else if !d.hasList {
			return nil, errLongRow
		}
		if d.stopped = d.metadata(fold(name), raw); d.stopped != nil {
			return nil, d.stopped
		}
	}
	_, err := d.decoder.Token()
	return others, err
}

// wrapped reads the value of a member that holds the list of links, or another wrapper.
func (d *document) wrapped(name string, depth int) error {
	open, err := d.decoder.Token()
	switch {
	case open == json.Delim('['):
		err = d.list()
	case open == json.Delim('{') && depth < maxWrapperDepth:
		_, err = d.wrapper(depth + 1)
	case err == nil:
		err = errors.New(strconv.Quote(name) + " is not a list")
	}
	return err
}

// metadata reads what a wrapper says about the file: its version, and whether it is one page of several.
func (d *document) metadata(name string, raw json.RawMessage) error {
	switch text := cellOf(raw); name {
	case "format":
		d.own = fold(text) == ownFormat
	case "formatversion":
		return checkVersion(text)
	case "total": // Kutt
		d.total, _ = parseCount(text)
	case "listcomplete": // Sink
		d.morePages = text == "false"
	case "pagination":
		var page struct {
			TotalItems int64  `json:"totalItems"` // Shlink
			Next       string `json:"next"`       // Bitly
		}
		_ = json.Unmarshal(raw, &page) // another shape only means no note
		d.total, d.morePages = max(d.total, page.TotalItems), page.Next != ""
	}
	return nil
}

func (d *document) list() error {
	d.hasList = true
	if err := d.items(); err != nil {
		return err
	}
	_, err := d.decoder.Token()
	return err
}

// items reads links up to the end of the current list, or of the file.
func (d *document) items() error {
	for d.decoder.More() {
		raw, line, err := d.value()
		if err != nil {
			return err
		}
		if d.stopped = d.item(line, raw); d.stopped != nil {
			return d.stopped
		}
	}
	return nil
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
