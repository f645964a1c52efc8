package remote

import (
	"context"
	"fmt"

	"github.com/alecthomas/kong"

	"waypost/cmd/waypost/internal/client"
)

// pollsAt returns the polls of a room's questions, which people count from 1.
func (s *session) pollsAt(ctx context.Context, id string, numbers ...int) (polls []string, _ error) {
	answer, err := s.Room(ctx, id)
	if err != nil {
		return nil, err
	}
	for _, n := range numbers {
		if n < 1 || n > len(answer.Value.Questions) {
			return nil, fmt.Errorf("there is no question %d: the room has %d, counted from 1", n, len(answer.Value.Questions))
		}
		polls = append(polls, answer.Value.Questions[n-1].ID)
	}
	return polls, nil
}

type addQuestion struct {
	OneRoom
	Question
	Connection
}

func (c *addQuestion) Run(k *kong.Context) error {
	return c.run(k, func(ctx context.Context, s *session) error {
		question, err := c.body()
		if err != nil {
			return err
		}
		return s.showRoom(s.AddQuestion(ctx, c.id(), question))
	})
}

type removeQuestion struct {
	OneRoom
	Number int `arg:"" help:"The question's number, counted from 1."`
	Connection
}

func (c *removeQuestion) Run(k *kong.Context) error {
	return c.run(k, func(ctx context.Context, s *session) error {
		polls, err := s.pollsAt(ctx, c.id(), c.Number)
		if err != nil {
			return err
		}
		if err := s.RemoveQuestion(ctx, c.id(), polls[0]); err != nil {
			return err
		}
		return s.showRoom(s.Room(ctx, c.id()))
	})
}

type presentRoom struct {
	OneRoom
	Number  *int  `arg:"" optional:"" help:"The question to go to, counted from 1."`
	Voting  *bool `negatable:"" help:"Open the voting, or close it."`
	Results *bool `negatable:"" help:"Show the results to the audience, or hide them."`
	Connection
}

func (c *presentRoom) Run(k *kong.Context) error {
	return c.run(k, func(ctx context.Context, s *session) error {
		changes := client.RoomChanges{Voting: c.Voting, ResultsShown: c.Results}
		if c.Number != nil {
			if _, err := s.pollsAt(ctx, c.id(), *c.Number); err != nil { // the API's message counts from 0
				return err
			}
			changes.Current = new(*c.Number - 1)
		}
		return s.showRoom(s.EditRoom(ctx, c.id(), changes))
	})
}
