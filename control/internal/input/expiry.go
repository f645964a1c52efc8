package input

import (
	"time"

	"waypost/shared/fault"
	"waypost/shared/link"
)

// LastYear is the latest year of any time. It leaves room below the year 10000, which RFC 3339 cannot write.
const LastYear = 8999

// Expiry is when a link or a poll expires: At a time, where zero is never, or In a duration such as "30d".
type Expiry struct {
	At Field[time.Time]
	In string
}

// After returns the time that is ttl after start, or zero for a ttl of 0.
func After(start time.Time, ttl time.Duration) time.Time {
	if ttl == 0 {
		return time.Time{}
	}
	return link.Stored(start.Add(ttl))
}

// Resolve returns the expiry that e asks for, or current if it asks for none.
// latest is the limit for a link or a poll without an account; zero is no limit.
func (e Expiry) Resolve(current, now, latest time.Time) (time.Time, error) {
	field, end := "expires_at", current
	e.At.ApplyTo(&end)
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
	case end.Year() > LastYear:
		return end, fault.Invalid(field, "The expiry must be before the year %d.", LastYear+1)
	case !latest.IsZero() && (end.IsZero() || end.After(latest)):
		const refusal = "Without an account this can last until %s at most. Choose an earlier expiry, or log in."
		return end, fault.New(fault.Forbidden, refusal, latest.UTC().Format(time.RFC3339)).OnPages(refusal, latest.UTC().Format("2 Jan 2006, 15:04 UTC")).On(field)
	}
	return end, nil
}
