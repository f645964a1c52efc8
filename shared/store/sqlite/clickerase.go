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
	if err != nil {
		return err
	}
	return s.deleteConversions(ctx, `clicked_at < ?`, before.UnixMilli()/click.DayMillis*click.DayMillis)
}

// dropDays deletes the rollups of days whose clicks all go.
func (s analytics) dropDays(ctx context.Context, where string, args ...any) error {
	return s.execAll(ctx, []string{`DELETE FROM rollups WHERE ` + where, `DELETE FROM click_days WHERE ` + where}, args...)
}

func (s analytics) EraseLinks(ctx context.Context, workspace string, linkIDs []string) error {
	// Most links that are released were never clicked, and need no search.
	const (
		named  = `link IN (SELECT value FROM json_each(?2))`
		theirs = named + ` AND (workspace IN ('', ?1) OR link IN (SELECT link FROM moves))`
	)
	ids := jsonArgument(linkIDs)
	clicked, err := allRows(ctx, s.db.reader, scanOne[string], `SELECT link FROM totals WHERE `+theirs, workspace, ids)
	if err != nil {
		return err
	}
	sources, err := linkSources(ctx, s.db.reader, workspace, clicked)
	if err != nil {
		return err
	}
	if err := s.eraseClicks(ctx, sources); err != nil {
		return err
	}
	if err := s.deleteConversions(ctx, theirs, workspace, ids); err != nil {
		return err
	}
	// The moves go last, so that an erasure that was cut short can be repeated.
	return s.execAll(ctx, []string{`DELETE FROM totals WHERE ` + theirs, `DELETE FROM moves WHERE ` + named}, workspace, ids)
}

// EraseWorkspace leaves the moves that brought links from other workspaces until EraseLinks, so that no late click counts for those.
func (s analytics) EraseWorkspace(ctx context.Context, workspace string) error {
	sources, err := workspaceSources(ctx, s.db.reader, workspace)
	if err != nil {
		return err
	}
	if err := s.eraseClicks(ctx, sources); err != nil {
		return err
	}
	if err := s.deleteConversions(ctx, `workspace = ?`, workspace); err != nil {
		return err
	}
	if err := s.dropDays(ctx, `workspace = ?`, workspace); err != nil {
		return err
	}
	return s.execAll(ctx, []string{
		`DELETE FROM totals WHERE ` + totalsOfWorkspace,
		`DELETE FROM moves WHERE former = '' AND owner = ?1`,
	}, workspace)
}

func (s analytics) Clear(ctx context.Context) error {
	return s.db.write(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `DELETE FROM rollups; DELETE FROM click_days; DELETE FROM click_groups; DELETE FROM conversions; DELETE FROM moves; DELETE FROM totals`)
		return err
	})
}

// execAll runs the statements in one transaction, each with the same arguments.
func (s analytics) execAll(ctx context.Context, statements []string, args ...any) error {
	return s.db.write(ctx, func(tx *sql.Tx) error {
		for _, statement := range statements {
			if _, err := tx.ExecContext(ctx, statement, args...); err != nil {
				return err
			}
		}
		return nil
	})
}

// eraseClicks searches on a reader and rewrites a few rows at a time, so that new clicks are stored meanwhile.
func (s analytics) eraseClicks(ctx context.Context, sources []clickSource) error {
	if len(sources) == 0 {
		return nil
	}
	return eachDay(ctx, s.db.reader, 0, math.MaxInt64, func(day int64) error {
		for _, source := range sources {
			var rows []int
			if err := source.eachGroup(ctx, s.db.reader, day, func(g group) error {
				if source.in(g) {
					rows = append(rows, int(g.id))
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

// rewriteGroups takes the source's clicks out of rows of one day, and drops the day's rollup.
// A row keeps its id and its arrival, since it may have clicks that another workspace's rollup or feed has passed.
func rewriteGroups(ctx context.Context, tx *sql.Tx, source clickSource, day int64, ids []int) error {
	if err := invalidate(ctx, tx, `day = ? AND workspace = ?`, day, source.owner); err != nil {
		return err
	}
	kept := map[int64][]*click.Click{}
	if err := eachGroupWhere(ctx, tx, func(g group) error {
		kept[g.id] = nil
		for _, c := range g.clicks {
			if !source.has(&c) {
				kept[g.id] = append(kept[g.id], &c)
			}
		}
		return nil
	}, `id IN (SELECT value FROM json_each(?)) AND +workspace = ?`, jsonArgument(ids), source.workspace); err != nil {
		return err
	}
	var packer groupPacker
	for id, clicks := range kept {
		var err error
		if len(clicks) == 0 {
			_, err = tx.ExecContext(ctx, `DELETE FROM click_groups WHERE id = ?`, id)
		} else {
			_, err = tx.ExecContext(ctx, `UPDATE click_groups SET clicks = ? WHERE id = ?`, packer.pack(clicks, nil), id)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
