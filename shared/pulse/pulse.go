// Package pulse detects a frozen server by probing it during a long call. A fixed timeout would not do: an import or
// a year of statistics may take long, and a frozen server must get a quick 503.
package pulse

import (
	"context"
	"time"
)

const (
	every = time.Second
	// Timeout is how long a probe may take.
	Timeout = 2 * time.Second
	// Limit is the longest that a call to a frozen server takes to fail.
	Limit = every + Timeout
)

// Watch returns a context for one call to a server. For each second that the call lasts it probes
// the server, and ends the context with the probe's error as its cause. A quick call costs no probe.
func Watch(ctx context.Context, probe func(context.Context) error) (context.Context, context.CancelFunc) {
	call, giveUp := context.WithCancelCause(ctx)
	watchdog := time.AfterFunc(every, func() {
		for call.Err() == nil {
			probing, cancel := context.WithTimeout(context.WithoutCancel(call), Timeout)
			if err := probe(probing); err != nil {
				giveUp(err)
			}
			cancel()
			select {
			case <-call.Done():
			case <-time.After(every):
			}
		}
	})
	return call, func() { watchdog.Stop(); giveUp(nil) }
}
