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
	counter, err := s.count(ctx, q)
	if err != nil {
		return click.Stats{}, fmt.Errorf("counting clicks: %w", err)
	}
	stats := counter.Stats()
	if err := s.countConversions(ctx, &q, &stats); err != nil {
		return click.Stats{}, fmt.Errorf("counting conversions: %w", err)
	}
	return stats, nil
}

func (s analytics) LinkClicks(ctx context.Context, q click.Query) (map[string]int64, error) {
	counter, err := s.count(ctx, q)
	if err != nil {
		return nil, fmt.Errorf("counting clicks: %w", err)
	}
	return counter.LinkClicks(), nil
}

// count returns a counter that has every day of a query.
func (s analytics) count(ctx context.Context, q click.Query) (*rollup.Counter, error) {
	counter := rollup.NewCounter(q)
	first, last := q.From.UnixMilli()/click.DayMillis, (q.To.UnixMilli()-1)/click.DayMillis
	sources, err := querySources(ctx, s.db.reader, &q)
	if err != nil {
		return nil, err
	}
	few, err := s.selectsFew(ctx, &q, first, last)
	if err != nil {
		return nil, err
	}
	// A rollup has the clicks of all the workspace's links, of which the counter keeps the query's.
	var summed []clickSource
	if counter.UsesRollups() && !few {
		if summed, err = workspaceSources(ctx, s.db.reader, q.Workspace); err != nil {
			return nil, err
		}
	}
	return counter, eachDay(ctx, s.db.reader, first, last, func(day int64) error {
		return s.db.read(ctx, func(tx *sql.Tx) error {
			if summed != nil {
				if counted, err := countRollup(ctx, tx, counter, day, summed); counted || err != nil {
					return err
				}
			}
			return counter.AddClicks(scanDay(ctx, tx, day, sources...))
		})
	})
}

// selectsFew reports whether the query's Links are counted sooner from their clicks than from the rollups of the days from first to last.
// Reading a link passes over its shard, so they must be few too.
func (s analytics) selectsFew(ctx context.Context, q *click.Query, first, last int64) (bool, error) {
	if q.Links == nil || !rollup.FewOf(int64(len(q.Links)), 256) {
		return false, nil
	}
	var some, all int64
	err := s.db.reader.QueryRowContext(ctx, `SELECT
		(SELECT ifnull(sum(clicks), 0) FROM totals WHERE link IN (SELECT value FROM json_each(?))),
		(SELECT ifnull(sum(clicks), 0) FROM rollups WHERE day BETWEEN ? AND ? AND workspace = ?)`, jsonArgument(q.Links), first, last, q.Workspace).Scan(&some, &all)
	return rollup.FewOf(some, all), failure(err)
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
	// RawBytes saves copying megabytes.
	var totals, columns, visitors, quarters sql.RawBytes
	var missing rollup.Scan
	if incomplete {
		missing = scanDay(ctx, tx, day, unsummed...)
	}
	return true, eachRow(ctx, tx, func(rows *sql.Rows) error {
		if err := rows.Scan(&totals, &columns, &visitors, &quarters); err != nil {
			return err
		}
		r.Totals, r.Columns, r.Visitors, r.Quarters = totals, columns, visitors, quarters
		return counter.AddRollup(r, missing)
	}, `SELECT totals, iif(?1, columns, NULL), iif(?1 OR ?2, visitors, NULL), iif(?2, quarters, NULL) FROM rollups WHERE day = ?3 AND workspace = ?4`,
		use == rollup.Columns, use == rollup.Detail, day, own.workspace)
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
