package clickhouse

import (
	"context"
	"slices"
	"time"

	"waypost/shared/click"
)

// Scan visits the clicks that links of a workspace had in a span of time.
func (a *Analytics) Scan(ctx context.Context, workspace string, linkIDs []string, from, to time.Time, visit func(*click.Click)) error {
	for ids := range slices.Chunk(linkIDs, idsAtOnce) {
		theirs, err := a.ofLinks(ctx, workspace, ids)
		if err != nil {
			return err
		}
		if err := a.eachClick(ctx, theirs.and(between(from.UnixMilli(), to.UnixMilli())), func(c *click.Click) error {
			visit(c)
			return nil
		}); err != nil {
			return err
		}
	}
	return nil
}
