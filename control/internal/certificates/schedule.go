package certificates

import (
	"errors"
	"strings"
	"time"

	"golang.org/x/crypto/acme"

	"waypost/shared/certificate"
	"waypost/shared/link"
)

const (
	maxErrorLength = 1000
	abandonAfter   = 24 * time.Hour
)

// rejection is an order that failed in a way that authorities ration: Let's Encrypt allows five an hour for a host.
type rejection struct{ error }

// renewalTime leaves a third of a new certificate's life for retries.
func renewalTime(c certificate.Certificate, now time.Time) time.Time {
	return link.Stored(now.Add(c.ExpiresAt.Sub(now) / 3 * 2))
}

// postpone records a failed order, and sets the time of the next.
func postpone(c *certificate.Certificate, failure error, now time.Time) {
	if c.FailingSince.IsZero() {
		c.FailingSince = now
	}
	wait := min(max(now.Sub(c.FailingSince)/4, time.Second), 15*time.Minute)
	if _, rejected := errors.AsType[rejection](failure); rejected {
		waits := []time.Duration{15 * time.Second, time.Minute, 4 * time.Minute, 15 * time.Minute, time.Hour}
		wait = waits[min(c.Rejections, len(waits)-1)]
		c.Rejections++
	}
	if problem, ok := errors.AsType[*acme.Error](failure); ok {
		asked, _ := acme.RateLimit(problem)
		wait = max(wait, min(asked, abandonAfter))
	}
	text := failure.Error()
	c.DueAt, c.LastError = link.Stored(now.Add(wait)), strings.ToValidUTF8(text[:min(len(text), maxErrorLength)], "")
}

// abandoned reports whether a host has no valid certificate after a day of orders. Its next visitor starts them again.
func abandoned(c certificate.Certificate, now time.Time) bool {
	return !c.FailingSince.IsZero() && now.Sub(c.FailingSince) > abandonAfter && now.After(c.ExpiresAt)
}
