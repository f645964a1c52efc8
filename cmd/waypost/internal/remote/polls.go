package remote

import (
	"cmp"
	"context"
	"path"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"waypost/cmd/waypost/internal/client"
	"waypost/cmd/waypost/internal/terminal"
)

type polls struct {
	Create    createPoll    `cmd:"" help:"Make a poll."`
	List      listPolls     `cmd:"" default:"withargs" help:"List polls, newest first."`
	Vote      vote          `cmd:"" help:"Vote in a poll."`
	Ask       ask           `cmd:"" help:"Ask a question in a poll of questions."`
	Upvote    upvote        `cmd:"" help:"Upvote a question."`
	Moderate  moderate      `cmd:"" help:"List the audience's questions, or approve or remove what voters typed."`
	Results   pollResults   `cmd:"" help:"Chart a poll's results."`
	Close     closePoll     `cmd:"" help:"End the voting."`
	Reopen    reopenPoll    `cmd:"" aliases:"start" help:"Let a closed or waiting poll take votes."`
	Reset     resetPoll     `cmd:"" help:"Start again with no votes, and keep the results so far."`
	Runs      pollRuns      `cmd:"" help:"List a poll's runs, or chart the results of one."`
	Duplicate duplicatePoll `cmd:"" help:"Copy a poll, without its votes."`
	Export    exportPoll    `cmd:"" help:"Write the results of every run as CSV or JSON."`
	Delete    deletePoll    `cmd:"" help:"Delete a poll and its votes."`
}

// OnePoll is the argument of the commands that work on a poll.
type OnePoll struct {
	Poll string `arg:"" help:"The poll's id or the address of one of its pages."`
}

// AfterApply replaces an address that has an alias with the poll's id, which the API needs.
func (p *OnePoll) AfterApply() error {
	if strings.Contains(p.Poll, "://") {
		ctx, cancel := context.WithTimeout(context.Background(), aliasTimeout)
		defer cancel()
		p.Poll = cmp.Or(client.PollBehindAlias(ctx, p.ballot()), p.Poll)
	}
	return nil
}

const aliasTimeout = 3 * time.Second

func (p OnePoll) id() string { return path.Base(p.ballot()) }

// ballot returns the argument without the page, the query and the fragment.
func (p OnePoll) ballot() string {
	address, _, _ := strings.Cut(p.Poll, "#")
	address, _, _ = strings.Cut(address, "?")
	address = strings.TrimSuffix(address, "/")
	for _, page := range []string{"/results", "/results.csv", "/present", "/embed", "/vote"} {
		address = strings.TrimSuffix(address, page)
	}
	return address
}

type listPolls struct {
	Length
	Connection
}

func (c *listPolls) Run(k *kong.Context) error {
	row := func(p client.Poll) []string {
		return []string{p.PageURL, day(p.CreatedAt), string(p.Kind), p.Status, terminal.Count(p.Voters), p.Title}
	}
	return c.run(k, func(ctx context.Context, s *session) error {
		table := s.table(terminal.Column{Title: "POLL"}, terminal.Column{Title: "CREATED"}, terminal.Column{Title: "KIND"},
			terminal.Column{Title: "STATUS"}, terminal.Column{Title: "VOTERS", Right: true}, terminal.Column{Title: "TITLE", Elastic: true})
		return printList(s, c.Length, table, row, func(limit int, visit client.Visit[client.Poll]) (bool, error) {
			return s.Polls(ctx, limit, visit)
		})
	})
}

type closePoll struct {
	OnePoll
	Connection
}

func (c *closePoll) Run(k *kong.Context) error {
	return c.run(k, func(ctx context.Context, s *session) error {
		closed, err := s.ClosePoll(ctx, c.id())
		if err == nil {
			s.show(closed.Raw, func() { s.say("Closed %s", c.id()) })
		}
		return err
	})
}

type reopenPoll struct {
	OnePoll
	Connection
}

func (c *reopenPoll) Run(k *kong.Context) error {
	return c.run(k, func(ctx context.Context, s *session) error {
		reopened, err := s.ReopenPoll(ctx, c.id())
		if err == nil {
			s.show(reopened.Raw, func() { s.say("%s is open", c.id()) })
		}
		return err
	})
}

type deletePoll struct {
	OnePoll
	Connection
}

func (c *deletePoll) Run(k *kong.Context) error {
	return c.run(k, func(ctx context.Context, s *session) error {
		err := s.DeletePoll(ctx, c.id())
		if err == nil {
			s.showDeletion(deletion{Deleted: []string{c.id()}})
		}
		return err
	})
}
