package store

import (
	"context"

	"waypost/shared/click"
)

// Analytics holds the clicks.
type Analytics interface {
	// Add stores a batch durably, all or nothing, unless its id was stored before.
	// It keeps none of the batch's memory, which the caller reuses.
	Add(ctx context.Context, batch click.Batch) error
	// Totals returns the number of clicks of each link, in the order of ids, whatever the retention.
	Totals(ctx context.Context, linkIDs []string) ([]int64, error)
}
