package remote

import (
	"context"
	"io"
	"strconv"

	"github.com/alecthomas/kong"

	"waypost/cmd/waypost/internal/terminal"
)

type roomLeaderboard struct {
	OneRoom
	Connection
}

func (c *roomLeaderboard) Run(k *kong.Context) error {
	return c.run(k, func(ctx context.Context, s *session) error {
		answer, err := s.Leaderboard(ctx, c.id())
		if err != nil {
			return err
		}
		var rows [][]string
		for _, score := range answer.Value.Scores {
			rows = append(rows, []string{strconv.Itoa(score.Place), terminal.Count(score.Points), strconv.Itoa(score.Correct), score.Nickname})
		}
		s.show(answer.Raw, func() {
			s.say("Players: %s", terminal.Count(int64(answer.Value.Players)))
			err = s.table(terminal.Column{Title: "PLACE", Right: true}, terminal.Column{Title: "POINTS", Right: true},
				terminal.Column{Title: "RIGHT", Right: true}, terminal.Column{Title: "NICKNAME", Elastic: true}).Write(rows)
		})
		return err
	})
}

type exportRoom struct {
	OneRoom
	Output string `short:"o" placeholder:"FILE" predictor:"file" help:"Write to this file, and not to standard output."`
	Connection
}

func (c *exportRoom) Run(k *kong.Context) error {
	return c.run(k, func(ctx context.Context, s *session) error {
		return s.writeOutput(c.Output, 0o600, func(w io.Writer) error { return s.ExportRoom(ctx, c.id(), w) })
	})
}
