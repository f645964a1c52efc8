package sqlite

import (
	"context"
	"database/sql"
	"math"
	"slices"
	"strings"
	"time"

	"waypost/shared/link"
	"waypost/shared/store"
	"waypost/shared/store/internal/keyrow"
)

// keys implements store.Keys.
type keys struct{ db *database }

// namesPerQuery keeps a lookup below SQLite's limit on parameters.
const namesPerQuery = 500

func (k keys) Resolve(ctx context.Context, names []link.Name) ([]store.Holder, error) {
	var found []store.Holder
	for part := range slices.Chunk(names, namesPerQuery) {
		query, args := selectNamed(part)
		holders, err := allRows(ctx, k.db.reader, scanHolder, query, args...)
		if err != nil {
			return nil, err
		}
		found = append(found, holders...)
	}
	return keyrow.InOrder(names, found), nil
}

func (k keys) Find(ctx context.Context, names []link.Name) ([]store.Holder, error) {
	var found []store.Holder
	for part := range slices.Chunk(names, namesPerQuery) {
		query, args := selectNamed(part)
		if folds := keyrow.Folds(part); len(folds) > 0 {
			query += ` UNION ALL SELECT kind, body FROM (VALUES (?)` + strings.Repeat(", (?)", len(folds)-1) + `)
				CROSS JOIN keys ON place IN (SELECT place FROM keys WHERE fold = column1 LIMIT ?)`
			for _, fold := range folds {
				args = append(args, fold)
			}
			args = append(args, keyrow.MostAlike+1)
		}
		holders, err := allRows(ctx, k.db.reader, scanHolder, query, args...)
		if err != nil {
			return nil, err
		}
		found = append(found, holders...)
	}
	return keyrow.Fitting(names, found), nil
}

func selectNamed(names []link.Name) (query string, args []any) {
	for _, name := range names {
		args = append(args, name.Key, name.Domain)
	}
	return `SELECT kind, body FROM (VALUES (?, ?)` + strings.Repeat(", (?, ?)", len(names)-1) + `)
		CROSS JOIN keys ON key = column1 AND domain = column2`, args
}

const selectReleasable = `SELECT kind, body FROM keys WHERE release_at <= ? ORDER BY release_at LIMIT ?`

func (k keys) Releasable(ctx context.Context, now time.Time, limit int) ([]store.Holder, error) {
	return allRows(ctx, k.db.reader, scanHolder, selectReleasable, now.UnixMilli(), limit)
}

func (k keys) Release(ctx context.Context, now time.Time, limit int) ([]store.Holder, error) {
	var due []store.Holder
	err := k.db.write(ctx, func(tx *sql.Tx) (err error) {
		due, err = allRows(ctx, tx, scanHolder, selectReleasable, now.UnixMilli(), limit)
		for i := 0; err == nil && i < len(due); i++ {
			_, err = deleteKey(ctx, tx, keyrow.Of(due[i]))
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return due, nil
}

// Each reads one snapshot, and holds up no writer.
func (k keys) Each(ctx context.Context, visit func(store.Holder) error) error {
	return eachRow(ctx, k.db.reader, func(rows *sql.Rows) error {
		holder, err := scanHolder(rows)
		if err != nil {
			return err
		}
		return visit(holder)
	}, `SELECT kind, body FROM keys ORDER BY place`)
}

func scanHolder(rows *sql.Rows) (store.Holder, error) {
	var kind keyrow.Kind
	var body sql.RawBytes
	if err := rows.Scan(&kind, &body); err != nil {
		return store.Holder{}, err
	}
	return keyrow.Decode(kind, body)
}

func (db *database) holdersByID(ctx context.Context, kind keyrow.Kind, id string) ([]store.Holder, error) {
	return allRows(ctx, db.reader, scanHolder, `SELECT kind, body FROM keys WHERE id = ? AND kind = ?`, id, kind)
}

func (db *database) newestHolders(ctx context.Context, kind keyrow.Kind, workspace string, page store.Page) ([]store.Holder, error) {
	before := int64(math.MaxInt64)
	if page.After.ID != "" {
		before = page.After.CreatedAt.UnixMilli()
	}
	return allRows(ctx, db.reader, scanHolder, `SELECT kind, body FROM keys
		WHERE workspace = ? AND kind = ? AND (created_at, id) < (?, ?) ORDER BY created_at DESC, id DESC LIMIT ?`,
		workspace, kind, before, page.After.ID, page.Limit)
}
