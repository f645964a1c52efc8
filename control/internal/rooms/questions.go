package rooms

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"waypost/control/internal/access"
	"waypost/control/internal/input"
	"waypost/control/internal/polls"
	"waypost/control/internal/record"
	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/poll"
	"waypost/shared/room"
)

// draft checks a new question. It refuses the settings of a poll that in a room are the room's.
func (s *Service) draft(o access.Owner, in polls.Input) (poll.Poll, error) {
	const ofTheRoom = "A question has the %s of its room. Set it there."
	switch {
	case in.Alias.Value != "":
		return poll.Poll{}, fault.Invalid("alias", ofTheRoom, "alias")
	case in.Domain.Value != "":
		return poll.Poll{}, fault.Invalid("domain", ofTheRoom, "domain")
	case in.Expiry.At.Set || in.Expiry.In != "":
		return poll.Poll{}, fault.Invalid("expires_at", ofTheRoom, "expiry")
	case !in.ClosesAt.Value.IsZero():
		return poll.Poll{}, fault.Invalid("closes_at", "In a room the presenter opens and closes the voting, so a question has no deadline.")
	}
	p, err := s.polls.Draft(o, in)
	return p, cmp.Or(err, room.CheckQuestion(&p))
}

// insertQuestion stores a poll for the room, which does not list it yet.
func (s *Service) insertQuestion(ctx context.Context, actor access.Actor, r *room.Room, p poll.Poll) (poll.Poll, error) {
	p.ID, p.Waiting, p.Resets, p.RoomRevision = poll.NewID(), true, r.Resets, 0
	r.Direct(&p, s.Now())
	return s.polls.Insert(ctx, actor, p)
}

// AddQuestion adds a question at a position, counted from 0, or else at the end. The current question stays current.
func (s *Service) AddQuestion(ctx context.Context, actor access.Actor, id string, in polls.Input, position input.Field[int]) (Room, error) {
	r, err := s.authorized(ctx, actor, id, account.Editor)
	if err != nil {
		return Room{}, err
	}
	p, err := s.draft(ownerOf(&r), in)
	if err != nil {
		return Room{}, err
	}
	add := func(r *room.Room) error {
		at := len(r.Questions)
		position.ApplyTo(&at)
		err := r.Insert(at, p.ID)
		if len(r.Questions) == 1 {
			r.Rewind(&p)
		}
		return err
	}
	if err := add(new(r)); err != nil { // on a copy, so that no poll is made in vain
		return Room{}, err
	}
	if p, err = s.insertQuestion(ctx, actor, &r, p); err != nil {
		return Room{}, err
	}
	view, err := s.answer(ctx, change{actor: &actor, read: s.asEditor(ctx, actor, id), apply: add, loose: []string{p.ID}})
	if err != nil {
		return view, errors.Join(err, s.settling.Add(context.WithoutCancel(ctx), settlement{id, []string{p.ID}}, settleDelay))
	}
	return view, nil
}

// MoveQuestion moves a question by some places, as far as the room reaches.
func (s *Service) MoveQuestion(ctx context.Context, actor access.Actor, id, pollID string, places int) error {
	_, err := s.write(ctx, change{actor: &actor, read: s.asEditor(ctx, actor, id), apply: func(r *room.Room) error {
		at := slices.Index(r.Questions, pollID)
		if at < 0 {
			return record.NotFound("question")
		}
		others := slices.Delete(slices.Clone(r.Questions), at, at+1)
		return r.Reorder(slices.Insert(others, min(max(at+places, 0), len(others)), pollID))
	}})
	return err
}

// RemoveQuestion deletes a question with its votes.
func (s *Service) RemoveQuestion(ctx context.Context, actor access.Actor, id, pollID string) error {
	_, err := s.write(ctx, change{actor: &actor, read: s.asEditor(ctx, actor, id), loose: []string{pollID}, apply: func(r *room.Room) error {
		if !slices.Contains(r.Questions, pollID) {
			return record.NotFound("question")
		}
		r.Remove(pollID)
		return nil
	}})
	return err
}
