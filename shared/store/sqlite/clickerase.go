package sqlite

import (
	"context"
	"database/sql"
	"math"
	"slices"
	"time"

	"waypost/shared/click"
)

func (s analytics) Expire(ctx context.Context, before time.Time) (err error) {
	err = s.dropDays(ctx, `day < ?`, before.UnixMilli()/click.DayMillis)
	for deleted := int64(sweepBatch); deleted == sweepBatch && err == nil; {
		deleted, err = s.db.exec(ctx, `DELETE FROM click_groups WHERE id IN (SELECT id FROM click_groups WHERE day < ? LIMIT ?)`,
			before.UnixMilli()/click.DayMillis, sweepBatch)
	}
	return err
}

// dropDays deletes the rollups of days whose clicks all go.
func (s analytics) dropDays(ctx context.Context, where string, args ...any) error {
	return s.deleteFrom(ctx, []string{"rollups", "click_days"}, ` WHERE `+where, args...)
}

func (s analytics) EraseLinks(ctx context.Context, workspace string, linkIDs []string) error {
	// Most links that are released were never clicked, and need no search.
	const theirs = ` WHERE workspace IN ('', ?1) AND link IN (SELECT value FROM json_each(?2))`
	ids := jsonArgument(linkIDs)
	clicked, err := allRows(ctx, s.db.reader, scanOne[string], `SELECT link FROM totals`+theirs, workspace, ids)
	if err == nil && len(clicked) > 0 {
		err = s.eraseClicks(ctx, linkSources(workspace, clicked))
	}
	if err != nil {
		return err
	}
	return s.eraseTotals(ctx, theirs, workspace, ids)
}

func (s analytics) EraseWorkspace(ctx context.Context, workspace string) error {
	sources, err := s.workspaceSources(ctx, workspace)
	if err != nil {
		return err
	}
	if err := s.eraseClicks(ctx, sources); err != nil {
		return err
	}
	if err := s.dropDays(ctx, `workspace = ?`, workspace); err != nil {
		return err
	}
	return s.eraseTotals(ctx, ` WHERE workspace = ?1 OR (workspace = '' AND link IN (SELECT link FROM claims WHERE workspace = ?1))`, workspace)
}

func (s analytics) Clear(ctx context.Context) error {
	return s.db.write(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `DELETE FROM rollups; DELETE FROM click_days; DELETE FROM click_groups; DELETE FROM claims; DELETE FROM totals`)
		return err
	})
}

// eraseTotals comes after eraseClicks and takes the claims too, so an erasure that was cut short can be repeated.
func (s analytics) eraseTotals(ctx context.Context, where string, args ...any) error {
	return s.deleteFrom(ctx, []string{"totals", "claims"}, where, args...)
}

func (s analytics) deleteFrom(ctx context.Context, tables []string, where string, args ...any) error {
	return s.db.write(ctx, func(tx *sql.Tx) error {
		for _, table := range tables {
			if _, err := tx.ExecContext(ctx, `DELETE FROM `+table+where, args...); err != nil {
				return err
			}
		}
		return nil
	})
}

// eraseClicks searches on a reader and rewrites a few rows at a time, so that new clicks are stored meanwhile.
func (s analytics) eraseClicks(ctx context.Context, sources []clickSource) error {
	return s.eachDay(ctx, 0, math.MaxInt64, func(day int64) error {
		for _, source := range sources {
			var rows []int
			if err := source.eachGroup(ctx, s.db.reader, day, func(id int64, clicks []click.Click) error {
				if slices.ContainsFunc(clicks, func(c click.Click) bool { return source.has(&c) }) {
					rows = append(rows, int(id))
				}
				return nil
			}); err != nil {
				return err
			}
			for ids := range slices.Chunk(rows, 256) {
				if err := s.db.write(ctx, func(tx *sql.Tx) error { return rewriteGroups(ctx, tx, source, day, ids) }); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// rewriteGroups replaces rows of one day with what they hold beside the source's clicks, and drops the day's rollup.
func rewriteGroups(ctx context.Context, tx *sql.Tx, source clickSource, day int64, ids []int) error {
	const thisDay = `day = ? AND workspace = ?`
	if _, err := tx.ExecContext(ctx, `UPDATE click_days SET revision = revision + 1 WHERE `+thisDay, day, source.workspace); err != nil {
		return err
	}
	if err := dropRollups(ctx, tx, thisDay, day, source.workspace); err != nil {
		return err
	}
	const chosen = `id IN (SELECT value FROM json_each(?)) AND workspace = ?`
	var kept []click.Click
	if err := eachGroupWhere(ctx, tx, func(_ int64, clicks []click.Click) error {
		kept = append(kept, slices.DeleteFunc(clicks, func(c click.Click) bool { return source.has(&c) })...)
		return nil
	}, chosen, jsonArgument(ids), source.workspace); err != nil {
		return err
	}
	if _, err := tx.ExecContext(ctx, `DELETE FROM click_groups WHERE `+chosen, jsonArgument(ids), source.workspace); err != nil {
		return err
	}
	return insertClicks(ctx, tx, click.Batch{Clicks: kept})
}
