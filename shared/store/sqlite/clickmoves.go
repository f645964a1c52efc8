package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"math"
	"slices"

	"waypost/shared/click"
	"waypost/shared/click/rollup"
)

func (s analytics) Claim(ctx context.Context, claim click.Claim) error {
	return s.Move(ctx, claim.Move())
}

// Move rewrites no click. It drops the rollups that gain or lose the link's.
func (s analytics) Move(ctx context.Context, move click.Move) error {
	return s.db.write(ctx, func(tx *sql.Tx) error {
		known, err := movesWhere(ctx, tx, `link = ?`, move.Link)
		if err != nil || slices.Contains(known, move) {
			return err
		}
		sources, err := linkSources(ctx, tx, move.From, []string{move.Link})
		if err != nil {
			return err
		}
		sources = append(sources, sourceOf(move.From, move.From, []string{move.Link}))
		if err := eachDay(ctx, tx, 0, math.MaxInt64, func(day int64) error { return resumDay(ctx, tx, day, sources, move.To) }); err != nil {
			return err
		}
		return storeMove(ctx, tx, move)
	})
}

// resumDay makes a day due again for those who have the sources' clicks on it, and for the workspace that gains them.
func resumDay(ctx context.Context, tx *sql.Tx, day int64, sources []clickSource, gainer string) error {
	for _, source := range sources {
		clicked, err := source.clickedOn(ctx, tx, day)
		if err != nil {
			return err
		}
		if !clicked {
			continue
		}
		// Counting the clicks would read them all, so this is an estimate.
		if err := errors.Join(
			addMissing(ctx, tx, map[groupKey]int{{day: day, workspace: gainer}: rollup.MinClicks}),
			invalidate(ctx, tx, `day = ? AND workspace IN (?, ?)`, day, source.owner, gainer),
		); err != nil {
			return err
		}
	}
	return nil
}

// restoreMoves drops all the rollups of the workspaces concerned, which saves a search for each link.
func restoreMoves(ctx context.Context, tx *sql.Tx, moves []click.Move) error {
	if len(moves) == 0 {
		return nil
	}
	var workspaces []string
	for _, move := range moves {
		if err := storeMove(ctx, tx, move); err != nil {
			return err
		}
		workspaces = append(workspaces, move.From, move.To)
	}
	return invalidate(ctx, tx, `workspace IN (SELECT value FROM json_each(?))`, jsonArgument(workspaces))
}

func storeMove(ctx context.Context, tx *sql.Tx, move click.Move) error {
	if _, err := tx.ExecContext(ctx, `REPLACE INTO moves (link, former, owner) SELECT ?1, ?2, ?3 UNION SELECT link, former, ?3 FROM moves WHERE link = ?1`,
		move.Link, move.From, move.To); err != nil {
		return err
	}
	if _, err := tx.ExecContext(ctx, `UPDATE conversions INDEXED BY conversions_by_link SET workspace = ?2
		WHERE link = ?1 AND workspace IN (SELECT former FROM moves WHERE link = ?1)`, move.Link, move.To); err != nil {
		return err
	}
	_, err := tx.ExecContext(ctx, `DELETE FROM moves WHERE link = ? AND former = owner`, move.Link)
	return err
}

func movesWhere(ctx context.Context, from querier, where string, args ...any) ([]click.Move, error) {
	return allRows(ctx, from, func(rows *sql.Rows) (m click.Move, err error) {
		err = rows.Scan(&m.Link, &m.From, &m.To)
		return m, err
	}, `SELECT link, former, owner FROM moves WHERE `+where, args...)
}

// linkSources covers links of a workspace, under every workspace that has had them.
func linkSources(ctx context.Context, from querier, workspace string, linkIDs []string) ([]clickSource, error) {
	moves, err := movesWhere(ctx, from, `link IN (SELECT value FROM json_each(?))`, jsonArgument(linkIDs))
	owners, covered := map[string]string{}, map[click.Move]bool{}
	for _, move := range moves {
		owners[move.Link], covered[move] = move.To, true
	}
	for _, id := range linkIDs {
		owner, moved := owners[id]
		if !moved {
			owner = workspace
		}
		// Clicks without a workspace are the link's own even before it is claimed.
		for _, home := range []string{"", owner} {
			if move := (click.Move{Link: id, From: home, To: owner}); !covered[move] {
				covered[move], moves = true, append(moves, move)
			}
		}
	}
	return sourcesOf(moves), err
}

// workspaceSources covers the links that a workspace has now. The first source is what is stored under it.
func workspaceSources(ctx context.Context, from querier, workspace string) ([]clickSource, error) {
	moves, err := movesWhere(ctx, from, `former = ?1 OR owner = ?1`, workspace)
	own := clickSource{workspace: workspace, owner: workspace, except: map[string]bool{}}
	var gained []click.Move
	for _, move := range moves {
		if move.To == workspace {
			gained = append(gained, move)
		} else {
			own.except[move.Link] = true
		}
	}
	return append([]clickSource{own}, sourcesOf(gained)...), err
}

// sourcesOf returns a source for each pair of workspaces among the moves.
func sourcesOf(moves []click.Move) (sources []clickSource) {
	links := map[[2]string][]string{}
	for _, move := range moves {
		pair := [2]string{move.From, move.To}
		links[pair] = append(links[pair], move.Link)
	}
	for pair, ids := range links {
		sources = append(sources, sourceOf(pair[0], pair[1], ids))
	}
	return sources
}
