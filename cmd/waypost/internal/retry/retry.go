// Package retry repeats a call to a server that is busy or unavailable for the moment.
package retry

import (
	"context"
	"errors"
	"time"
)

const longestWait = 2 * time.Minute

// Policy says how often to try, and how long to wait after the first failure. Each further wait is twice as long.
type Policy struct {
	Attempts  int
	FirstWait time.Duration
	// Notify is told of each failure that is followed by another attempt.
	Notify func(failure error, wait time.Duration)
}

// passing is a failure that may not happen again.
type passing struct {
	error
	atLeast time.Duration
}

// Later marks an error as worth another attempt, after at least the wait that the server asked for.
func Later(err error, atLeast time.Duration) error { return passing{err, atLeast} }

// Do calls attempt until it succeeds or fails for good. The error that it returns is not marked, so an outer Do does not repeat it.
func (p Policy) Do(ctx context.Context, attempt func() error) error {
	for n := 1; ; n++ {
		err := attempt()
		failure, mayPass := errors.AsType[passing](err)
		switch {
		case err != nil && ctx.Err() != nil:
			return context.Cause(ctx)
		case !mayPass:
			return err
		case n >= p.Attempts:
			return failure.error
		}
		wait := min(max(p.FirstWait<<(n-1), failure.atLeast), longestWait)
		p.Notify(failure.error, wait)
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(wait):
		}
	}
}
