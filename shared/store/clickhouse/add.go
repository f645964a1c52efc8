package clickhouse

import (
	"context"
	"crypto/rand"
	"strconv"
	"time"

	"github.com/ClickHouse/ch-go/proto"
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
		start, end := monthOf(first.UnixMilli)
		batch.Clicks = w.clicks.fill(batch, start, end, mark)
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
		if err := w.insert(ctx, clicksTable, batch.ID+"@"+strconv.FormatInt(start/1000, 10), w.clicks.block()); err != nil {
			return err
		}
	}
	return nil
}

// monthOf returns the start and the end of a time's UTC month, all in Unix milliseconds.
func monthOf(at int64) (start, end int64) {
	year, month, _ := time.UnixMilli(at).UTC().Date()
	first := time.Date(year, month, 1, 0, 0, 0, 0, time.UTC)
	return first.UnixMilli(), first.AddDate(0, 1, 0).UnixMilli()
}

// Restore adds a part of a backup.
func (a *Analytics) Restore(ctx context.Context, part click.Part) error {
	// Without a token of its own, a block that happens to equal an earlier one would be dropped.
	token, moves := rand.Text(), moveColumns(part.AllMoves())
	return a.write(ctx, func(ctx context.Context, w *writer) error {
		if err := w.restoreClicks(ctx, &part, token); err != nil {
			return err
		}
		if err := w.insertConversions(ctx, token, 0, part.Conversions...); err != nil {
			return err
		}
		if err := w.insert(ctx, totalsTable, token, w.totals.fill(part.Totals, "")); err != nil {
			return err
		}
		return w.insert(ctx, movesTable, token, moves)
	})
}

// restoreClicks is insertClicks for clicks that have their arrivals already.
func (w *writer) restoreClicks(ctx context.Context, part *click.Part, token string) error {
	for rest := part.Clicks; len(rest) > 0; {
		start, end := monthOf(rest[0].UnixMilli)
		rest = w.clicks.fill(click.Batch{Clicks: rest}, start, end, xxhash.Sum64String(token))
		var arrivals proto.ColInt64
		for i := range part.Clicks {
			if at := part.Clicks[i].UnixMilli; at >= start && at < end {
				arrivals.Append(part.ArrivalOf(i))
			}
		}
		input := append(w.clicks.block(), proto.InputColumn{Name: "arrival", Data: &arrivals})
		if err := w.insert(ctx, clicksTable, token+"@"+strconv.FormatInt(start, 10), input); err != nil {
			return err
		}
	}
	return nil
}
