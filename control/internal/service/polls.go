package service

import (
	"context"
	"errors"
	"time"

	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/link"
	"waypost/shared/poll"
	"waypost/shared/store"
)

// PollInput is a new poll, or the changes to one. A zero Value that is Set restores the default.
type PollInput struct {
	Title       Field[string]
	Options     Field[[]string]
	Kind        Field[poll.Kind]
	MinChoices  Field[int]
	MaxChoices  Field[int]
	OneVotePer  Field[poll.Identity]
	AllowChange Field[bool]
	ShowResults Field[poll.Visibility]
	ClosesAt    Field[time.Time]
	Expiry      Expiry

	// IfMatch is the condition of an edit.
	IfMatch IfMatch
}

func ownerOfPoll(p *poll.Poll) owner { return owner{p.Workspace, p.ManageHash} }

// applyPollInput returns p with the input applied and checked, in its stored form.
func (s *Service) applyPollInput(p poll.Poll, in PollInput) (_ poll.Poll, err error) {
	// A poll that was made under a higher limit can still be edited.
	now, deadline, maxOptions := s.now(), p.ClosesAt, max(s.PollMaxOptions, len(p.Options))
	in.Title.applyTo(&p.Title)
	in.Options.applyTo(&p.Options)
	in.Kind.applyTo(&p.Kind)
	in.MinChoices.applyTo(&p.MinChoices)
	in.MaxChoices.applyTo(&p.MaxChoices)
	in.OneVotePer.applyTo(&p.OneVotePer)
	in.AllowChange.applyTo(&p.AllowChange)
	in.ShowResults.applyTo(&p.ShowResults)
	in.ClosesAt.applyTo(&p.ClosesAt)
	if p.ExpiresAt, err = s.expiresAt(in.Expiry, ownerOfPoll(&p), p.CreatedAt, now, p.ExpiresAt); err != nil {
		return p, err
	}
	if err := p.Clean(maxOptions); err != nil {
		return p, err
	}
	if !p.ClosesAt.IsZero() && !p.ClosesAt.Equal(deadline) && (!p.ClosesAt.After(now) || p.ClosesAt.Year() > lastYear) {
		return p, fault.Invalid("closes_at", "The deadline must be in the future, and before the year %d.", lastYear+1)
	}
	return p, nil
}

// CreatePoll makes a poll in the actor's workspace or, for a stranger, one with a manage token.
// Unless the input says when, it expires PollTTL after its deadline, or after now if it has none.
func (s *Service) CreatePoll(ctx context.Context, actor Actor, in PollInput) (Poll, error) {
	o, manageToken, err := s.newOwner(ctx, actor, s.AnonymousPolls())
	if err != nil {
		return Poll{}, err
	}
	p := poll.Poll{Workspace: o.workspace, ManageHash: o.manageHash, CreatedAt: s.now()}
	p.ExpiresAt = s.defaultPollExpiry(&p, in.ClosesAt.Value)
	if p, err = s.applyPollInput(p, in); err != nil {
		return Poll{}, err
	}
	for range keyDraws {
		p.ID = poll.NewID()
		if err = s.stores.Polls.Create(ctx, p); !errors.Is(err, store.ErrExists) {
			break
		}
	}
	if err != nil {
		return Poll{}, err
	}
	s.announce(ctx, p.Name())
	view := s.viewOfPoll(p)
	view.ManageToken = manageToken
	return view, nil
}

func (s *Service) defaultPollExpiry(p *poll.Poll, deadline time.Time) time.Time {
	end := after(p.CreatedAt, s.PollTTL)
	if deadline.After(p.CreatedAt) {
		end = after(deadline, s.PollTTL)
	}
	if latest := after(p.CreatedAt, s.LinkTTL); p.Workspace == "" && !latest.IsZero() && end.After(latest) {
		return latest
	}
	return end
}

// pollFor returns a poll over which the actor has at least the role.
func (s *Service) pollFor(ctx context.Context, actor Actor, id string, role account.Role) (poll.Poll, error) {
	if err := actor.needToken(); err != nil {
		return poll.Poll{}, err
	}
	p, err := s.stores.Polls.Get(ctx, id)
	if err != nil {
		return p, orNotFound(err, "poll")
	}
	return p, s.authorize(ctx, actor, ownerOfPoll(&p), role, "poll")
}

// EditPoll changes the fields that are set. Those that give ballots their meaning are frozen by the first vote.
func (s *Service) EditPoll(ctx context.Context, actor Actor, id string, in PollInput) (Poll, error) {
	p, err := s.changePoll(ctx, s.asEditor(ctx, actor, id), func(p *poll.Poll) (err error) {
		if err := in.IfMatch.check(p.Revision, "poll"); err != nil {
			return err
		}
		*p, err = s.applyPollInput(*p, in)
		return err
	})
	if err != nil {
		return Poll{}, err
	}
	return s.showPoll(ctx, p), nil
}

