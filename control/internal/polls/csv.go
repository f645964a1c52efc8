package polls

import (
	"encoding/csv"
	"io"
	"slices"
	"strconv"
	"time"

	"waypost/shared/page/pollview"
	"waypost/shared/sheet"
)

// WriteCSV writes the runs as one table: the columns that describe a run, and then those of each run's own CSV.
// Runs may differ in their columns, since the options and even the kind can change after a reset.
func WriteCSV(w io.Writer, runs []RunResults) error {
	header := []string{"run", "started_at", "ended_at", "title", "voters"}
	tables := make([][][]string, len(runs))
	for i := range runs {
		tables[i] = pollview.Rows(runs[i].Results)
		for _, column := range tables[i][0] {
			if !slices.Contains(header, column) {
				header = append(header, column)
			}
		}
	}
	rows := [][]string{header}
	for i, table := range tables {
		run := runs[i].Run
		if len(table) == 1 {
			table = append(table, nil) // a run without answers is not left out
		}
		for _, cells := range table[1:] {
			row := make([]string, len(header))
			copy(row, []string{strconv.Itoa(run.Number), csvTime(run.StartedAt), csvTime(run.EndedAt), sheet.Guard(run.Title), strconv.FormatInt(run.Voters, 10)})
			for n, cell := range cells {
				row[slices.Index(header, table[0][n])] = cell
			}
			rows = append(rows, row)
		}
	}
	if _, err := io.WriteString(w, sheet.ByteOrderMark); err != nil {
		return err
	}
	return csv.NewWriter(w).WriteAll(rows)
}

func csvTime(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339)
}
