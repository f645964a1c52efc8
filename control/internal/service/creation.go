package service

import (
	"context"
	"time"

	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/link"
	"waypost/shared/peer"
	"waypost/shared/secret"
	"waypost/shared/store"
)

// AnonymousLinks reports whether links may be made without an account.
func (s *Service) AnonymousLinks() bool { return s.Anonymous == AnonymousAll }

// AnonymousPolls reports whether polls may be made without an account.
func (s *Service) AnonymousPolls() bool { return s.Anonymous != AnonymousNone }

// newOwner decides whether the actor may create a link or a poll, and whose it will be.
// open says whether strangers may; they also get the manage token, which is shown once.
func (s *Service) newOwner(ctx context.Context, actor Actor, open bool) (o owner, manageToken string, err error) {
	if actor.User != nil || !open {
		return owner{workspace: actor.Workspace}, "", actor.need(account.Editor)
	}
	if err := s.limit(ctx, "create", peer.Subscriber(actor.Address), store.Rate{Count: 120, Per: 10 * time.Minute}); err != nil {
		return owner{}, "", err
	}
	manageToken = secret.NewToken(managePrefix)
	return owner{manageHash: secret.Hash(manageToken)}, manageToken, nil
}

// Expiry is when a link or a poll is to end: At a time, where zero is never, or In a span such as "30d".
type Expiry struct {
	At Field[time.Time]
	In string
}

// expiresAt returns the end that e asks for, or current if it asks for none.
func (s *Service) expiresAt(e Expiry, o owner, createdAt, now, current time.Time) (time.Time, error) {
	field, end := "expires_at", current
	e.At.applyTo(&end)
	if e.In != "" {
		if e.At.Set {
			return end, fault.Invalid("expires_in", "Give expires_at or expires_in, not both.")
		}
		span, err := link.ParseSpan(e.In)
		if err != nil {
			return end, err
		}
		field, end = "expires_in", now.Add(span)
	}
	switch end = link.Stored(end); {
	case end.Equal(current):
	case !end.IsZero() && !end.After(now):
		return end, fault.Invalid(field, "The expiry must be in the future.")
	case end.Year() > lastYear:
		return end, fault.Invalid(field, "The expiry must be before the year %d.", lastYear+1)
	case o.workspace == "" && s.LinkTTL > 0 && (end.IsZero() || end.After(createdAt.Add(s.LinkTTL))):
		const refusal = "Without an account this can last until %s at most. Choose an earlier expiry, or log in."
		last := createdAt.Add(s.LinkTTL).UTC()
		return end, fault.New(fault.Forbidden, refusal, last.Format(time.RFC3339)).OnPages(refusal, last.Format("2 Jan 2006, 15:04 UTC")).On(field)
	}
	return end, nil
}

// lastYear keeps a time, with the days for which its key is held after it, writable as RFC 3339.
const lastYear = 8999

// after returns the time that is ttl after start, or zero for a ttl of 0.
func after(start time.Time, ttl time.Duration) time.Time {
	if ttl == 0 {
		return time.Time{}
	}
	return link.Stored(start.Add(ttl))
}
