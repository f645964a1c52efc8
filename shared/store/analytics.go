package store

import (
	"context"
	"time"

	"waypost/shared/click"
)

// Analytics holds the clicks and their conversions. Whatever moves, expires, erases or dumps a click does the same to its conversions.
type Analytics interface {
	// Add stores a batch durably, unless its id was stored before. After an error the caller sends
	// the batch again, which stores what is missing. It keeps none of the batch's memory.
	Add(ctx context.Context, batch click.Batch) error
	// Totals returns the number of clicks of each link, in the order of ids, whatever the retention.
	Totals(ctx context.Context, linkIDs []string) ([]int64, error)
	// MostClicked returns up to limit of the totals above 0 of a workspace's links, by falling clicks and then falling id.
	// It starts behind after, unless that is nil. It reads every total, and sets no Workspace.
	MostClicked(ctx context.Context, workspace string, after *click.Total, limit int) ([]click.Total, error)
	// Stats answers a query made by click.ParseQuery and given a workspace, a link or both.
	Stats(ctx context.Context, q click.Query) (click.Stats, error)
	// LinkClicks returns the clicks that Stats would count, for every link that has any.
	LinkClicks(ctx context.Context, q click.Query) (map[string]int64, error)
	// Clicks returns up to limit of the clicks that Stats would count, newest first, after leaving out skip of them.
	// Those of one millisecond are in an order of the store's own, which is always the same.
	Clicks(ctx context.Context, q click.Query, skip, limit int) ([]click.Click, error)
	// RollUp sums the days that are due, so that Stats need not count their clicks. It never changes what Stats returns.
	RollUp(ctx context.Context, now time.Time) error
	// Claim counts the clicks that a link had without an account towards a workspace. It may be repeated.
	// A link's own statistics include those clicks with or without it.
	Claim(ctx context.Context, claim click.Claim) error
	// Move counts all of a link's clicks towards another workspace, also those that are still to be added
	// under an earlier one. It may be repeated, and the last move of a link says where it is.
	Move(ctx context.Context, move click.Move) error

	// AddConversion stores a conversion durably, unless its click has that event already.
	// It returns the one that is stored, and whether this call added it. After an error it may be repeated.
	AddConversion(ctx context.Context, c click.Conversion) (stored click.Conversion, added bool, err error)
	// Conversion returns the stored conversion with the click and the event of c, or ErrNotFound.
	Conversion(ctx context.Context, c click.Conversion) (click.Conversion, error)

	// Scan visits, in no order, the clicks that links of a workspace had from one moment up to another. visit must not keep the pointer.
	Scan(ctx context.Context, workspace string, linkIDs []string, from, to time.Time, visit func(*click.Click)) error
	// Arrivals lists up to limit of the feed's arrivals whose number is above after, in the order of their numbers.
	Arrivals(ctx context.Context, feed click.Feed, after int64, limit int) ([]click.Arrival, error)
	// Arrived returns the feed's clicks in the numbered arrivals, in no order.
	Arrived(ctx context.Context, feed click.Feed, numbers []int64) ([]click.Click, error)

	// Expire removes the clicks of the UTC days that had ended by the given time. Totals stay.
	Expire(ctx context.Context, before time.Time) error
	// EraseLinks removes the clicks and totals of links of one workspace, which is "" for links without one.
	// A call is costly, so pass many links at once.
	EraseLinks(ctx context.Context, workspace string, linkIDs []string) error
	// EraseWorkspace removes the clicks and totals of the links that a workspace has now, and none of those that have left it.
	EraseWorkspace(ctx context.Context, workspace string) error

	// Dump visits everything stored, part by part, until visit fails. No part is empty, and visit may keep it.
	Dump(ctx context.Context, visit func(click.Part) error) error
	// Restore adds a part from Dump, of either implementation, or clicks that are imported: without totals and arrivals
	// they change no total and are in no feed. A part restored twice counts twice, except for its conversions.
	Restore(ctx context.Context, part click.Part) error
	// Clear removes all that Dump visits. If it is cut short, the totals are still there.
	Clear(ctx context.Context) error
}
