package remote

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"github.com/alecthomas/kong"

	"waypost/cmd/waypost/internal/terminal"
	"waypost/shared/poll"
)

type pollResults struct {
	OnePoll
	Connection
}

func (c *pollResults) Run(k *kong.Context) error {
	return c.run(k, func(ctx context.Context, s *session) error {
		answer, err := s.Results(ctx, c.id())
		if err == nil {
			s.show(answer.Raw, func() { drawResults(s, answer.Value) })
		}
		return err
	})
}

func drawResults(s *session, r poll.Results) {
	shares := "Shares are of voters."
	if r.Ranked != nil {
		shares = "The bars show first preferences."
	}
	if r.Poll.Closed {
		r.Poll.Title += " (closed)"
	}
	s.say("%s", r.Poll.Title)
	if r.Poll.Kind == poll.Questions {
		drawEntries(s, r.Entries)
		return
	}
	s.say("Voters: %s. %s", terminal.Count(r.Voters), shares)
	if r.Poll.ReopenedAt != nil {
		s.say("Voting had ended, and was reopened on %s.", day(*r.Poll.ReopenedAt))
	}
	var bars []terminal.Bar
	for i, count := range r.Votes {
		if r.Poll.Kind != poll.Rating {
			count.Option = strconv.Itoa(i+1) + ". " + count.Option
		}
		bars = append(bars, terminal.Bar{Label: count.Option, Value: count.Votes})
	}
	for _, word := range r.Words {
		bars = append(bars, terminal.Bar{Label: word.Text, Value: word.Count})
	}
	s.print("\n" + terminal.Bars(bars, r.Voters))
	drawVerdict(s, r)
}

// drawVerdict writes what a kind of poll makes of its votes.
func drawVerdict(s *session, r poll.Results) {
	if r.Average != nil && r.Spread != nil && r.Voters > 0 {
		s.print("\n")
		s.say("Average: %.2f. Standard deviation: %.2f.", *r.Average, *r.Spread)
	}
	if len(r.Correct) > 0 {
		s.print("\n")
	}
	for _, option := range r.Correct {
		s.say("Right answer: %s", r.Poll.Options[option])
	}
	for _, score := range r.Leaderboard {
		s.say("%3d. %5d  %s", score.Place, score.Points, cmp.Or(score.Nickname, "(anonymous)"))
	}
	if r.Ranked != nil && r.Voters > 0 {
		s.print("\n")
		s.say("Winner by instant runoff: %s", strings.Join(r.Ranked.IRV.Winners, ", tied with "))
		s.say("Winner by Schulze: %s", strings.Join(r.Ranked.Schulze.Winners, ", tied with "))
	}
}
