package pulse

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestWatch(t *testing.T) {
	for _, c := range []struct {
		name string
		// The call needs takes, and the server answers that many probes before it freezes.
		takes   time.Duration
		answers int64

		lasts  time.Duration
		probes int64
		cause  error
	}{
		{name: "a quick call costs no probe", takes: every / 2, lasts: every / 2},
		{name: "a long call goes on while the server answers", takes: 60*every + every/2, answers: 100, lasts: 60*every + every/2, probes: 60},
		{name: "a frozen server ends the call", takes: time.Hour, lasts: Limit, probes: 1, cause: context.DeadlineExceeded},
		{name: "so does one that freezes later", takes: time.Hour, answers: 5, lasts: 6*every + Timeout, probes: 6, cause: context.DeadlineExceeded},
	} {
		t.Run(c.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var probes atomic.Int64
				began := time.Now()
				call, done := Watch(t.Context(), func(ctx context.Context) error {
					if probes.Add(1) > c.answers {
						<-ctx.Done()
					}
					return ctx.Err()
				})
				select {
				case <-call.Done():
				case <-time.After(c.takes):
				}
				lasted, cause := time.Since(began), context.Cause(call)
				done()
				time.Sleep(time.Minute)
				if lasted != c.lasts || probes.Load() != c.probes || !errors.Is(cause, c.cause) {
					t.Errorf("it lasted %v, with %d probes and the cause %v; want %v, %d and %v", lasted, probes.Load(), cause, c.lasts, c.probes, c.cause)
				}
			})
		})
	}
}
