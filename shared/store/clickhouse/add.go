package clickhouse

import (
	"context"
	"crypto/rand"
	"strconv"
	"time"

	"github.com/cespare/xxhash/v2"

	"waypost/shared/click"
)

// Add stores the batch's clicks, and then its totals together with a receipt for the batch.
//
// Each insert is one part of one table, which ClickHouse writes whole or not at all. Tokens make a
// quick repeat harmless, but they expire after a thousand inserts, so a resent batch also asks
// the tables which inserts arrived. A materialized view could not be asked, nor be repaired separately.
func (a *Analytics) Add(ctx context.Context, batch click.Batch) error {
	if len(batch.Clicks) == 0 {
		return nil
	}
	return a.write(ctx, func(ctx context.Context, w *writer) error {
		if batch.Resent {
			if done, err := w.replica.has(ctx, totalsTable, sql("link = '' AND workspace = '' AND batch = ?", batch.ID)); done || err != nil {
				return err
			}
		}
		if err := w.insertClicks(ctx, batch); err != nil {
			return err
		}
		return w.insert(ctx, totalsTable, batch.ID, w.totals.fill(w.sums.Of(batch), batch.ID))
	})
}

// insertClicks makes one insert for each month, because that is what the table is partitioned by.
func (w *writer) insertClicks(ctx context.Context, batch click.Batch) error {
	mark := xxhash.Sum64String(batch.ID)
	for len(batch.Clicks) > 0 {
		first := batch.Clicks[0]
		year, month, _ := time.UnixMilli(first.UnixMilli).UTC().Date()
		start := time.Date(year, month, 1, 0, 0, 0, 0, time.UTC)
		batch.Clicks = w.clicks.fill(batch, start.UnixMilli(), start.AddDate(0, 1, 0).UnixMilli(), mark)
		if batch.Resent {
			row := sql("workspace = ? AND link = ? AND batch = ?", first.Workspace, first.Link, mark)
			stored, err := w.replica.has(ctx, clicksTable, row.and(between(first.UnixMilli, first.UnixMilli+1)))
			if err != nil {
				return err
			}
			if stored {
				continue
			}
		}
		if err := w.insert(ctx, clicksTable, batch.ID+"@"+strconv.FormatInt(start.Unix(), 10), w.clicks.input()); err != nil {
			return err
		}
	}
	return nil
}

// Claim counts a link's clicks without a workspace towards one.
func (a *Analytics) Claim(ctx context.Context, claim click.Claim) error {
	return a.Restore(ctx, click.Part{Claims: []click.Claim{claim}})
}

// Restore adds a part of a backup.
func (a *Analytics) Restore(ctx context.Context, part click.Part) error {
	// Without a token of its own, a block that happens to equal an earlier one would be dropped.
	token := rand.Text()
	return a.write(ctx, func(ctx context.Context, w *writer) error {
		if err := w.insertClicks(ctx, click.Batch{ID: token, Clicks: part.Clicks}); err != nil {
			return err
		}
		if err := w.insert(ctx, totalsTable, token, w.totals.fill(part.Totals, "")); err != nil {
			return err
		}
		return w.insert(ctx, claimsTable, token, claimColumns(part.Claims))
	})
}
