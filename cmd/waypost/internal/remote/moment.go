package remote

import (
	"fmt"
	"strings"
	"time"

	"waypost/cmd/waypost/internal/client"
	"waypost/shared/link"
)

func isSpan(text string) bool {
	_, err := link.ParseSpan(text)
	return err == nil
}

// moment turns a flag into an RFC 3339 time, or "" for none. A time without a zone is this computer's.
func moment(flag, text string) (string, error) {
	if text == "" || strings.EqualFold(text, "never") {
		return "", nil
	}
	if span, err := link.ParseSpan(text); err == nil {
		return time.Now().Add(span).UTC().Format(time.RFC3339), nil
	}
	for _, layout := range []string{time.RFC3339, time.DateOnly, "2006-01-02T15:04", "2006-01-02T15:04:05"} {
		if t, err := time.ParseInLocation(layout, strings.Replace(text, " ", "T", 1), time.Local); err == nil {
			return t.UTC().Format(time.RFC3339Nano), nil
		}
	}
	return "", fmt.Errorf("%s: %q is not a time. Write 30d, 2030-04-03, \"2030-04-03 14:30\" or 2030-04-03T14:30:00Z", flag, text)
}

func clearableMoment(flag string, text *string) (*client.Clearable, error) {
	if text == nil {
		return nil, nil
	}
	t, err := moment(flag, *text)
	return new(client.Clearable(t)), err
}
