package rooms

import (
	"context"
	"encoding/csv"
	"io"
	"slices"
	"strconv"

	"waypost/control/internal/access"
	"waypost/shared/account"
	"waypost/shared/poll"
	"waypost/shared/sheet"
)

// Export writes the results of every question in every run as CSV, the first run first. Each run ends with its leaderboard.
func (s *Service) Export(ctx context.Context, actor access.Actor, id string, w io.Writer) error {
	r, err := s.authorized(ctx, actor, id, account.Viewer)
	if err != nil {
		return err
	}
	questions, err := s.questionsOf(ctx, &r)
	if err != nil {
		return err
	}
	runs := make([][]poll.Run, r.Resets+1)
	add := func(run poll.Run) { at := min(run.Poll.Resets, r.Resets); runs[at] = append(runs[at], run) }
	for i := range questions {
		earlier, err := s.polls.EarlierRuns(ctx, questions[i].ID)
		if err != nil {
			return err
		}
		for _, run := range append(earlier, poll.Run{Poll: questions[i]}) {
			add(run)
		}
	}
	// The writer keeps its first error for the end. Until its buffer fills, a failure can still be answered as one.
	rows := csv.NewWriter(w)
	_ = rows.Write([]string{sheet.ByteOrderMark + "run", "question", "poll_id", "title", "kind", "voters", "answer", "count", "note"})
	for n, run := range runs {
		if err := s.exportRun(ctx, rows, strconv.Itoa(n+1), r.Questions, run); err != nil {
			return err
		}
	}
	rows.Flush()
	return rows.Error()
}

func (s *Service) exportRun(ctx context.Context, rows *csv.Writer, run string, order []string, questions []poll.Run) error {
	write := func(question []string, answers []answer) {
		for _, a := range answers {
			_ = rows.Write(slices.Concat([]string{run}, question, []string{sheet.Guard(a.text), a.count, a.note}))
		}
	}
	var present []*poll.Poll
	for i := range questions {
		p, count := &questions[i].Poll, s.ballots.ResultsOfRun
		if questions[i].EndedAt.IsZero() {
			present = append(present, p)
			count = func(ctx context.Context, _ *poll.Run) (poll.Results, error) { return s.ballots.Results(ctx, p) }
		}
		results, err := count(ctx, &questions[i])
		if err != nil {
			return err
		}
		number := strconv.Itoa(slices.Index(order, p.ID) + 1)
		write([]string{number, p.ID, sheet.Guard(p.Title), string(p.Kind), whole(results.Voters)}, answersOf(p, &results))
	}
	standings, err := s.ballots.Standings(ctx, present...)
	if present == nil {
		standings, err = s.ballots.StandingsOfRuns(ctx, questions)
	}
	var scores []answer
	for _, score := range standings.Top(standings.Len()) {
		scores = append(scores, answer{score.Nickname, whole(score.Points), "place " + strconv.Itoa(score.Place)})
	}
	write([]string{"", "", "", "leaderboard", strconv.Itoa(standings.Len())}, scores)
	return err
}

// answer is an option, a word, a question from the audience, a statistic or a player.
type answer struct{ text, count, note string }

// answersOf returns at least one row, so that no question is missing from the file.
func answersOf(p *poll.Poll, r *poll.Results) (answers []answer) {
	for i, option := range r.Votes {
		a := answer{text: option.Option, count: whole(option.Votes)}
		if slices.Contains(p.Correct, i) {
			a.note = "correct"
		}
		if r.Ranked != nil && r.Voters > 0 {
			place := slices.IndexFunc(r.Ranked.Schulze.Ranking, func(tied []string) bool { return slices.Contains(tied, option.Option) })
			a.note = "place " + strconv.Itoa(place+1)
		}
		answers = append(answers, a)
	}
	if r.Average != nil && r.Voters > 0 {
		answers = append(answers, answer{"", strconv.FormatFloat(*r.Average, 'f', 2, 64), "average"}, answer{"", strconv.FormatFloat(*r.Spread, 'f', 2, 64), "spread"})
	}
	for _, word := range r.AllWords {
		answers = append(answers, answer{text: word.Text, count: whole(word.Count)})
	}
	for _, entry := range r.Entries {
		a := answer{text: entry.Text, count: whole(entry.Upvotes)}
		if entry.Answered {
			a.note = "answered"
		}
		answers = append(answers, a)
	}
	if answers == nil {
		return []answer{{}}
	}
	return answers
}

func whole(n int64) string { return strconv.FormatInt(n, 10) }
