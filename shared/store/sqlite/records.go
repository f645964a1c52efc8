package sqlite

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"waypost/shared/store"
)

// records implements store.Records. An empty key is stored as NULL, which no index holds and no value equals.
type records struct{ db *database }

const insertRecord = `INSERT INTO records (name, id, unique_key, workspace, user, expires_at, revision, body)
	VALUES (?, ?, nullif(?, ''), nullif(?, ''), nullif(?, ''), ?, ?, ?)`

func (s records) Insert(ctx context.Context, table string, r store.Record) error {
	_, err := s.db.exec(ctx, insertRecord, recordValues(table, r)...)
	return err
}

func (s records) InsertMany(ctx context.Context, table string, batch []store.Record) error {
	return s.db.write(ctx, func(tx *sql.Tx) error {
		insert, err := tx.PrepareContext(ctx, insertRecord)
		if err != nil {
			return err
		}
		defer insert.Close()
		for _, r := range batch {
			if _, err := insert.ExecContext(ctx, recordValues(table, r)...); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s records) Replace(ctx context.Context, table string, r store.Record) error {
	changed, err := s.db.exec(ctx, `UPDATE records SET unique_key = nullif(?3, ''), workspace = nullif(?4, ''), user = nullif(?5, ''),
		expires_at = ?6, revision = ?7, body = ?8 WHERE name = ?1 AND id = ?2 AND revision = ?7 - 1`, recordValues(table, r)...)
	if err == nil && changed == 0 {
		return store.ErrStale
	}
	return err
}

func recordValues(table string, r store.Record) []any {
	return []any{table, r.ID, r.Unique, r.Workspace, r.User, milliOrNull(r.ExpiresAt), r.Revision, string(r.Body)}
}

func (s records) Find(ctx context.Context, table string, where store.Where, after string, limit int) ([]store.Record, error) {
	return s.find(ctx, where, `records WHERE name = ?1 AND id > ?2%s ORDER BY id LIMIT ?3`, table, after, limit)
}

func (s records) Due(ctx context.Context, table string, where store.Where, now time.Time, limit int) ([]store.Record, error) {
	return s.find(ctx, where, `records INDEXED BY records_by_expiry WHERE name = ?1 AND expires_at <= ?2%s ORDER BY expires_at LIMIT ?3`,
		table, now.UnixMilli(), limit)
}

// find runs a query with three arguments, and with where's condition in the place of its %s.
func (s records) find(ctx context.Context, where store.Where, from string, args ...any) ([]store.Record, error) {
	var condition string
	switch where.By {
	case "":
	case store.ByUnique:
		condition = " AND unique_key = ?4"
	case store.ByID, store.ByWorkspace, store.ByUser:
		condition = " AND " + string(where.By) + " = ?4"
	default:
		return nil, fmt.Errorf("records have no index %q", where.By)
	}
	const columns = `SELECT id, ifnull(unique_key, ''), ifnull(workspace, ''), ifnull(user, ''), expires_at, revision, body FROM `
	return allRows(ctx, s.db.reader, scanRecord, columns+fmt.Sprintf(from, condition), append(args, where.Value)...)
}

func scanRecord(rows *sql.Rows) (r store.Record, err error) {
	var expiresAt sql.NullInt64
	err = rows.Scan(&r.ID, &r.Unique, &r.Workspace, &r.User, &expiresAt, &r.Revision, &r.Body)
	if expiresAt.Valid {
		r.ExpiresAt = time.UnixMilli(expiresAt.Int64).UTC()
	}
	return r, err
}

func (s records) Delete(ctx context.Context, table, id string) error {
	changed, err := s.db.exec(ctx, `DELETE FROM records WHERE name = ? AND id = ?`, table, id)
	if err == nil && changed == 0 {
		return store.ErrNotFound
	}
	return err
}

func (s records) Expire(ctx context.Context, table string, now time.Time) error {
	_, err := s.db.exec(ctx, `DELETE FROM records WHERE name = ? AND expires_at <= ?`, table, now.UnixMilli())
	return err
}
