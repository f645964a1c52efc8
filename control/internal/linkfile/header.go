package linkfile

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// maxUnknownColumns is how many ignored columns a report names.
const maxUnknownColumns = 20

// header is what a file's column names mean.
type header struct {
	*layout
	// fields has an element for each column.
	fields []field
	// names holds the file's own name for each field that it has.
	names   []string
	unknown []string
	// known counts the columns that mean something.
	known int
	// err is set when two columns claim one field.
	err error
}

func newHeader(names []string) *header {
	folded := make([]string, len(names))
	for i, name := range names {
		folded[i] = fold(name)
	}
	h := &header{layout: detectLayout(folded), names: make([]string, fieldCount)}
	h.fields = h.fieldsOf(folded)
	for i, f := range h.fields {
		name := strings.TrimSpace(names[i])
		switch {
		case name == "", f == fieldDropped:
		case f == fieldUnknown:
			h.unknown = append(h.unknown, name)
		case h.names[f] != "":
			h.err = refuse("The columns %.40q and %.40q mean the same. Remove or rename one of them.", h.names[f], name)
		default:
			h.names[f] = name
			h.known++
		}
	}
	h.unknown = h.unknown[:min(len(h.unknown), maxUnknownColumns)]
	return h
}

// fold spells "Long URL", "long_url" and "longUrl" alike.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKC.String(name))
}
