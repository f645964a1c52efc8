package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"slices"

	"waypost/shared/background"
	"waypost/shared/click"
)

// clickSource is the clicks stored under one workspace: those of some links or, if links is nil, of all but the excepted ones.
type clickSource struct {
	workspace string
	// owner is the workspace that they count towards.
	owner         string
	links, except map[string]bool
	// shards is the shards of the links, as JSON.
	shards string
	// after leaves out the rows up to this id, which a rollup has.
	after int64
}

func sourceOf(workspace, owner string, linkIDs []string) clickSource {
	source := clickSource{workspace: workspace, owner: owner, links: map[string]bool{}}
	shards := []int{}
	for _, id := range linkIDs {
		source.links[id] = true
		shards = append(shards, int(shardOf(id)))
	}
	slices.Sort(shards)
	source.shards = jsonArgument(slices.Compact(shards))
	return source
}

func (s clickSource) has(c *click.Click) bool {
	return s.links[c.Link] || s.links == nil && !s.except[c.Link]
}

// in reports whether a row has a click of the source.
func (s clickSource) in(g group) bool {
	return slices.ContainsFunc(g.clicks, func(c click.Click) bool { return s.has(&c) })
}

var errFound = errors.New("found")

// clickedOn reports whether the source has a click on the day.
func (s clickSource) clickedOn(ctx context.Context, from querier, day int64) (bool, error) {
	err := s.eachGroup(ctx, from, day, func(g group) error {
		if s.in(g) {
			return errFound
		}
		return nil
	})
	if errors.Is(err, errFound) {
		return true, nil
	}
	return false, err
}

// eachDay visits the UTC days from first to last on which anything was clicked.
func eachDay(ctx context.Context, from querier, first, last int64, visit func(day int64) error) error {
	for {
		days, err := allRows(ctx, from, scanOne[int64], `SELECT day FROM click_groups WHERE day BETWEEN ? AND ? ORDER BY day LIMIT 1`, first, last)
		if err != nil || len(days) == 0 {
			return err
		}
		if err := visit(days[0]); err != nil {
			return err
		}
		first = days[0] + 1
	}
}

// group is a row of click_groups.
type group struct {
	id, arrival int64
	clicks      []click.Click
}

// groupVisitor must not keep the slice of clicks.
type groupVisitor func(group) error

// eachGroup visits the rows of a day that may hold clicks of the source, beside others.
func (s clickSource) eachGroup(ctx context.Context, from querier, day int64, visit groupVisitor) error {
	const newRows = `day = ? AND workspace = ? AND id > ? AND shard IN `
	switch {
	case s.links != nil:
		return eachGroupWhere(ctx, from, visit, newRows+`(SELECT value FROM json_each(?))`, day, s.workspace, s.after, s.shards)
	case s.after > 0:
		// Naming every shard lets the index seek to the first new row of each.
		return eachGroupWhere(ctx, from, visit,
			newRows+`(WITH RECURSIVE every (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM every WHERE n < 255) SELECT n FROM every)`, day, s.workspace, s.after)
	}
	return eachGroupWhere(ctx, from, visit, `day = ? AND workspace = ?`, day, s.workspace)
}

func eachGroupWhere(ctx context.Context, from querier, visit groupVisitor, where string, args ...any) error {
	var turns background.Turns
	defer turns.Close()
	var unpacker groupUnpacker
	var g group
	var key groupKey
	var packed sql.RawBytes
	return eachRow(ctx, from, func(rows *sql.Rows) (err error) {
		turns.Pause()
		if err := rows.Scan(&g.id, &g.arrival, &key.day, &key.workspace, &packed); err != nil {
			return err
		}
		if g.clicks, err = unpacker.unpack(key, packed); err != nil {
			return err
		}
		return visit(g)
	}, `SELECT id, arrival, day, workspace, clicks FROM click_groups WHERE `+where, args...)
}

// Dump reads in one transaction, so its totals and clicks agree.
func (s analytics) Dump(ctx context.Context, visit func(click.Part) error) error {
	return s.db.read(ctx, func(tx *sql.Tx) error { return dumpAnalytics(ctx, tx, visit) })
}

func dumpAnalytics(ctx context.Context, tx *sql.Tx, visit func(click.Part) error) error {
	packer := click.Packer{Visit: visit}
	if err := eachGroupWhere(ctx, tx, func(g group) error { return packer.AddClicks(g.arrival, g.clicks...) }, `true`); err != nil {
		return err
	}
	if err := eachRow(ctx, tx, func(rows *sql.Rows) error {
		var total click.Total
		if err := rows.Scan(&total.Workspace, &total.Link, &total.Clicks); err != nil {
			return err
		}
		packer.Totals = append(packer.Totals, total)
		return packer.Added()
	}, `SELECT workspace, link, clicks FROM totals WHERE clicks != 0`); err != nil {
		return err
	}
	if err := eachRow(ctx, tx, func(rows *sql.Rows) error {
		var move click.Move
		if err := rows.Scan(&move.Link, &move.From, &move.To); err != nil {
			return err
		}
		return packer.AddMove(move)
	}, `SELECT link, former, owner FROM moves`); err != nil {
		return err
	}
	if err := eachConversion(ctx, tx, packer.AddConversion, `true`); err != nil {
		return err
	}
	return packer.Flush()
}
