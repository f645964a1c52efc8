package rooms

import (
	"cmp"
	"context"

	"waypost/control/internal/access"
	"waypost/control/internal/input"
	"waypost/shared/fault"
	"waypost/shared/poll"
	"waypost/shared/room"
)

// Edit is the changes to a room. What is not set stays as it is.
type Edit struct {
	Input
	// Order lists the ids of all the questions. It is applied before Current.
	Order input.Field[[]string]
	// Step moves that many questions on from the current one. Past either end, the whole edit does nothing.
	Step                 int
	Current              input.Field[int]
	Voting, ResultsShown input.Field[bool]

	IfMatch input.IfMatch

	// opens makes a move open the voting, though it was closed before.
	opens bool
}

// Edit changes a room. Once it has returned, the presenter's controls bind every vote.
func (s *Service) Edit(ctx context.Context, actor access.Actor, id string, e Edit) (Room, error) {
	return s.answer(ctx, change{actor: &actor, read: s.asEditor(ctx, actor, id), apply: func(r *room.Room) error {
		if err := e.IfMatch.Check(r.Revision-1, "room"); err != nil {
			return err
		}
		if to := r.Current + e.Step; e.Step != 0 && (to < 0 || to >= len(r.Questions)) {
			return nil
		}
		if err := s.applyInput(ctx, r, e.Input); err != nil {
			return err
		}
		if e.Order.Set {
			if err := r.Reorder(e.Order.Value); err != nil {
				return err
			}
		}
		return s.applyControls(ctx, r, &e)
	}})
}

// GoTo returns the edit of a presenter who moves on: the question opens, with its results hidden. A quiz that has ended stays closed.
func GoTo(current input.Field[int], step int) Edit {
	return Edit{Current: current, Step: step, ResultsShown: input.Set(false), opens: true}
}

func (s *Service) applyControls(ctx context.Context, r *room.Room, e *Edit) error {
	to := r.Current + e.Step
	if e.Current.ApplyTo(&to); to != r.Current && (to < 0 || to >= len(r.Questions)) {
		return fault.Invalid("current", "There is no question %d: they count from 0, and this room has %d.", to, len(r.Questions))
	}
	if to != r.Current {
		p, err := s.stores.Polls.Get(ctx, r.Questions[to])
		if err != nil {
			return err
		}
		r.Voting = r.Voting || e.opens
		r.GoTo(to, &p, s.Now())
	}
	e.ResultsShown.ApplyTo(&r.ResultsShown)
	if e.Voting.ApplyTo(&r.Voting); e.Voting.Value {
		if len(r.Questions) == 0 {
			return fault.New(fault.Conflict, "This room has no question to vote on. Add one first.").On("voting")
		}
		if err := r.CheckUsable(s.Now()); err != nil {
			return err
		}
		r.OpenVoting()
	}
	return nil
}

// Reset starts a new run at the first question, with no votes. The earlier run's results are kept.
func (s *Service) Reset(ctx context.Context, actor access.Actor, id string) (Room, error) {
	return s.answer(ctx, change{actor: &actor, read: s.asEditor(ctx, actor, id), apply: func(r *room.Room) error {
		questions, err := s.questionsOf(ctx, r)
		switch err := cmp.Or(err, r.CheckUsable(s.Now())); {
		case err != nil:
			return err
		case r.Resets >= poll.MaxResets:
			return fault.New(fault.Conflict, "A room can be reset %d times. Duplicate it instead.", poll.MaxResets)
		case len(questions) == 0:
			return fault.New(fault.Conflict, "This room has no questions, so there is nothing to reset.")
		}
		r.Resets++
		r.Rewind(&questions[0])
		return nil
	}})
}
