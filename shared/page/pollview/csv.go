package pollview

import (
	"encoding/csv"
	"io"
	"slices"
	"strconv"

	"waypost/shared/poll"
	"waypost/shared/sheet"
)

// byteOrderMark makes spreadsheets read the file as UTF-8.
const byteOrderMark = "\uFEFF"

// CSV writes one row for each option. A ranked poll gains its place by Schulze and a column for each round of the runoff.
func CSV(w io.Writer, r poll.Results) error {
	rows := [][]string{{"option", "votes", "percent_of_voters"}}
	for _, count := range r.Votes {
		share := 100 * float64(count.Votes) / float64(max(r.Voters, 1))
		rows = append(rows, []string{sheet.Guard(count.Option), strconv.FormatInt(count.Votes, 10), strconv.FormatFloat(share, 'f', 1, 64)})
	}
	if r.Ranked != nil && r.Voters > 0 {
		addRanked(rows, r)
	}
	if _, err := io.WriteString(w, byteOrderMark); err != nil {
		return err
	}
	return csv.NewWriter(w).WriteAll(rows)
}

func addRanked(rows [][]string, r poll.Results) {
	rows[0] = append(rows[0], "schulze_place")
	for n := range r.Ranked.IRV.Rounds {
		rows[0] = append(rows[0], "round_"+strconv.Itoa(n+1))
	}
	for i, row := range runoffRows(r.Poll.Options, r.Ranked.IRV) {
		place := slices.IndexFunc(r.Ranked.Schulze.Ranking, func(tied []string) bool { return slices.Contains(tied, row.Option) })
		rows[i+1] = append(rows[i+1], strconv.Itoa(place+1))
		for _, cell := range row.Rounds {
			votes := ""
			if cell.Running {
				votes = strconv.FormatInt(cell.Votes, 10)
			}
			rows[i+1] = append(rows[i+1], votes)
		}
	}
}
