package remote

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/alecthomas/kong"

	"waypost/cmd/waypost/internal/client"
	"waypost/shared/fault"
)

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
