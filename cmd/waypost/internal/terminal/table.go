package terminal

import (
	"io"
	"slices"
	"strings"

	"github.com/rivo/uniseg"
)

const (
	gap = "  "
	// narrowest is how far an elastic column may shrink.
	narrowest = 12
)

// Column is one column of a table.
type Column struct {
	Title string
	// Right aligns numbers. Elastic columns are shortened when the table is wider than the terminal.
	Right, Elastic bool
}

// Table writes rows in aligned columns. It holds no rows, so a list of any length can be written page by page.
type Table struct {
	Out io.Writer
	// Width is the terminal's, or 0 to shorten nothing.
	Width   int
	Columns []Column

	widths []int
}

// Write adds rows, and before the first of them the titles.
func (t *Table) Write(rows [][]string) error {
	if t.widths == nil && len(rows) > 0 {
		t.widths = make([]int, len(t.Columns))
		var titles []string
		for _, c := range t.Columns {
			titles = append(titles, c.Title)
		}
		rows = slices.Concat([][]string{titles}, rows)
	}
	for _, row := range rows {
		for i, cell := range row {
			t.widths[i] = max(t.widths[i], uniseg.StringWidth(Safe(cell)))
		}
	}
	t.shrink()
	var text strings.Builder
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			if cell = Safe(cell); t.Columns[i].Right {
				cell = strings.Repeat(" ", t.widths[i]-uniseg.StringWidth(cell)) + cell
			}
			cells[i] = fit(cell, t.widths[i])
		}
		text.WriteString(strings.TrimRight(strings.Join(cells, gap), " ") + "\n")
	}
	_, err := io.WriteString(t.Out, text.String())
	return err
}

// shrink takes from the widest elastic column until the table fits.
func (t *Table) shrink() {
	excess := -t.Width - len(gap)
	for _, width := range t.widths {
		excess += width + len(gap)
	}
	for ; t.Width > 0 && excess > 0; excess-- {
		widest := -1
		for i, width := range t.widths {
			if t.Columns[i].Elastic && width > narrowest && (widest < 0 || width > t.widths[widest]) {
				widest = i
			}
		}
		if widest < 0 {
			return
		}
		t.widths[widest]--
	}
}