// ClosePoll ends the voting. Once it has returned, no vote counts and the final tally is archived.
func (s *Service) ClosePoll(ctx context.Context, actor Actor, id string) (Poll, error) {
	p, err := s.changePoll(ctx, s.asEditor(ctx, actor, id), func(p *poll.Poll) error {
		if p.ClosedAt.IsZero() {
			p.ClosedAt = s.now()
		}
		return nil
	})
	if err != nil {
		return Poll{}, err
	}
	return s.showPoll(ctx, p), s.ballots.ArchiveOne(ctx, id)
}

// ReopenPoll lets a closed poll take votes again. An open poll stays as it is.
func (s *Service) ReopenPoll(ctx context.Context, actor Actor, id string) (Poll, error) {
	p, err := s.changePoll(ctx, s.asEditor(ctx, actor, id), func(p *poll.Poll) error { return p.Reopen(s.now()) })
	if err != nil {
		return Poll{}, err
	}
	return s.showPoll(ctx, p), nil
}

// ClaimPoll moves a poll that was made without an account into the actor's workspace, and ends its manage token.
func (s *Service) ClaimPoll(ctx context.Context, actor Actor, id, manageToken string) (Poll, error) {
	if err := actor.need(account.Editor); err != nil {
		return Poll{}, err
	}
	if manageToken == "" {
		return Poll{}, fault.Invalid("manage_token", "Give the manage token of the poll.")
	}
	p, err := s.changePoll(ctx, s.asEditor(ctx, Actor{manageToken: manageToken}, id), func(p *poll.Poll) error {
		p.Workspace, p.ManageHash = actor.Workspace, ""
		return nil
	})
	if err != nil {
		return Poll{}, err
	}
	return s.showPoll(ctx, p), nil
}

// BlockPoll takes a poll away from the public, or gives it back. It is for administrators.
func (s *Service) BlockPoll(ctx context.Context, actor Actor, id string, blocked bool) error {
	if err := actor.needAdmin(); err != nil {
		return err
	}
	read := func() (poll.Poll, error) {
		p, err := s.stores.Polls.Get(ctx, id)
		return p, orNotFound(err, "poll")
	}
	_, err := s.changePoll(ctx, read, func(p *poll.Poll) error {
		p.SetBlock(link.DirectBlock, blocked)
		return nil
	})
	return err
}

func (s *Service) asEditor(ctx context.Context, actor Actor, id string) func() (poll.Poll, error) {
	return func() (poll.Poll, error) { return s.pollFor(ctx, actor, id, account.Editor) }
}

// changePoll stores what change makes of the poll, and has votes decided by it before returning.
// If this process dies in between, the edges bring the new revision along with their next votes.
func (s *Service) changePoll(ctx context.Context, read func() (poll.Poll, error), change func(*poll.Poll) error) (next poll.Poll, err error) {
	err = untilFresh(ctx, func() error {
		was, err := read()
		if err != nil {
			return err
		}
		next = was
		if err := change(&next); err != nil {
			return err
		}
		// A later deadline or expiry reopens a poll too, and its results must say so.
		if now := s.now(); was.Closed(now) && !next.Closed(now) {
			next.ReopenedAt = now
		}
		next.Revision++
		return s.changing(ctx, func(ctx context.Context) error {
			if err := s.holdVotes(ctx, &was, &next); err != nil {
				return err
			}
			if err := s.stores.Polls.Replace(ctx, was, next); err != nil {
				return err
			}
			s.announce(ctx, next.Name()) // for an edge that read the old revision since the marker was set
			return s.ballots.Announce(ctx, &next)
		}, was.Name())
	})
	return next, err
}

// holdVotes makes sure that no ballot, counted or on its way, would mean something else under next.
func (s *Service) holdVotes(ctx context.Context, was, next *poll.Poll) error {
	field := was.FrozenField(next)
	if field == "" {
		return nil
	}
	if empty, err := s.ballots.Hold(ctx, was); err != nil || empty {
		return err
	}
	return fault.New(fault.Conflict, "This poll has votes, so its options and the rules of its ballot are fixed. Start a new poll to change them.").On(field)
}

// DeletePoll deletes a poll with its votes and invites.
func (s *Service) DeletePoll(ctx context.Context, actor Actor, id string) error {
	return s.DeletePollIf(ctx, actor, id, "")
}

// DeletePollIf deletes a poll whose revision meets the condition.
func (s *Service) DeletePollIf(ctx context.Context, actor Actor, id string, condition IfMatch) error {
	return untilFresh(ctx, func() error {
		p, err := s.pollFor(ctx, actor, id, account.Editor)
		if err != nil {
			return err
		}
		if err := condition.check(p.Revision, "poll"); err != nil {
			return err
		}
		return s.deletePoll(ctx, p)
	})
}

// deletePoll returns store.ErrStale if the poll has changed since it was read.
func (s *Service) deletePoll(ctx context.Context, p poll.Poll) error {
	return s.changing(ctx, func(ctx context.Context) error {
		if err := s.stores.Polls.Remove(ctx, p); err != nil {
			return err
		}
		return s.forgetPoll(ctx, &p)
	}, p.Name())
}

// forgetPoll removes what belonged to a poll that has left the catalog.
func (s *Service) forgetPoll(ctx context.Context, p *poll.Poll) error {
	return errors.Join(s.ballots.Forget(ctx, p.ID), s.forgetInvites(ctx, p))
}
