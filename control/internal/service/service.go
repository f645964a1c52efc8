// Package service is everything that control can do, without HTTP. The JSON API and the pages
// call the same methods, and these alone decide who may do what: each takes the Actor who asks.
// An error that may be shown is a fault.Error.
package service

import (
	"context"
	"errors"
	"log/slog"
	"net/url"
	"runtime"
	"sync/atomic"
	"time"

	"waypost/control/internal/fairqueue"
	"waypost/control/internal/once"
	"waypost/shared/ballotbox"
	"waypost/shared/fault"
	"waypost/shared/link"
	"waypost/shared/secret"
	"waypost/shared/store"
)

// The values of Settings.Anonymous and Settings.Signup.
const (
	AnonymousAll   = "all"
	AnonymousPolls = "polls"
	AnonymousNone  = "none"

	SignupOpen   = "open"
	SignupInvite = "invite"
)

// Settings are the installation's choices, with every default filled in.
type Settings struct {
	BaseURL           *url.URL
	Secret            secret.Key
	Anonymous, Signup string
	RateLimits        bool
	PollMaxOptions    int
	// A LinkTTL or ClickRetention of 0 is forever.
	LinkTTL, PollTTL, ClickRetention, SessionIdle time.Duration
}

// Service is safe for concurrent use, and any number may share one set of stores.
type Service struct {
	Settings
	// Clock tells the time. A test may replace it before the first call.
	Clock func() time.Time
	// Answers lets the pages answer a form that arrives twice as they did the first time.
	Answers once.Answers

	stores    store.Stores
	ballots   ballotbox.Box
	log       *slog.Logger
	passwords *secret.Passwords
	siteCache siteCache
	// statsQueue keeps one workspace's statistics from holding up the others'.
	statsQueue *fairqueue.Queue
	// importing holds a value for each import under way.
	importing chan struct{}
	// guessing holds a value for each password that is being checked under the rate limits.
	guessing chan struct{}
	// countsAwayUntil, in Unix milliseconds, spares reads of links the wait for a store that just failed.
	countsAwayUntil atomic.Int64
}

// New returns the service of one installation.
func New(settings Settings, stores store.Stores, log *slog.Logger) *Service {
	return &Service{
		Settings: settings, Clock: time.Now, stores: stores, ballots: ballotbox.New(stores), log: log,
		Answers:    once.New(stores.Answers, settings.Secret),
		statsQueue: fairqueue.New(statsAtOnce, longestStatsWait),
		importing:  make(chan struct{}, importsAtOnce),
		guessing:   make(chan struct{}, guessesAtOnce),
		passwords:  secret.NewPasswords(min(runtime.GOMAXPROCS(0), 4)),
	}
}

func (s *Service) now() time.Time { return link.Stored(s.Clock()) }

// Field is a value that may be left out. In an edit, one that is not Set keeps what is there, and a zero Value clears it.
type Field[T any] struct {
	Set   bool
	Value T
}

// Set returns a Field that holds value.
func Set[T any](value T) Field[T] { return Field[T]{Set: true, Value: value} }

func (f Field[T]) applyTo(target *T) {
	if f.Set {
		*target = f.Value
	}
}

// notFound is also the answer for what belongs to someone else.
func notFound(what string) error { return fault.New(fault.NotFound, "There is no such %s.", what) }

// orNotFound turns a store's ErrNotFound into the fault that names what was looked for.
func orNotFound(err error, what string) error {
	if errors.Is(err, store.ErrNotFound) {
		return notFound(what)
	}
	return err
}

// unlessGone drops ErrNotFound, for removals that may have been done before.
func unlessGone(err error) error {
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	return err
}

// limit counts one event of a kind against a subject, such as an address, and refuses it beyond the rate.
func (s *Service) limit(ctx context.Context, kind, subject string, rate store.Rate) error {
	if !s.RateLimits {
		return nil
	}
	wait, err := s.stores.Limits.Take(ctx, kind+":"+subject, rate)
	if err == nil && wait > 0 {
		return fault.Limited(wait)
	}
	return err
}
