package webhooks

import (
	"math"
	"slices"
	"time"

	"waypost/shared/click"
	"waypost/shared/store"
)

const (
	// settleTime is how long an arrival has to become visible, after one with a higher number has.
	// That covers an insert which was overtaken, and a replica that lags.
	settleTime = 2 * time.Minute
	// One take ends with the arrival that reaches either bound.
	maxTaking, maxTakingClicks = 1024, 25_000
	// maxTaken bounds a position while it catches up, when the arrivals that it passes have long settled.
	maxTaken = 4096
)

// startOf returns the position before a feed's first arrival. It leaves room for a store whose clock is behind.
func startOf(feed click.Feed, revision int64) store.ClickPosition {
	return store.ClickPosition{Since: feed.Since, Revision: revision, After: feed.Since.Add(-settleTime).UnixNano()}
}

// advance returns p with the next unsent arrivals in Taking, and with After moved past those that have settled.
// arrivals are those after p.After.
func advance(p store.ClickPosition, arrivals []click.Arrival, now time.Time) store.ClickPosition {
	var clicks int64
	firstLeft := int64(math.MaxInt64)
	for _, arrival := range arrivals {
		if _, taken := slices.BinarySearch(p.Taken, arrival.Number); taken {
			continue
		}
		if len(p.Taking) == maxTaking || clicks >= maxTakingClicks {
			firstLeft = arrival.Number
			break
		}
		p.Taking, p.TakingAt, clicks = append(p.Taking, arrival.Number), now, clicks+arrival.Clicks
	}
	taken := slices.Sorted(slices.Values(slices.Concat(p.Taken, p.Taking)))
	if !now.Before(p.SettlesAt) {
		p.After = max(p.After, min(p.Settling, firstLeft-1))
	}
	if excess := len(taken) - maxTaken; excess > 0 {
		p.After = max(p.After, min(taken[excess-1], firstLeft-1))
	}
	p.Taken = slices.DeleteFunc(taken, func(number int64) bool { return number <= p.After })
	if p.Settling <= p.After && len(p.Taken) > 0 {
		p.Settling, p.SettlesAt = p.Taken[len(p.Taken)-1], now.Add(settleTime)
	}
	return p
}
