package pollview

import (
	"encoding/csv"
	"io"
	"slices"
	"strconv"
	"time"

	"waypost/shared/poll"
	"waypost/shared/sheet"
)

// CSV writes Rows as a file.
func CSV(w io.Writer, r poll.Results) error {
	if _, err := io.WriteString(w, sheet.ByteOrderMark); err != nil {
		return err
	}
	return csv.NewWriter(w).WriteAll(Rows(r))
}

// Rows returns the results as a table: a header, and a row for each option, word or entry. Users' text is guarded against spreadsheets.
func Rows(r poll.Results) [][]string {
	switch {
	case r.Words != nil:
		return wordRows(r)
	case r.Entries != nil:
		return entryRows(r.Entries)
	}
	rows := [][]string{{"option", "votes", "percent_of_voters"}}
	for _, count := range r.Votes {
		rows = append(rows, countRow(count.Option, count.Votes, r.Voters))
	}
	switch {
	case r.Ranked != nil && r.Voters > 0:
		addRanked(rows, r)
	case r.Average != nil:
		addRating(rows, r)
	case r.Correct != nil:
		return withQuiz(rows, r)
	}
	return rows
}

func countRow(text string, count, voters int64) []string {
	share := 100 * float64(count) / float64(max(voters, 1))
	return []string{sheet.Guard(text), strconv.FormatInt(count, 10), strconv.FormatFloat(share, 'f', 1, 64)}
}

func wordRows(r poll.Results) [][]string {
	rows, words := [][]string{{"word", "count", "percent_of_voters"}}, r.AllWords
	if words == nil { // results that were read from the API
		words = r.Words
	}
	for _, word := range words {
		rows = append(rows, countRow(word.Text, word.Count, r.Voters))
	}
	return rows
}

func entryRows(entries []poll.Entry) [][]string {
	rows := [][]string{{"question", "upvotes", "answered", "asked_at"}}
	for _, e := range entries {
		rows = append(rows, []string{sheet.Guard(e.Text), strconv.FormatInt(e.Upvotes, 10), strconv.FormatBool(e.Answered), e.CreatedAt.Format(time.RFC3339)})
	}
	return rows
}

func addRating(rows [][]string, r poll.Results) {
	rows[0] = append(rows[0], "average", "spread")
	for i := 1; i < len(rows); i++ {
		rows[i] = append(rows[i], strconv.FormatFloat(*r.Average, 'f', 2, 64), strconv.FormatFloat(*r.Spread, 'f', 2, 64))
	}
}

// withQuiz marks the correct options, and adds a row for each player, in columns of their own.
func withQuiz(rows [][]string, r poll.Results) [][]string {
	rows[0] = append(rows[0], "correct", "place", "nickname", "points")
	for option := range r.Votes {
		rows[option+1] = append(rows[option+1], strconv.FormatBool(slices.Contains(r.Correct, option)), "", "", "")
	}
	for _, score := range r.Standings.Top(r.Standings.Len()) {
		rows = append(rows, []string{"", "", "", strconv.FormatBool(score.Correct > 0), strconv.Itoa(score.Place), sheet.Guard(score.Nickname), strconv.FormatInt(score.Points, 10)})
	}
	return rows
}

// addRanked adds each option's place by Schulze, and a column for each round of the runoff.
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
