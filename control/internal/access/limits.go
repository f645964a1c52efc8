package access

import (
	"context"
	"time"

	"waypost/shared/fault"
	"waypost/shared/peer"
	"waypost/shared/secret"
	"waypost/shared/store"
)

const (
	// guessesAtOnce is well below the tightest limit, so concurrent correct logins cannot exhaust that limit.
	guessesAtOnce  = 4
	guessWait      = 10 * time.Second
	refundDeadline = 2 * time.Second
)

type guessLimit struct {
	subject string
	rate    store.Rate
}

// passwordLimits are tightest on the client's address, so that an attacker at one address cannot lock the account's owner out.
func passwordLimits(actor Actor, email string) []guessLimit {
	from, target := peer.Subscriber(actor.Address), secret.Hash(email)
	return []guessLimit{
		{from, store.Rate{Count: 60, Per: 5 * time.Minute}},
		{from + ":" + target, store.Rate{Count: 10, Per: 5 * time.Minute}},
		{target, store.Rate{Count: 200, Per: time.Hour}},
	}
}

// LimitCodes runs check, which tests a code from the user's authenticator, within the limits on wrong ones. They are
// tight and hold for any address, since a code has six digits, and only someone past the first factor gets to try one.
func (s *Service) LimitCodes(ctx context.Context, userID string, check func() (bool, error)) (right bool, err error) {
	return s.limitGuesses(ctx, []guessLimit{
		{"code:" + userID, store.Rate{Count: 5, Per: 5 * time.Minute}},
		{"codes:" + userID, store.Rate{Count: 30, Per: 24 * time.Hour}},
	}, check)
}

// LimitRecoveryCodes is LimitCodes for recovery codes. They count apart, so they still work when the other limits are used up.
func (s *Service) LimitRecoveryCodes(ctx context.Context, actor Actor, userID string, check func() (bool, error)) (right bool, err error) {
	return s.limitGuesses(ctx, []guessLimit{{"recovery:" + userID + ":" + peer.Subscriber(actor.Address), store.Rate{Count: 10, Per: 5 * time.Minute}}}, check)
}

// limitGuesses runs check, which tests a password or a code, within the limits on wrong ones. Every try is
// counted before its check, so that parallel guesses gain nothing, and refunded unless it was wrong.
func (s *Service) limitGuesses(ctx context.Context, limits []guessLimit, check func() (bool, error)) (right bool, err error) {
	if !s.RateLimits {
		return check()
	}
	select {
	case s.guessing <- struct{}{}:
		defer func() { <-s.guessing }()
	case <-ctx.Done():
		return false, fault.Away(ctx.Err())
	case <-time.After(guessWait):
		return false, fault.Limited(time.Second)
	}
	for i, l := range limits {
		if err := s.Limit(ctx, "login", l.subject, l.rate); err != nil {
			s.refundGuess(ctx, limits[:i])
			return false, err
		}
	}
	if right, err = check(); right || err != nil {
		s.refundGuess(ctx, limits)
	}
	return right, err
}

func (s *Service) refundGuess(ctx context.Context, limits []guessLimit) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), refundDeadline)
	defer cancel()
	for _, l := range limits {
		if err := s.stores.Limits.Refund(ctx, "login:"+l.subject, l.rate); err != nil {
			s.Log.Warn("a login that did not fail counts against its rate limit", "error", err)
			return
		}
	}
}

// Limit counts one event of a kind against a subject, such as an address, and refuses it beyond the rate.
func (s *Service) Limit(ctx context.Context, kind, subject string, rate store.Rate) error {
	if !s.RateLimits {
		return nil
	}
	wait, err := s.stores.Limits.Take(ctx, kind+":"+subject, rate)
	if err == nil && wait > 0 {
		return fault.Limited(wait)
	}
	return err
}
