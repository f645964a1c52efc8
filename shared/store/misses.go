package store

import (
	"context"
	"strconv"
	"time"

	"waypost/shared/link"
)

const (
	// MissesKept is how many keys of a list are safe from being crowded out.
	MissesKept = 1000
	// MissLife is how long a key is kept at least after its last visit, unless it is crowded out.
	MissLife = 90 * 24 * time.Hour
)

// Miss counts the visits to a key that does not exist.
type Miss struct {
	Key    string
	Visits int64
}

// Misses holds a list of missed keys for each domain.
type Misses interface {
	// Add adds the visits to a list's counts. A list with more than twice MissesKept keys is first cut down
	// to the MissesKept most visited, so a new key stays until about as many others have come.
	Add(ctx context.Context, list string, misses []Miss) error
	// Top returns the limit most visited keys, by falling visits and then falling key.
	Top(ctx context.Context, list string, limit int) ([]Miss, error)
	// Clear empties a list.
	Clear(ctx context.Context, list string) error
}

// MissList names the list of a custom domain, or of the default domain for nil. A domain that is given out again starts a new list.
func MissList(domain *link.Domain) string {
	if domain == nil {
		return "default"
	}
	return domain.Host + ":" + strconv.FormatInt(domain.CreatedAt.UnixMilli(), 10)
}
