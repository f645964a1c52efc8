package polls

import (
	"cmp"
	"context"
	"errors"
	"time"

	"waypost/control/internal/access"
	"waypost/control/internal/audit"
	"waypost/control/internal/input"
	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/link"
	"waypost/shared/poll"
	"waypost/shared/store"
)

// idAttempts bounds the search for a free poll id.
const idAttempts = 8

// Create makes a poll in the actor's workspace or, for an anonymous caller, one with a manage token.
// Unless the input says when, it expires PollTTL after its deadline, or after now if it has none.
func (s *Service) Create(ctx context.Context, actor access.Actor, in Input) (Poll, error) {
	o, manageToken, err := s.access.NewOwner(ctx, actor, s.AnonymousPolls())
	if err != nil {
		return Poll{}, err
	}
	p, err := s.Draft(o, in)
	if err != nil {
		return Poll{}, err
	}
	if p.Address, err = s.aliases.Parse(ctx, o, link.Address{}, in.Alias, in.Domain); err != nil {
		return Poll{}, err
	}
	return s.insertAndView(ctx, actor, p, manageToken)
}

// Duplicate makes a poll with the question and the rules of another, and without its votes, invites and alias.
// It lasts as long as the original's present run was given. The copy of a poll that has a manage token gets its own.
func (s *Service) Duplicate(ctx context.Context, actor access.Actor, id string) (Poll, error) {
	original, err := s.authorized(ctx, actor, id, account.Editor)
	if err != nil {
		return Poll{}, err
	}
	if original.Blocked {
		return Poll{}, fault.New(fault.Conflict, "An administrator has disabled this poll, so it cannot be duplicated.")
	}
	o, manageToken := ownerOf(&original), ""
	if o.Workspace == "" {
		if o, manageToken, err = s.access.NewOwner(ctx, actor, s.AnonymousPolls()); err != nil {
			return Poll{}, err
		}
	}
	p := original.Copy(s.Now())
	p.ManageHash = o.ManageHash
	p.ExpiresAt = s.renewedExpiry(&original, p.CreatedAt)
	if p.Address, err = s.aliases.OfCopy(ctx, o, original.Address); err != nil {
		return Poll{}, err
	}
	return s.insertAndView(ctx, actor, p, manageToken)
}

// Draft returns a new poll that is checked, and is not stored. It has neither an id nor an address.
func (s *Service) Draft(o access.Owner, in Input) (poll.Poll, error) {
	p := poll.Poll{Workspace: o.Workspace, ManageHash: o.ManageHash, CreatedAt: s.Now(), Waiting: in.Waiting}
	p.ExpiresAt = s.limitExpiry(o, p.CreatedAt, input.After(later(p.CreatedAt, in.ClosesAt.Value), s.PollTTL))
	return s.applyInput(p, in)
}

// Insert stores a new poll, and logs and announces it. It checks no rights. The poll's id is replaced if it is empty or taken.
func (s *Service) Insert(ctx context.Context, actor access.Actor, p poll.Poll) (_ poll.Poll, err error) {
	for attempt := range idAttempts {
		if p.ID == "" || attempt > 0 {
			p.ID = poll.NewID()
		}
		if err = s.ballots.StartClock(ctx, &poll.Poll{}, &p); err != nil {
			break
		}
		err = s.aliases.Move(ctx, p.ID, ownerOf(&p), link.Address{}, p.Address, func() error { return s.stores.Polls.Create(ctx, p) })
		if !errors.Is(err, store.ErrExists) {
			break
		}
	}
	if err != nil {
		return poll.Poll{}, err
	}
	s.edges.Announce(ctx, p.Name())
	if public := p.NameOf(p.ID); public != p.Name() {
		s.edges.Announce(ctx, public)
	}
	return p, cmp.Or(s.audit.Append(ctx, actor, audit.Created(audit.OfPoll(&p))), s.report(ctx, &poll.Poll{}, &p))
}

func (s *Service) insertAndView(ctx context.Context, actor access.Actor, p poll.Poll, manageToken string) (Poll, error) {
	p, err := s.Insert(ctx, actor, p)
	view := s.view(p)
	view.ManageToken = manageToken
	return view, err
}

// renewedExpiry returns the expiry that gives a run which begins now as long as p's present run was given.
// createdAt is that of the poll which gets it.
func (s *Service) renewedExpiry(p *poll.Poll, createdAt time.Time) time.Time {
	if p.ExpiresAt.IsZero() {
		return time.Time{}
	}
	renewed := later(p.ExpiresAt, s.Now().Add(p.ExpiresAt.Sub(p.StartedAt())))
	return s.limitExpiry(ownerOf(p), createdAt, link.Stored(renewed))
}

// limitExpiry returns end, or the latest expiry that the owner may have if that is earlier.
func (s *Service) limitExpiry(o access.Owner, createdAt, end time.Time) time.Time {
	if latest := s.access.LatestExpiry(o, createdAt); !latest.IsZero() && end.After(latest) {
		return latest
	}
	return end
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
