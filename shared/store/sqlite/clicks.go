package sqlite

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"
	"sync"
	"time"

	"waypost/shared/background"
	"waypost/shared/click"
)

// batchesKnown is how many batch ids are remembered. The one edge of a standalone
// installation ships in order, so it resends only batches from the end of its spool.
const batchesKnown = 100_000

// totalsPerStatement keeps a statement, which cannot pause, to a fraction of a millisecond.
const totalsPerStatement = 48

// spareSums saves garbage: a collection takes a quarter of a core, which a busy server cannot spare.
var spareSums = sync.Pool{New: func() any { return new(click.Sums) }}

// analytics implements store.Analytics.
type analytics struct{ db *database }

func (s analytics) Add(ctx context.Context, batch click.Batch) error {
	if len(batch.Clicks) == 0 {
		return nil
	}
	if batch.Pause == nil {
		batch.Pause = func() {}
	}
	tx, err := s.db.writer.BeginTx(ctx, nil)
	if err != nil {
		return failure(err)
	}
	defer func() { _ = tx.Rollback() }() // does nothing after Commit
	if err := addBatch(ctx, tx, batch); err != nil {
		return failure(err)
	}
	// A commit writes and syncs the log, and now and then copies it to the database, all in one call.
	return failure(background.Aside(tx.Commit))
}

func addBatch(ctx context.Context, tx *sql.Tx, batch click.Batch) error {
	added, err := changedRows(tx.ExecContext(ctx, `INSERT INTO batches (id) VALUES (?) ON CONFLICT DO NOTHING`, batch.ID))
	if err != nil || added == 0 {
		return err
	}
	if _, err := tx.ExecContext(ctx, `DELETE FROM batches WHERE number <= (SELECT max(number) FROM batches) - ?`, batchesKnown); err != nil {
		return err
	}
	arrival := time.Now().UnixNano()
	if err := insertClicks(ctx, tx, batch, func(int) int64 { return arrival }); err != nil {
		return err
	}
	sums := spareSums.Get().(*click.Sums)
	defer spareSums.Put(sums)
	return addTotals(ctx, tx, sums.Of(batch), batch.Pause)
}

func (s analytics) Restore(ctx context.Context, part click.Part) error {
	return s.db.write(ctx, func(tx *sql.Tx) error {
		if err := restoreMoves(ctx, tx, part.AllMoves()); err != nil {
			return err
		}
		if err := insertClicks(ctx, tx, click.Batch{Clicks: part.Clicks}, part.ArrivalOf); err != nil {
			return err
		}
		if _, err := insertConversions(ctx, tx, part.Conversions...); err != nil {
			return err
		}
		// Imported clicks come without a total, and an erasure finds the links that have clicks by that row.
		totals := new(click.Sums).Of(click.Batch{Clicks: part.Clicks})
		for i := range totals {
			totals[i].Clicks = 0
		}
		return addTotals(ctx, tx, append(totals, part.Totals...), func() {})
	})
}

// insertClicks stores a batch. arrivalOf gives the arrival of the click at an index.
func insertClicks(ctx context.Context, tx *sql.Tx, batch click.Batch, arrivalOf func(int) int64) error {
	groups := map[groupKey][]*click.Click{}
	i := 0
	for c := range batch.All() {
		key := groupOf(c, arrivalOf(i))
		groups[key] = append(groups[key], c)
		i++
	}
	insert, err := tx.PrepareContext(ctx, `INSERT INTO click_groups (day, workspace, shard, arrival, clicks) VALUES (?, ?, ?, ?, ?)`)
	if err != nil {
		return err
	}
	defer insert.Close()
	var packer groupPacker
	days := map[groupKey]int{}
	for key, group := range groups {
		if _, err := insert.ExecContext(ctx, key.day, key.workspace, key.shard, key.arrival, packer.pack(group, batch.Pause)); err != nil {
			return err
		}
		days[groupKey{day: key.day, workspace: key.workspace}] += len(group)
	}
	return addMissing(ctx, tx, days)
}

