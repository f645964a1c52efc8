package store

import (
	"context"
	"time"

	"waypost/shared/click"
)

// Analytics holds the clicks.
type Analytics interface {
	// Add stores a batch durably, unless its id was stored before. After an error the caller sends
	// the batch again, which stores what is missing. It keeps none of the batch's memory.
	Add(ctx context.Context, batch click.Batch) error
	// Totals returns the number of clicks of each link, in the order of ids, whatever the retention.
	Totals(ctx context.Context, linkIDs []string) ([]int64, error)
	// Stats answers a query made by click.ParseQuery and given a workspace, a link or both.
	Stats(ctx context.Context, q click.Query) (click.Stats, error)
	// RollUp sums the days that are due, so that Stats need not count their clicks. It never changes what Stats returns.
	RollUp(ctx context.Context, now time.Time) error
	// Claim counts the clicks that a link had without an account towards a workspace. It may be repeated.
	// A link's own statistics include those clicks with or without it.
	Claim(ctx context.Context, claim click.Claim) error

	// Expire removes the clicks of the UTC days that had ended by the given time. Totals stay.
	Expire(ctx context.Context, before time.Time) error
	// EraseLinks removes the clicks and totals of links of one workspace, which is "" for links without one.
	// A call is costly, so pass many links at once.
	EraseLinks(ctx context.Context, workspace string, linkIDs []string) error
	// EraseWorkspace removes the clicks and totals of a workspace and of the links it claimed.
	EraseWorkspace(ctx context.Context, workspace string) error

	// Dump visits everything stored, part by part, until visit fails. No part is empty, and visit may keep it.
	Dump(ctx context.Context, visit func(click.Part) error) error
	// Restore adds a part from Dump, of either implementation. A part restored twice counts twice.
	Restore(ctx context.Context, part click.Part) error
	// Clear removes all that Dump visits. If it is cut short, the totals are still there.
	Clear(ctx context.Context) error
}
