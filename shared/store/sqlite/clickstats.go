package sqlite

import (
	"context"
	"database/sql"
	"fmt"
	"slices"

	"waypost/shared/click"
	"waypost/shared/click/rollup"
)

func (s analytics) Stats(ctx context.Context, q click.Query) (click.Stats, error) {
	sources, err := querySources(ctx, s.db.reader, &q)
	if err != nil {
		return click.Stats{}, err
	}
	counter := rollup.NewCounter(q)
	err = eachDay(ctx, s.db.reader, q.From.UnixMilli()/click.DayMillis, (q.To.UnixMilli()-1)/click.DayMillis, func(day int64) error {
		return s.db.read(ctx, func(tx *sql.Tx) error {
			if counter.UsesRollups() {
				if counted, err := countRollup(ctx, tx, counter, day, sources); counted || err != nil {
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

// querySources covers the links that a query selects.
func querySources(ctx context.Context, from querier, q *click.Query) (sources []clickSource, err error) {
	if q.Link == "" {
		sources, err = workspaceSources(ctx, from, q.Workspace)
	} else {
		sources, err = linkSources(ctx, from, q.Workspace, []string{q.Link})
	}
	if q.Links != nil {
		for i, source := range sources {
			kept := slices.DeleteFunc(slices.Clone(q.Links), func(id string) bool { return !source.has(&click.Click{Link: id}) })
			sources[i] = sourceOf(source.workspace, source.owner, kept)
		}
	}
	return sources, err
}

// countRollup counts a day from its rollup, if that helps. The sources are those of workspaceSources.
func countRollup(ctx context.Context, tx *sql.Tx, counter *rollup.Counter, day int64, sources []clickSource) (counted bool, err error) {
	own := sources[0]
	days, err := allRows(ctx, tx, scanClickDay, selectClickDays+`d.day = ?2 AND d.workspace = ?3`, rollup.Format(), day, own.workspace)
	if err != nil || len(days) == 0 {
		return false, err
	}
	d := days[0]
	incomplete := d.missing > 0
	unsummed := slices.Clone(sources)
	for i := range unsummed {
		unsummed[i].after = d.lastGroup
	}
	// A click that arrives under its link's former workspace is not among those that the day misses.
	for i := 1; i < len(unsummed) && !incomplete; i++ {
		if incomplete, err = unsummed[i].clickedOn(ctx, tx, day); err != nil {
			return false, err
		}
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
	return true, counter.AddRollup(r, scanDay(ctx, tx, day, unsummed...))
}

// scanDay returns a scan of the sources' clicks on one day.
func scanDay(ctx context.Context, from querier, day int64, sources ...clickSource) rollup.Scan {
	return func(visit func(*click.Click)) error {
		for _, source := range sources {
			if err := source.eachGroup(ctx, from, day, func(g group) error {
				for i := range g.clicks {
					if source.has(&g.clicks[i]) {
						visit(&g.clicks[i])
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
