package sqlite

import (
	"context"
	"database/sql"
	"time"

	"waypost/shared/store"
)

// misses implements store.Misses.
type misses struct{ db *database }

func (s misses) Add(ctx context.Context, list string, batch []store.Miss) error {
	return s.db.write(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `DELETE FROM missed_keys WHERE (SELECT count(*) FROM missed_keys WHERE list = ?1) > 2 * ?2
			AND rowid IN (SELECT rowid FROM missed_keys WHERE list = ?1 ORDER BY visits DESC, key DESC LIMIT -1 OFFSET ?2)`, list, store.MissesKept)
		if err != nil {
			return err
		}
		add, err := tx.PrepareContext(ctx, `INSERT INTO missed_keys (list, key, visits, expires_at) VALUES (?, ?, ?, ?)
			ON CONFLICT DO UPDATE SET visits = visits + excluded.visits, expires_at = excluded.expires_at`)
		if err != nil {
			return err
		}
		defer add.Close()
		expiresAt := time.Now().Add(store.MissLife).UnixMilli()
		for _, miss := range batch {
			if _, err := add.ExecContext(ctx, list, miss.Key, miss.Visits, expiresAt); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s misses) Top(ctx context.Context, list string, limit int) ([]store.Miss, error) {
	scan := func(rows *sql.Rows) (miss store.Miss, err error) {
		err = rows.Scan(&miss.Key, &miss.Visits)
		return miss, err
	}
	return allRows(ctx, s.db.reader, scan, `SELECT key, visits FROM missed_keys WHERE list = ? ORDER BY visits DESC, key DESC LIMIT ?`, list, limit)
}

func (s misses) Clear(ctx context.Context, list string) error {
	_, err := s.db.exec(ctx, `DELETE FROM missed_keys WHERE list = ?`, list)
	return err
}
