package link

import (
	"strconv"
	"strings"
	"time"

	"waypost/shared/fault"
)

const longestSpan = 100 * 365 * 24 * time.Hour

// Stored returns t as every store keeps it: in UTC, to the millisecond.
func Stored(t time.Time) time.Time { return t.UTC().Truncate(time.Millisecond) }

// ParseSpan reads the value of expires_in: a whole number and one of the units s, m, h and d.
func ParseSpan(typed string) (time.Duration, error) {
	text := strings.ToLower(strings.TrimSpace(typed))
	digits := strings.TrimRight(text, "smhd")
	var unit time.Duration
	switch text[len(digits):] {
	case "s":
		unit = time.Second
	case "m":
		unit = time.Minute
	case "h":
		unit = time.Hour
	case "d":
		unit = 24 * time.Hour
	}
	n, err := strconv.ParseInt(strings.TrimSpace(digits), 10, 64)
	if err != nil || unit == 0 || n <= 0 || n > int64(longestSpan/unit) {
		return 0, fault.Invalid("expires_in", "%.40q is not a lifetime. Write a whole number and s, m, h or d, such as 90m or 30d, up to 100 years.", typed)
	}
	return time.Duration(n) * unit, nil
}
