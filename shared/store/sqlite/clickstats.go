package sqlite

import (
	"context"
	"database/sql"
	"fmt"

	"waypost/shared/click"
	"waypost/shared/click/rollup"
)

func (s analytics) Stats(ctx context.Context, q click.Query) (_ click.Stats, err error) {
	sources := linkSources(q.Workspace, []string{q.Link})
	if q.Link == "" {
		if sources, err = s.workspaceSources(ctx, q.Workspace); err != nil {
			return click.Stats{}, err
		}
	}
	counter := rollup.NewCounter(q)
	err = s.eachDay(ctx, q.From.UnixMilli()/click.DayMillis, (q.To.UnixMilli()-1)/click.DayMillis, func(day int64) error {
		return s.db.read(ctx, func(tx *sql.Tx) error {
			if counter.UsesRollups() {
				if counted, err := countRollup(ctx, tx, counter, day, sources[0], sources[1]); counted || err != nil {
					return err
				}
			}
			return counter.AddClicks(scanDay(ctx, tx, day, sources...))
		})
	})
	if err != nil {
		return click.Stats{}, fmt.Errorf("counting clicks: %w", err)
	}
	return counter.Stats(), nil
}

// countRollup counts a day from its rollup, if that helps. A rollup has none of the clicks that links had before they were claimed.
func countRollup(ctx context.Context, tx *sql.Tx, counter *rollup.Counter, day int64, own, claimed clickSource) (counted bool, err error) {
	days, err := allRows(ctx, tx, scanClickDay, selectClickDays+`d.day = ?2 AND d.workspace = ?3`, rollup.Format(), day, own.workspace)
	if err != nil || len(days) == 0 {
		return false, err
	}
	d := days[0]
	incomplete := d.missing > 0
	if err := scanDay(ctx, tx, day, claimed)(func(*click.Click) { incomplete = true }); err != nil {
		return false, err
	}
	use := counter.Use(d.Header, incomplete)
	if use == rollup.Nothing {
		return false, nil
	}
	r := rollup.Rollup{Header: d.Header}
	if err := tx.QueryRowContext(ctx, `SELECT totals, iif(?1, quarters, NULL), iif(?1, visitors, NULL) FROM rollups WHERE day = ?2 AND workspace = ?3`,
		use == rollup.Detail, day, own.workspace).Scan(&r.Totals, &r.Quarters, &r.Visitors); err != nil {
		return false, err
	}
	if !incomplete {
		return true, counter.AddRollup(r, nil)
	}
	own.after = d.lastGroup
	return true, counter.AddRollup(r, scanDay(ctx, tx, day, own, claimed))
}

// scanDay returns a scan of the sources' clicks on one day.
func scanDay(ctx context.Context, from querier, day int64, sources ...clickSource) rollup.Scan {
	return func(visit func(*click.Click)) error {
		for _, source := range sources {
			if err := source.eachGroup(ctx, from, day, func(_ int64, clicks []click.Click) error {
				for i := range clicks {
					if source.has(&clicks[i]) {
						visit(&clicks[i])
					}
				}
				return nil
			}); err != nil {
				return err
			}
		}
		return nil
	}
}
