package sqlite

import (
	"context"
	"database/sql"
	"fmt"

	"waypost/shared/click"
	"waypost/shared/store"
)

func (s analytics) AddConversion(ctx context.Context, c click.Conversion) (stored click.Conversion, added bool, _ error) {
	if err := s.db.write(ctx, func(tx *sql.Tx) error {
		inserted, err := insertConversions(ctx, tx, c)
		if added = inserted > 0; err == nil {
			stored, err = findConversion(ctx, tx, c)
		}
		return err
	}); err != nil {
		return click.Conversion{}, false, fmt.Errorf("storing a conversion: %w", err)
	}
	return stored, added, nil
}

func (s analytics) Conversion(ctx context.Context, c click.Conversion) (click.Conversion, error) {
	return findConversion(ctx, s.db.reader, c)
}

func findConversion(ctx context.Context, from querier, like click.Conversion) (found click.Conversion, _ error) {
	missing := store.ErrNotFound
	if err := eachConversion(ctx, from, func(c *click.Conversion) error {
		found, missing = *c, nil
		return nil
	}, `click_id = ? AND event = ?`, like.ClickID, like.Event); err != nil {
		return found, err
	}
	return found, missing
}

// insertConversions stores the conversions that are new, each under the workspace that has its link now, and counts them.
func insertConversions(ctx context.Context, tx *sql.Tx, conversions ...click.Conversion) (inserted int64, _ error) {
	if len(conversions) == 0 {
		return 0, nil
	}
	insert, err := tx.PrepareContext(ctx, `INSERT INTO conversions (workspace, link, clicked_at, click_id, event, value, reported_at, click)
		VALUES (coalesce((SELECT owner FROM moves WHERE link = ?2 AND former = ?1), ?1), ?2, ?3, ?4, ?5, ?6, ?7, ?8) ON CONFLICT DO NOTHING`)
	if err != nil {
		return 0, err
	}
	defer insert.Close()
	var packer groupPacker
	for _, c := range conversions {
		c = c.Normalized()
		changed, err := changedRows(insert.ExecContext(ctx, c.Click.Workspace, c.Click.Link, c.Click.UnixMilli,
			c.ClickID, c.Event, c.Value, c.UnixMilli, packer.pack([]*click.Click{&c.Click}, nil)))
		if err != nil {
			return 0, err
		}
		inserted += changed
	}
	return inserted, nil
}

// eachConversion visits the conversions that meet a condition. visit must not keep the pointer.
func eachConversion(ctx context.Context, from querier, visit func(*click.Conversion) error, where string, args ...any) error {
	var c click.Conversion
	var key groupKey
	var packed sql.RawBytes
	var unpacker groupUnpacker
	return eachRow(ctx, from, func(rows *sql.Rows) error {
		if err := rows.Scan(&key.workspace, &key.day, &c.ClickID, &c.Event, &c.Value, &c.UnixMilli, &packed); err != nil {
			return err
		}
		clicks, err := unpacker.unpack(key, packed)
		if err != nil {
			return err
		}
		if len(clicks) != 1 {
			return errDamagedGroup
		}
		c.Click = clicks[0]
		return visit(&c)
	}, `SELECT workspace, clicked_at / 86400000, click_id, event, value, reported_at, click FROM conversions WHERE `+where, args...)
}

// countConversions adds a query's conversions to the statistics of its clicks.
func (s analytics) countConversions(ctx context.Context, q *click.Query, stats *click.Stats) error {
	whose := `workspace = ?1 AND ?2 = ''`
	if q.Link != "" {
		whose = `link = ?2 AND (+workspace IN ('', ?1) OR EXISTS (SELECT 1 FROM moves WHERE link = ?2))`
	}
	return stats.AddConversions(q, func(visit func(*click.Conversion)) error {
		return eachConversion(ctx, s.db.reader, func(c *click.Conversion) error {
			visit(c)
			return nil
		}, whose+` AND clicked_at >= ?3 AND clicked_at < ?4 ORDER BY clicked_at`, q.Workspace, q.Link, q.From.UnixMilli(), q.To.UnixMilli())
	})
}

// deleteConversions deletes a few at a time, so that clicks are stored meanwhile.
func (s analytics) deleteConversions(ctx context.Context, where string, args ...any) (err error) {
	statement := fmt.Sprintf(`DELETE FROM conversions WHERE rowid IN (SELECT rowid FROM conversions WHERE %s LIMIT %d)`, where, sweepBatch)
	for deleted := int64(sweepBatch); deleted == sweepBatch && err == nil; {
		deleted, err = s.db.exec(ctx, statement, args...)
	}
	return err
}
