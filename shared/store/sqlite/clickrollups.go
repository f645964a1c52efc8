package sqlite

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"waypost/shared/click/rollup"
)

// clickDay is the state of one workspace's clicks on one day. Without a rollup, its header has only the day.
type clickDay struct {
	rollup.Header
	workspace                    string
	missing, revision, lastGroup int64
}

// selectClickDays takes the format of rollups as its first argument, and a condition after it.
const selectClickDays = `
	SELECT d.day, d.workspace, d.missing, d.revision, ifnull(r.last_group, 0),
		ifnull(r.clicks, 0), ifnull(r.first, 0), ifnull(r.last, 0), ifnull(r.open, 0), ifnull(r.too_large, 0)
	FROM click_days d LEFT JOIN rollups r ON r.day = d.day AND r.workspace = d.workspace AND r.format = ?1 WHERE `

func scanClickDay(rows *sql.Rows) (d clickDay, err error) {
	err = rows.Scan(&d.Day, &d.workspace, &d.missing, &d.revision, &d.lastGroup, &d.Clicks, &d.First, &d.Last, &d.Open, &d.TooLarge)
	return d, err
}

func (s analytics) RollUp(ctx context.Context, now time.Time) error {
	if err := s.db.write(ctx, func(tx *sql.Tx) error { return dropRollups(ctx, tx, `format != ?`, rollup.Format()) }); err != nil {
		return err
	}
	const candidates = selectClickDays + `(r.open OR d.missing >= iif(r.clicks IS NULL, ?2, 1)) AND (d.day, d.workspace) < (?3, ?4)
		ORDER BY d.day DESC, d.workspace DESC LIMIT 100`
	for last := (clickDay{Header: rollup.Header{Day: 1 << 32}}); ; {
		days, err := allRows(ctx, s.db.reader, scanClickDay, candidates, rollup.Format(), rollup.MinClicks, last.Day, last.workspace)
		if err != nil || len(days) == 0 {
			return err
		}
		for _, last = range days {
			if !last.Due(last.missing, now) {
				continue
			}
			if err := s.rollUp(ctx, last, now); err != nil {
				return fmt.Errorf("summing a day's clicks: %w", err)
			}
		}
	}
}

// rollUp sums a day in a snapshot, so that clicks are stored meanwhile. Those stay missing.
func (s analytics) rollUp(ctx context.Context, d clickDay, now time.Time) error {
	const thisDay = ` WHERE day = ?1 AND workspace = ?2`
	var r rollup.Rollup
	if err := s.db.read(ctx, func(tx *sql.Tx) error {
		if err := tx.QueryRowContext(ctx, `SELECT ifnull((SELECT missing FROM click_days`+thisDay+`), 0)`, d.Day, d.workspace).Scan(&d.missing); err != nil {
			return err
		}
		sources, err := workspaceSources(ctx, tx, d.workspace)
		if err != nil {
			return err
		}
		if d.lastGroup, err = lastGroup(ctx, tx, d.Day, sources); err != nil {
			return err
		}
		r, err = rollup.Build(d.Day, now, scanDay(ctx, tx, d.Day, sources...))
		return err
	}); err != nil {
		return err
	}
	return s.db.write(ctx, func(tx *sql.Tx) error {
		current, err := changedRows(tx.ExecContext(ctx, `UPDATE click_days SET missing = missing - ?3, revision = revision + 1`+thisDay+` AND revision = ?4`,
			d.Day, d.workspace, d.missing, d.revision))
		if err != nil || current == 0 {
			return err
		}
		_, err = tx.ExecContext(ctx, `REPLACE INTO rollups (day, workspace, format, last_group, clicks, first, last, open, too_large, totals, quarters, visitors, columns)
			VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
			d.Day, d.workspace, rollup.Format(), d.lastGroup, r.Clicks, r.First, r.Last, r.Open, r.TooLarge, r.Totals, r.Quarters, r.Visitors, r.Columns)
		return err
	})
}

// lastGroup returns the id of the day's newest row with a click of the sources. Later rows get higher ids as
// long as that one stays, and it goes only with those clicks, whose erasure drops the rollup too.
func lastGroup(ctx context.Context, tx *sql.Tx, day int64, sources []clickSource) (last int64, err error) {
	for _, source := range sources {
		if source.links == nil && len(source.except) == 0 {
			var newest int64
			err = tx.QueryRowContext(ctx, `SELECT ifnull(max(id), 0) FROM click_groups WHERE day = ? AND workspace = ?`, day, source.workspace).Scan(&newest)
			last = max(last, newest)
		} else {
			source.after = last
			err = source.eachGroup(ctx, tx, day, func(g group) error {
				if source.in(g) {
					last = max(last, g.id)
				}
				return nil
			})
		}
		if err != nil {
			return 0, err
		}
	}
	return last, nil
}

// addMissing notes new clicks of days. Links without a workspace have no statistics, and so no rollups.
func addMissing(ctx context.Context, tx *sql.Tx, added map[groupKey]int) error {
	for key, clicks := range added {
		if key.workspace == "" {
			continue
		}
		if _, err := tx.ExecContext(ctx, `INSERT INTO click_days (day, workspace, missing) VALUES (?, ?, ?)
			ON CONFLICT DO UPDATE SET missing = missing + excluded.missing`, key.day, key.workspace, clicks); err != nil {
			return err
		}
	}
	return nil
}

// invalidate drops the rollups of days whose clicks have changed, and those that are being built.
func invalidate(ctx context.Context, tx *sql.Tx, where string, args ...any) error {
	if _, err := tx.ExecContext(ctx, `UPDATE click_days SET revision = revision + 1 WHERE `+where, args...); err != nil {
		return err
	}
	return dropRollups(ctx, tx, where, args...)
}

// dropRollups deletes rollups, and makes their days due again.
func dropRollups(ctx context.Context, tx *sql.Tx, where string, args ...any) error {
	if _, err := tx.ExecContext(ctx, `UPDATE click_days AS d SET missing = missing + r.clicks FROM (SELECT day, workspace, clicks FROM rollups WHERE `+where+`) r
		WHERE r.day = d.day AND r.workspace = d.workspace`, args...); err != nil {
		return err
	}
	_, err := tx.ExecContext(ctx, `DELETE FROM rollups WHERE `+where, args...)
	return err
}
