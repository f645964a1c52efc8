package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"waypost/cmd/waypost/internal/client"
	"waypost/cmd/waypost/internal/terminal"
	"waypost/shared/fault"
	"waypost/shared/poll"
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

// Question is the arguments and flags that a new poll and a room's new question share.
type Question struct {
	Title       string          `arg:"" help:"The question."`
	Options     []string        `arg:"" optional:"" name:"option" help:"Two or more answers, for a choice or a ranking."`
	Ranked      bool            `xor:"kind" help:"Let voters put the options in order."`
	Kind        poll.Kind       `xor:"kind" placeholder:"KIND" help:"choice (default), ranked, rating, words or questions."`
	Scale       int             `placeholder:"N" help:"A rating's highest value (default: 5)."`
	MaxWords    int             `placeholder:"N" help:"The most words from one voter (default: 3)."`
	Moderated   bool            `help:"Hold the audience's questions back until you approve them."`
	Correct     []int           `placeholder:"N" help:"Make it a quiz: the right options' numbers, counted from 1."`
	TimeLimit   int             `placeholder:"SECONDS" help:"A quiz's time limit, from when voting opens."`
	MinChoices  int             `placeholder:"N" help:"The fewest options on a ballot (default: 1)."`
	MaxChoices  int             `placeholder:"N" help:"The most options on a ballot (default: all)."`
	OneVotePer  poll.Identity   `placeholder:"WHAT" help:"browser (default), ip, invite or none."`
	AllowChange bool            `help:"Let a second ballot replace a voter's first."`
	ShowResults poll.Visibility `placeholder:"WHEN" help:"always (default), after_vote, after_close or owner."`
}

type createPoll struct {
	Question
	Waiting bool    `help:"Take no votes until \"waypost polls start\"."`
	Alias   string  `placeholder:"NAME" help:"A name for the poll's address."`
	Domain  string  `placeholder:"HOST" help:"One of the workspace's domains."`
	Closes  string  `placeholder:"WHEN" help:"When voting ends: a wait such as 2h, a date or an RFC 3339 time."`
	Expires *string `placeholder:"WHEN" help:"When the poll is gone for all but its owner, or never."`
	Connection
}

// Validate makes missing options a mistake in the command line.
func (c *Question) Validate() error {
	if c.Title != "" && len(c.Options) == 0 && c.Kind.Info().HasOptions {
		return errors.New(`expected "<option> ..."`)
	}
	return nil
}

func (c *Question) body() (client.NewPoll, error) {
	p := client.NewPoll{Title: c.Title, Options: c.Options, Settings: poll.Settings{
		Kind: c.Kind, Scale: c.Scale, MaxWords: c.MaxWords, Moderated: c.Moderated, TimeLimit: c.TimeLimit,
		MinChoices: c.MinChoices, MaxChoices: c.MaxChoices, OneVotePer: c.OneVotePer, AllowChange: c.AllowChange, ShowResults: c.ShowResults,
	}}
	if c.Ranked {
		p.Kind = poll.Ranked
	}
	for _, n := range c.Correct {
		if n < 1 || n > len(c.Options) {
			return p, fmt.Errorf("--correct: there is no option %d: options are counted from 1", n)
		}
		p.Correct = append(p.Correct, n-1)
	}
	return p, nil
}

func (c *createPoll) Run(k *kong.Context) error {
	return c.run(k, func(ctx context.Context, s *session) error {
		p, err := c.body()
		if err != nil {
			return err
		}
		p.Waiting, p.Alias, p.Domain = c.Waiting, c.Alias, c.Domain
		if p.ClosesAt, err = moment("--closes", c.Closes); err != nil {
			return err
		}
		if p.ExpiresAt, err = clearableMoment("--expires", c.Expires); err != nil {
			return err
		}
		made, err := s.CreatePoll(ctx, p)
		if err == nil {
			s.show(made.Raw, func() { s.created(made.Value.PageURL, made.Value.ID, made.Value.ManageToken) })
		}
		return err
	})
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

type vote struct {
	OnePoll
	Numbers  []int    `arg:"" optional:"" name:"number" help:"The options' numbers, counted from 1, or a rating's value. In a ranked poll, the favourite first."`
	Word     []string `sep:"none" placeholder:"TEXT" help:"A word for a word cloud, in place of numbers. Repeat it for more."`
	Nickname string   `placeholder:"TEXT" help:"Your name on a quiz's leaderboard."`
	Invite   string   `placeholder:"TOKEN" help:"The invite, where the poll needs one."`
	Connection
}

// Validate makes an empty ballot a mistake in the command line.
func (c *vote) Validate() error {
	if c.Poll != "" && len(c.Numbers)+len(c.Word) == 0 {
		return errors.New(`expected "<number> ..." or --word`)
	}
	return nil
}

func (c *vote) Run(k *kong.Context) error {
	return c.run(k, func(ctx context.Context, s *session) error {
		if len(c.Numbers) > 0 && slices.Min(c.Numbers) < 1 {
			return fmt.Errorf("there is no option %d: options are counted from 1", slices.Min(c.Numbers))
		}
		ballot := client.Vote{Words: c.Word, Nickname: c.Nickname, Invite: c.Invite}
		for _, n := range c.Numbers {
			ballot.Options = append(ballot.Options, n-1)
		}
		receipt, err := s.Vote(ctx, c.id(), ballot)
		if fault.Is(err, fault.InvalidOption) { // the API's messages count from 0
			return fault.New(fault.InvalidOption, "There is no option %d. \"waypost polls results\" shows the numbers.", slices.Max(c.Numbers))
		}
		if fault.Is(err, fault.DuplicateOption) {
			return fault.New(fault.DuplicateOption, "Give each number once.")
		}
		if err == nil {
			s.show(receipt.Raw, func() { s.say("%s", receipt.Value.Message) })
		}
		return err
	})
}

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
