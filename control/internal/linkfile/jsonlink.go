package linkfile

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// object is a JSON object whose values are not decoded yet.
type object map[string]json.RawMessage

// item reads one element of a list of links.
func (d *document) item(line int, raw json.RawMessage) error {
	d.listed++
	if !utf8.Valid(raw) {
		return d.fail(line, notUnicode())
	}
	var members object
	if json.Unmarshal(raw, &members) != nil {
		return d.fail(line, refuse(`A link must be an object, such as {"url": "https://example.com"}.`))
	}
	members.flatten("meta")
	members.flatten("visitsSummary")
	if names := members.names(); d.header == nil || !slices.Equal(names, d.names) {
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
	row := row{header: d.header, cells: make([]string, fieldCount), source: d.source, rules: d.rules}
	for i, name := range d.names {
		f, value := d.header.fields[i], members[name]
		takesList := f == fieldTags || f == fieldCustomURL || f.option().List
		if f > fieldDropped && (value[0] == '{' && !f.option().Object || value[0] == '[' && !takesList) {
			return d.fail(line, refuse("%.40q cannot be a list or an object here.", name))
		}
		row.cells[f] = cellOf(value)
	}
	return d.emit(line, len(raw), &row)
}

func (o object) names() []string { return slices.Sorted(maps.Keys(o)) }

// flatten replaces a nested object with its members, named like "meta.maxVisits". Shlink's API nests a link's limits and totals.
func (o object) flatten(name string) {
	var nested object
	if raw, ok := o[name]; !ok || json.Unmarshal(raw, &nested) != nil {
		return
	}
	delete(o, name)
	for inner, value := range nested {
		o[name+"."+inner] = value
	}
}

// cellOf writes a value as a CSV file would hold it. Lists and objects stay JSON.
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
