package remote

import (
	"context"
	"io"
	"strconv"

	"github.com/alecthomas/kong"

	"waypost/cmd/waypost/internal/client"
	"waypost/cmd/waypost/internal/terminal"
)

type resetPoll struct {
	OnePoll
	Connection
}

func (c *resetPoll) Run(k *kong.Context) error {
	return c.run(k, func(ctx context.Context, s *session) error {
		reset, err := s.ResetPoll(ctx, c.id())
		if err == nil {
			s.show(reset.Raw, func() { s.say("%s starts run %d with no votes", c.id(), reset.Value.Run) })
		}
		return err
	})
}

type duplicatePoll struct {
	OnePoll
	Connection
}

func (c *duplicatePoll) Run(k *kong.Context) error {
	return c.run(k, func(ctx context.Context, s *session) error {
		made, err := s.DuplicatePoll(ctx, c.id())
		if err == nil {
			s.show(made.Raw, func() { s.created(made.Value.PageURL, made.Value.ID, made.Value.ManageToken) })
		}
		return err
	})
}

type pollRuns struct {
	OnePoll
	Number int `arg:"" optional:"" help:"A run, counted from 1, whose results to chart."`
	Connection
}

func (c *pollRuns) Run(k *kong.Context) error {
	return c.run(k, func(ctx context.Context, s *session) error {
		if c.Number == 0 {
			return c.list(ctx, s)
		}
		run, err := s.PollRun(ctx, c.id(), c.Number)
		if err == nil {
			s.show(run.Raw, func() { drawResults(s, run.Value.Results) })
		}
		return err
	})
}

func (c *pollRuns) list(ctx context.Context, s *session) error {
	row := func(r client.PollRun) []string {
		ended := "-"
		if !r.EndedAt.IsZero() {
			ended = day(r.EndedAt)
		}
		return []string{strconv.Itoa(r.Run), day(r.StartedAt), ended, terminal.Count(r.Voters)}
	}
	table := s.table(terminal.Column{Title: "RUN"}, terminal.Column{Title: "STARTED"}, terminal.Column{Title: "ENDED"}, terminal.Column{Title: "VOTERS", Right: true})
	return printList(s, Length{All: true}, table, row, func(_ int, visit client.Visit[client.PollRun]) (bool, error) {
		return s.PollRuns(ctx, c.id(), visit)
	})
}

type exportPoll struct {
	OnePoll
	Output string `short:"o" placeholder:"FILE" predictor:"file" help:"Write to this file and not to standard output. With --json or a name that ends in .json it is JSON, else CSV."`
	Connection
}

func (c *exportPoll) Run(k *kong.Context) error {
	return c.run(k, func(ctx context.Context, s *session) error {
		format := "csv"
		if c.JSON || extension(c.Output) == "json" {
			format = "json"
		}
		return s.writeOutput(c.Output, 0o600, func(w io.Writer) error { return s.ExportPoll(ctx, c.id(), format, w) })
	})
}
