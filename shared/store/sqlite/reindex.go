package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"waypost/shared/store"
	"waypost/shared/store/internal/keyrow"
)

const reindexPage = 2000

// reindex indexes the links that a migration left in the table reindexing. Each page is
// a transaction of its own, so the journal stays small and a restart goes on where this stopped.
func (db *database) reindex(ctx context.Context) error {
	for {
		var from int64
		err := db.reader.QueryRowContext(ctx, `SELECT next_place FROM reindexing`).Scan(&from)
		if errors.Is(err, sql.ErrNoRows) {
			return nil
		}
		if err == nil {
			err = db.write(ctx, func(tx *sql.Tx) error { return reindexFrom(ctx, tx, from) })
		}
		if err != nil {
			return fmt.Errorf("indexing the links again: %w", err)
		}
	}
}

func reindexFrom(ctx context.Context, tx *sql.Tx, from int64) error {
	type placed struct {
		store.Holder
		place int64
	}
	page, err := allRows(ctx, tx, func(rows *sql.Rows) (p placed, err error) {
		var body sql.RawBytes
		if err = rows.Scan(&p.place, &body); err == nil {
			p.Holder, err = keyrow.Decode(keyrow.Link, body)
		}
		return p, err
	}, `SELECT place, body FROM keys WHERE place >= ? AND kind IN (?, ?) ORDER BY place LIMIT ?`, from, keyrow.Link, keyrow.Deleted, reindexPage)
	if err != nil {
		return err
	}
	if len(page) == 0 {
		_, err = tx.ExecContext(ctx, `DELETE FROM reindexing`)
		return err
	}
	w, err := newKeyWriter(ctx, tx)
	if err != nil {
		return err
	}
	setFold, err := tx.PrepareContext(ctx, `UPDATE keys SET fold = ? WHERE place = ?`)
	if err != nil {
		return err
	}
	defer setFold.Close()
	ctx = context.WithoutCancel(ctx) // as in createKeys
	for _, p := range page {
		row := keyrow.Of(p.Holder)
		if fold := row.Fold(); fold != "" {
			if _, err := setFold.ExecContext(ctx, fold, p.place); err != nil {
				return err
			}
		}
		if err := w.index(ctx, p.place, row); err != nil {
			return err
		}
	}
	_, err = tx.ExecContext(ctx, `UPDATE reindexing SET next_place = ?`, page[len(page)-1].place+1)
	return err
}
