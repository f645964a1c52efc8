package clickhouse

import (
	"context"
	"slices"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"

	"waypost/shared/click"
)

// Expire removes the clicks of the UTC days that had ended by the given time.
func (a *Analytics) Expire(ctx context.Context, before time.Time) error {
	day := before.UnixMilli() / click.DayMillis
	for _, table := range []string{clicksTable, conversionsTable} {
		if err := a.purge(ctx, table, between(0, day*click.DayMillis)); err != nil {
			return err
		}
	}
	return a.purge(ctx, rollupsTable, sql("day < ?", day))
}

// EraseLinks removes the clicks and totals of links. Links are erased all the time, so their rows are
// only masked, and leave the disk with the next merge of their parts.
func (a *Analytics) EraseLinks(ctx context.Context, workspace string, linkIDs []string) error {
	for ids := range slices.Chunk(linkIDs, idsAtOnce) {
		theirs, err := a.ofLinks(ctx, workspace, ids)
		if err != nil {
			return err
		}
		for _, table := range []string{clicksTable, conversionsTable, totalsTable} {
			if err := a.mask(ctx, table, theirs.and(sql("link != ''"))); err != nil {
				return err
			}
		}
		// The moves go last, so that an erasure that was cut short finds the same rows again.
		if err := a.mask(ctx, movesTable, sql("link IN ?", ids)); err != nil {
			return err
		}
	}
	return nil
}

// EraseWorkspace removes the clicks and totals of a workspace's links from the disk. The moves that
// brought links from other workspaces stay until EraseLinks, so that no late click counts for those.
func (a *Analytics) EraseWorkspace(ctx context.Context, workspace string) error {
	gained, err := a.texts(ctx, sql("SELECT DISTINCT link FROM "+a.moved()+" WHERE owner = ?", workspace))
	if err != nil {
		return err
	}
	for ids := range slices.Chunk(gained, idsAtOnce) {
		theirs, err := a.ofLinks(ctx, workspace, ids)
		if err != nil {
			return err
		}
		if err := a.purgeClicks(ctx, theirs); err != nil {
			return err
		}
		if err := a.purge(ctx, movesTable, sql("former = '' AND link IN ?", ids)); err != nil {
			return err
		}
	}
	if err := a.purgeOwn(ctx, workspace); err != nil {
		return err
	}
	return a.purge(ctx, rollupsTable, sql("workspace = ?", workspace))
}

// purgeOwn purges what is stored under a workspace, but not the links that have left it.
// One query cannot name all of those, so it goes through ranges of ids.
func (a *Analytics) purgeOwn(ctx context.Context, workspace string) error {
	lost, err := a.texts(ctx, sql("SELECT link FROM "+a.moved()+" WHERE former = ? ORDER BY link", workspace))
	if err != nil {
		return err
	}
	after := ""
	for ids := range slices.Chunk(lost, idsAtOnce) {
		last := ids[len(ids)-1]
		if err := a.purgeClicks(ctx, sql("workspace = ? AND link > ? AND link < ? AND link NOT IN ?", workspace, after, last, ids)); err != nil {
			return err
		}
		after = last
	}
	return a.purgeClicks(ctx, sql("workspace = ? AND link > ?", workspace, after))
}

func (a *Analytics) purgeClicks(ctx context.Context, where clause) error {
	for _, table := range []string{clicksTable, conversionsTable, totalsTable} {
		if err := a.purge(ctx, table, where); err != nil {
			return err
		}
	}
	return nil
}

// mask hides rows until their parts are merged.
func (a *Analytics) mask(ctx context.Context, table string, where clause) error {
	return a.remove(ctx, "DELETE FROM "+a.table(table), table, where)
}

// purge rewrites the parts that have the rows without them.
func (a *Analytics) purge(ctx context.Context, table string, where clause) error {
	return a.remove(ctx, "ALTER TABLE "+a.table(table)+" DELETE", table, where)
}

// remove runs a deletion and waits for it. Even one that matches nothing visits every part, so it looks first.
// It waits for one replica only: the others, also one that is down, take the deletion from the replication log.
func (a *Analytics) remove(ctx context.Context, deletion, table string, where clause) error {
	return a.onAnyReplica(ctx, func(replica endpoint) error {
		if found, err := replica.has(ctx, table, where); !found || err != nil {
			return err
		}
		ctx := clickhouse.Context(ctx, clickhouse.WithSettings(clickhouse.Settings{"mutations_sync": 1, "lightweight_deletes_sync": 1}))
		return failed("deleting "+table+" from ClickHouse", replica.conn.Exec(ctx, deletion+" WHERE "+where.text, where.args...))
	})
}