// addTotals sorts the totals, so that each page of the table is visited once. It binds several
// of a workspace as one JSON object, because the driver is slow for each value bound.
func addTotals(ctx context.Context, tx *sql.Tx, totals []click.Total, pause func()) error {
	background.SortFunc(totals, pause, func(a, b click.Total) int {
		return cmp.Or(strings.Compare(a.Workspace, b.Workspace), strings.Compare(a.Link, b.Link))
	})
	// max prefers the workspace that claimed a link to none.
	add, err := tx.PrepareContext(ctx, `INSERT INTO totals (link, workspace, clicks) SELECT key, ?, value FROM json_each(?) WHERE true
		ON CONFLICT DO UPDATE SET clicks = clicks + excluded.clicks, workspace = max(workspace, excluded.workspace)`)
	if err != nil {
		return err
	}
	defer add.Close()
	var object []byte
	for len(totals) > 0 {
		pause()
		object = object[:0]
		workspace := totals[0].Workspace
		for n := 0; n < totalsPerStatement && len(totals) > 0 && totals[0].Workspace == workspace; n++ {
			object, totals = appendMember(append(object, ','), totals[0]), totals[1:]
		}
		object = append(object, '}')
		object[0] = '{' // in place of the first comma
		if _, err := add.ExecContext(ctx, workspace, string(object)); err != nil {
			return err
		}
	}
	return nil
}

// appendMember appends a total as a member of a JSON object. json_each also yields a name that is repeated.
func appendMember(object []byte, total click.Total) []byte {
	if strings.ContainsFunc(total.Link, func(r rune) bool { return r < ' ' || r == '"' || r == '\\' }) {
		name, _ := json.Marshal(total.Link) // a string cannot fail
		object = append(object, name...)
	} else {
		object = append(append(append(object, '"'), total.Link...), '"')
	}
	return strconv.AppendInt(append(object, ':'), total.Clicks, 10)
}

// jsonArgument is a value for json_each to read.
func jsonArgument[T []string | []int | []int64](value T) string {
	text, _ := json.Marshal(value) // these types cannot fail
	return string(text)
}

func (s analytics) Totals(ctx context.Context, linkIDs []string) ([]int64, error) {
	if len(linkIDs) == 0 {
		return nil, nil
	}
	totals, err := allRows(ctx, s.db.reader, scanOne[int64],
		`SELECT coalesce((SELECT clicks FROM totals WHERE link = value), 0) FROM json_each(?) ORDER BY key`, jsonArgument(linkIDs))
	if err != nil {
		return nil, fmt.Errorf("reading the totals of clicks: %w", err)
	}
	return totals, nil
}

// totalsOfWorkspace selects the totals of the links that the workspace ?1 has now.
const totalsOfWorkspace = `(workspace = ?1 AND link NOT IN (SELECT link FROM moves WHERE former = ?1) OR link IN (SELECT link FROM moves WHERE owner = ?1))`

// MostClicked has no index, since every batch of clicks would have to change that.
func (s analytics) MostClicked(ctx context.Context, workspace string, after *click.Total, limit int) ([]click.Total, error) {
	if after == nil {
		after = &click.Total{Clicks: math.MaxInt64}
	}
	return allRows(ctx, s.db.reader, scanTotal, `SELECT link, clicks FROM totals WHERE clicks > 0 AND (clicks, link) < (?2, ?3) AND `+totalsOfWorkspace+` ORDER BY clicks DESC, link DESC LIMIT ?4`,
		workspace, after.Clicks, after.Link, limit)
}

func scanTotal(rows *sql.Rows) (total click.Total, err error) {
	err = rows.Scan(&total.Link, &total.Clicks)
	return total, err
}

func scanOne[T int64 | string](rows *sql.Rows) (value T, err error) {
	err = rows.Scan(&value)
	return value, err
}
