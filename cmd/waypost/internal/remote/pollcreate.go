package remote

import (
	"context"
	"errors"
	"fmt"

	"github.com/alecthomas/kong"

	"waypost/cmd/waypost/internal/client"
	"waypost/shared/poll"
)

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

type createPoll struct {
	Question
	Waiting bool    `help:"Take no votes until \"waypost polls start\"."`
	Alias   string  `placeholder:"NAME" help:"A name for the poll's address."`
	Domain  string  `placeholder:"HOST" help:"One of the workspace's domains."`
	Closes  string  `placeholder:"WHEN" help:"When voting ends: a wait such as 2h, a date or an RFC 3339 time."`
	Expires *string `placeholder:"WHEN" help:"When the poll is gone for all but its owner, or never."`
	Connection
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
