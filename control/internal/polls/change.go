package polls

import (
	"cmp"
	"context"

	"waypost/control/internal/access"
	"waypost/control/internal/audit"
	"waypost/control/internal/record"
	"waypost/shared/fault"
	"waypost/shared/poll"
)

// Change reads a poll, applies change and stores it. Once it returns, votes are checked against the new revision.
// If this process dies before that, the edges pass the new revision to the live store with their next votes.
func (s *Service) Change(ctx context.Context, read func() (poll.Poll, error), change func(*poll.Poll) error) (poll.Poll, error) {
	return s.write(ctx, read, change, func(_, _ *poll.Poll, replace func() error) error { return replace() })
}

// changeAs is Change for what the actor asked for, which is logged.
func (s *Service) changeAs(ctx context.Context, actor access.Actor, read func() (poll.Poll, error), change func(*poll.Poll) error) (poll.Poll, error) {
	return s.write(ctx, read, change, func(was, next *poll.Poll, replace func() error) error {
		return s.audit.Around(ctx, actor, replace, eventOf(was, next))
	})
}

func eventOf(was, next *poll.Poll) audit.Event {
	event := audit.Updated(audit.OfPoll(was), audit.OfPoll(next))
	switch {
	case was.Workspace != next.Workspace:
		return audit.Did("claimed", audit.OfPoll(next))
	case was.Blocked != next.Blocked:
		return event.ByAdmin()
	case wasReset(was, next):
		return event.As("reset")
	case was.ClosedAt.IsZero() && !next.ClosedAt.IsZero():
		return event.As("closed")
	case !was.ReopenedAt.Equal(next.ReopenedAt):
		return event.As("reopened")
	}
	return event
}

func (s *Service) write(ctx context.Context, read func() (poll.Poll, error), change func(*poll.Poll) error, around func(was, next *poll.Poll, replace func() error) error) (next poll.Poll, err error) {
	var was poll.Poll
	stored := false
	err = record.RetryStale(ctx, func() (err error) {
		if was, err = read(); err != nil {
			return err
		}
		next = was
		if err := change(&next); err != nil {
			return err
		}
		if err := s.ballots.StartClock(ctx, &was, &next); err != nil {
			return err
		}
		// A later deadline or expiry reopens a poll too, and its results must say so.
		if now := s.Now(); was.Closed(now) && !next.Closed(now) && !wasReset(&was, &next) {
			next.ReopenedAt = now
		}
		next.Revision++
		if next.Resets != was.Resets {
			if err := s.recordRun(ctx, &was); err != nil {
				return err
			}
		}
		return s.aliases.Move(ctx, was.ID, ownerOf(&next), was.Address, next.Address, func() error {
			return s.edges.WithInvalidation(ctx, func(ctx context.Context) error {
				if err := s.holdVotes(ctx, &was, &next); err != nil {
					return err
				}
				if err := around(&was, &next, func() error { return s.stores.Polls.Replace(ctx, was, next) }); err != nil {
					return err
				}
				stored = true
				s.edges.Announce(ctx, next.Name()) // for an edge that read the old revision since the marker was set
				return s.ballots.Announce(ctx, &next)
			}, was.Name())
		})
	})
	if stored && next.Resets != was.Resets {
		err = cmp.Or(err, s.retireTally(ctx, &was, &next))
	}
	// A client that tries again after a later failure changes nothing more, so this cannot wait for success.
	if stored {
		err = cmp.Or(err, s.report(ctx, &was, &next))
	}
	return next, err
}

// holdVotes makes sure that no ballot, counted or in flight, would mean something else under next.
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
