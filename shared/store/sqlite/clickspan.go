package sqlite

import (
	"context"
	"database/sql"
	"time"

	"waypost/shared/click"
)

func (s analytics) Scan(ctx context.Context, workspace string, linkIDs []string, from, to time.Time, visit func(*click.Click)) error {
	first, last := from.UnixMilli(), to.UnixMilli()-1
	return s.db.read(ctx, func(tx *sql.Tx) error {
		sources, err := linkSources(ctx, tx, workspace, linkIDs)
		if err != nil {
			return err
		}
		return eachDay(ctx, tx, first/click.DayMillis, last/click.DayMillis, func(day int64) error {
			return scanDay(ctx, tx, day, sources...)(func(c *click.Click) {
				if first <= c.UnixMilli && c.UnixMilli <= last {
					visit(c)
				}
			})
		})
	})
}
