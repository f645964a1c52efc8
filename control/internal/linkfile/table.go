package linkfile

import (
	"slices"
	"strings"
	"unicode/utf8"

	"waypost/shared/sheet"
)

// headerWithin is how many lines are searched for the header.
const headerWithin = 30

// table is the header row of a CSV file or of a worksheet.
type table struct {
	*header
	line int
	// separator is 0 in a worksheet.
	separator rune
	titles    []string
	// width is the number of cells up to the last named column.
	width int
}

// newTable returns nil unless the titles name a destination column.
func newTable(line int, titles []string, separator rune) *table {
	t := &table{header: newHeader(titles), line: line, separator: separator, titles: titles}
	if t.names[fieldURL] == "" {
		return nil
	}
	t.width = trimCells(titles)
	return t
}

// betterThan reports whether t is more likely the header than other. Either may be nil.
func (t *table) betterThan(other *table) bool {
	return t != nil && (other == nil || t.known > other.known ||
		t.line == other.line && t.known == other.known && t.separator != other.separator && len(t.titles) > len(other.titles))
}

// trimCells trims each cell, and returns the number of cells up to the last one with text.
func trimCells(cells []string) (filled int) {
	for i, cell := range cells {
		if cells[i] = strings.TrimSpace(cell); cells[i] != "" {
			filled = i + 1
		}
	}
	return filled
}

func (r *reader) noteAboveHeader(line int, t *table) {
	r.note(line, "The header is on line %d. What stands above it was left out.", t.line)
}

// tableRow reads one row below the header.
func (r *reader) tableRow(t *table, line, size int, cells []string) error {
	if slices.ContainsFunc(cells, func(cell string) bool { return !utf8.ValidString(cell) }) {
		return r.fail(line, notUnicode())
	}
	filled := trimCells(cells)
	switch {
	case filled == 0, slices.Equal(cells[:filled], t.titles[:t.width]): // files that were joined repeat their header
		return nil
	case t.separator == 0: // a worksheet's cells cannot shift into other columns
	case filled > t.width:
		return r.fail(line, refuse("This row has %d cells and the header has %d. Put a cell that contains %q in quotation marks, or name its column.", filled, t.width, t.separator))
	case len(cells) < t.width && !t.shortRows:
		return r.fail(line, refuse("This row has %d of the header's %d cells. If the file was cut short, export it again.", len(cells), t.width))
	}
	row := row{header: t.header, cells: make([]string, fieldCount), fromSheet: true}
	for i, cell := range cells[:filled] {
		if i < t.width && t.titles[i] != "" {
			row.cells[t.fields[i]] = sheet.Unguard(cell)
		} else if cell != "" {
			r.note(line, "Column %d has no name in the header, so its values were left out.", i+1)
		}
	}
	return r.emit(line, size, &row)
}
