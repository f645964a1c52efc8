package sqlite

import (
	"context"
	"database/sql"

	"waypost/shared/background"
	"waypost/shared/click"
)

// clickSource is the clicks stored under one workspace: those of some links, or of all if links is nil.
type clickSource struct {
	workspace string
	links     map[string]bool
	// shards is the shards of the links, as JSON.
	shards string
	// after leaves out the rows up to this id, which a rollup has.
	after int64
}

func sourceOf(workspace string, linkIDs []string) clickSource {
	source := clickSource{workspace: workspace, links: map[string]bool{}}
	shards := []int{}
	for _, id := range linkIDs {
		source.links[id] = true
		shards = append(shards, int(shardOf(id)))
	}
	source.shards = jsonArgument(shards)
	return source
}

func (s clickSource) has(c *click.Click) bool { return s.links == nil || s.links[c.Link] }

// linkSources covers links of a workspace, also from before it claimed them.
func linkSources(workspace string, linkIDs []string) []clickSource {
	if workspace == "" {
		return []clickSource{sourceOf("", linkIDs)}
	}
	return []clickSource{sourceOf(workspace, linkIDs), sourceOf("", linkIDs)}
}

// workspaceSources covers a workspace and the links it claimed.
func (s analytics) workspaceSources(ctx context.Context, workspace string) ([]clickSource, error) {
	claimed, err := allRows(ctx, s.db.reader, scanOne[string], `SELECT link FROM claims WHERE workspace = ?`, workspace)
	return []clickSource{{workspace: workspace}, sourceOf("", claimed)}, err
}

// eachDay visits the UTC days from first to last on which anything was clicked.
func (s analytics) eachDay(ctx context.Context, first, last int64, visit func(day int64) error) error {
	for {
		var day sql.NullInt64
		err := s.db.reader.QueryRowContext(ctx, `SELECT min(day) FROM click_groups WHERE day >= ?`, first).Scan(&day)
		if err != nil || !day.Valid || day.Int64 > last {
			return failure(err)
		}
		if err := visit(day.Int64); err != nil {
			return err
		}
		first = day.Int64 + 1
	}
}

// groupVisitor is given a row's id and its clicks, which it must not keep.
type groupVisitor func(id int64, clicks []click.Click) error

// eachGroup visits the rows of a day that may hold clicks of the source, beside others.
func (s clickSource) eachGroup(ctx context.Context, from querier, day int64, visit groupVisitor) error {
	if s.after > 0 {
		// Naming every shard lets the index seek to the first new row of each.
		return eachGroupWhere(ctx, from, visit, `day = ? AND workspace = ? AND id > ? AND shard IN
			(WITH RECURSIVE every (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM every WHERE n < 255) SELECT n FROM every)`, day, s.workspace, s.after)
	}
	if s.links == nil {
		return eachGroupWhere(ctx, from, visit, `day = ? AND workspace = ?`, day, s.workspace)
	}
	if len(s.links) == 0 {
		return nil
	}
	return eachGroupWhere(ctx, from, visit, `day = ? AND workspace = ? AND shard IN (SELECT value FROM json_each(?))`, day, s.workspace, s.shards)
}

func eachGroupWhere(ctx context.Context, from querier, visit groupVisitor, where string, args ...any) error {
	var turns background.Turns
	defer turns.Close()
	var unpacker groupUnpacker
	var id int64
	var key groupKey
	var packed sql.RawBytes
	return eachRow(ctx, from, func(rows *sql.Rows) error {
		turns.Pause()
		if err := rows.Scan(&id, &key.day, &key.workspace, &packed); err != nil {
			return err
		}
		clicks, err := unpacker.unpack(key, packed)
		if err != nil {
			return err
		}
		return visit(id, clicks)
	}, `SELECT id, day, workspace, clicks FROM click_groups WHERE `+where, args...)
}

// Dump reads in one transaction, so its totals and clicks agree.
func (s analytics) Dump(ctx context.Context, visit func(click.Part) error) error {
	return s.db.read(ctx, func(tx *sql.Tx) error { return dumpAnalytics(ctx, tx, visit) })
}

func dumpAnalytics(ctx context.Context, tx *sql.Tx, visit func(click.Part) error) error {
	packer := click.Packer{Visit: visit}
	if err := eachGroupWhere(ctx, tx, func(_ int64, clicks []click.Click) error {
		packer.Clicks = append(packer.Clicks, clicks...)
		return packer.Added()
	}, `true`); err != nil {
		return err
	}
	if err := eachRow(ctx, tx, func(rows *sql.Rows) error {
		var total click.Total
		if err := rows.Scan(&total.Workspace, &total.Link, &total.Clicks); err != nil {
			return err
		}
		packer.Totals = append(packer.Totals, total)
		return packer.Added()
	}, `SELECT workspace, link, clicks FROM totals`); err != nil {
		return err
	}
	if err := eachRow(ctx, tx, func(rows *sql.Rows) error {
		var claim click.Claim
		if err := rows.Scan(&claim.Workspace, &claim.Link); err != nil {
			return err
		}
		packer.Claims = append(packer.Claims, claim)
		return packer.Added()
	}, `SELECT workspace, link FROM claims`); err != nil {
		return err
	}
	return packer.Flush()
}
