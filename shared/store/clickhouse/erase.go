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
	if err := a.purge(ctx, clicksTable, between(0, day*click.DayMillis)); err != nil {
		return err
	}
	return a.purge(ctx, rollupsTable, sql("day < ?", day))
}

// EraseLinks removes the clicks and totals of links. Links are erased all the time, so their rows are
// only masked, and leave the disk with the next merge of their parts.
func (a *Analytics) EraseLinks(ctx context.Context, workspace string, linkIDs []string) error {
	for ids := range slices.Chunk(linkIDs, idsAtOnce) {
		for _, table := range []string{clicksTable, totalsTable, claimsTable} {
			if err := a.remove(ctx, "DELETE FROM "+a.table(table), table, ofLinks(workspace, ids).and(sql("link != ''"))); err != nil {
				return err
			}
		}
	}
	return nil
}

// EraseWorkspace removes the clicks and totals of a workspace from the disk.
func (a *Analytics) EraseWorkspace(ctx context.Context, workspace string) error {
	// The claimed links are named one by one: a deletion runs in the background, where it must not depend on another table.
	var claimed []string
	var link string
	own := sql("workspace = ? AND link != ''", workspace)
	if err := a.each(ctx, own.within("SELECT link FROM "+a.table(claimsTable)+" WHERE ", ""), []any{&link}, func() error {
		claimed = append(claimed, link)
		return nil
	}); err != nil {
		return err
	}
	for ids := range slices.Chunk(claimed, idsAtOnce) {
		if err := a.purgeAll(ctx, ofLinks(workspace, ids)); err != nil {
			return err
		}
	}
	if err := a.purgeAll(ctx, own); err != nil {
		return err
	}
	return a.purge(ctx, rollupsTable, sql("workspace = ?", workspace))
}

// purgeAll deletes the claims last, so that an erasure that was cut short finds the same links again.
func (a *Analytics) purgeAll(ctx context.Context, where clause) error {
	for _, table := range []string{clicksTable, totalsTable, claimsTable} {
		if err := a.purge(ctx, table, where); err != nil {
			return err
		}
	}
	return nil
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
