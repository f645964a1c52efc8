package sqlite

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"slices"
	"time"

	"waypost/shared/link"
	"waypost/shared/store"
	"waypost/shared/store/internal/keyrow"
)

// The search index yields its matches by rowid, so a row's rowid, its place, is made to sort as its
// creation time does: the millisecond in the high bits, and the order of arrival within it in the low ones.
const (
	arrivalBits    = 21
	placesPerMilli = 1 << arrivalBits
	farthestMilli  = 1<<(63-arrivalBits) - 1<<16 // the years 1830 to 2109; others are placed at the ends
)

func firstPlace(createdAt time.Time) int64 {
	return min(max(createdAt.UnixMilli(), -farthestMilli), farthestMilli) << arrivalBits
}

// createKeys stores the rows whose names are free, and reports for each row whether its name was taken.
func (db *database) createKeys(ctx context.Context, rows []keyrow.Row) ([]bool, error) {
	taken := make([]bool, len(rows))
	named := make(map[link.Name]bool, len(rows))
	var order []int
	for i, row := range rows {
		if taken[i] = named[row.Name]; !taken[i] {
			named[row.Name] = true
			order = append(order, i)
		}
	}
	// The search index writes a new segment whenever a place is lower than the one before.
	slices.SortFunc(order, func(a, b int) int {
		return cmp.Or(rows[a].CreatedAt.Compare(rows[b].CreatedAt), cmp.Compare(rows[a].ID, rows[b].ID))
	})
	err := db.write(ctx, func(tx *sql.Tx) error {
		w, err := newKeyWriter(ctx, tx)
		if err != nil {
			return err
		}
		// A context that can end costs a goroutine a statement. The transaction ends with ctx all the same.
		ctx := context.WithoutCancel(ctx)
		for _, i := range order {
			place, err := w.freePlace(ctx, rows[i].CreatedAt)
			if err == nil {
				err = w.insert(ctx, place, rows[i])
			}
			if taken[i] = errors.Is(err, store.ErrExists); err != nil && !taken[i] {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return taken, nil
}

func (db *database) replaceKey(ctx context.Context, was, next keyrow.Row) error {
	return db.write(ctx, func(tx *sql.Tx) error {
		place, err := deleteKey(ctx, tx, was)
		if err != nil {
			return err
		}
		w, err := newKeyWriter(ctx, tx)
		if err != nil {
			return err
		}
		if !next.CreatedAt.Equal(was.CreatedAt) {
			if place, err = w.freePlace(ctx, next.CreatedAt); err != nil {
				return err
			}
		}
		return w.insert(ctx, place, next)
	})
}

func (db *database) removeKey(ctx context.Context, was keyrow.Row) error {
	return db.write(ctx, func(tx *sql.Tx) error {
		_, err := deleteKey(ctx, tx, was)
		return err
	})
}

// deleteKey returns the place that the row had, or store.ErrStale.
func deleteKey(ctx context.Context, tx *sql.Tx, was keyrow.Row) (place int64, err error) {
	var kind keyrow.Kind
	err = tx.QueryRowContext(ctx, `DELETE FROM keys WHERE key = ? AND domain = ? AND id = ? AND revision = ? RETURNING place, kind`,
		was.Key, was.Domain, was.ID, was.Revision).Scan(&place, &kind)
	if errors.Is(err, sql.ErrNoRows) {
		return 0, store.ErrStale
	}
	if err == nil && kind == keyrow.Link {
		_, err = tx.ExecContext(ctx, `DELETE FROM search WHERE rowid = ?`, place)
	}
	return place, err
}

// keyWriter holds the statements that add a row. They are closed with their transaction.
type keyWriter struct {
	lastPlace, addKey, addTerms *sql.Stmt
}

func newKeyWriter(ctx context.Context, tx *sql.Tx) (w keyWriter, err error) {
	prepare := func(statement string) (prepared *sql.Stmt) {
		if err == nil {
			prepared, err = tx.PrepareContext(ctx, statement)
		}
		return prepared
	}
	w.lastPlace = prepare(`SELECT coalesce(max(place), ?1 - 1) FROM keys WHERE place >= ?1 AND place < ?2`)
	w.addKey = prepare(`INSERT INTO keys (place, kind, id, key, domain, workspace, revision, created_at, release_at, body, fold)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, nullif(?, ''))`)
	w.addTerms = prepare(`INSERT INTO search (rowid, terms) VALUES (?, ?)`)
	return w, err
}

// freePlace moves on to the next millisecond when one has no place left.
func (w keyWriter) freePlace(ctx context.Context, createdAt time.Time) (int64, error) {
	for first := firstPlace(createdAt); ; first += placesPerMilli {
		var last int64
		err := w.lastPlace.QueryRowContext(ctx, first, first+placesPerMilli).Scan(&last)
		if err != nil || last+1 < first+placesPerMilli {
			return last + 1, err
		}
	}
}

func (w keyWriter) insert(ctx context.Context, place int64, row keyrow.Row) error {
	body, err := row.Body()
	if err != nil {
		return err
	}
	_, err = w.addKey.ExecContext(ctx, place, string(row.Kind), row.ID, row.Key, row.Domain, row.Workspace, row.Revision,
		row.CreatedAt.UnixMilli(), milliOrNull(row.ReleaseAt), string(body), row.Fold())
	if err != nil {
		return failure(err)
	}
	return w.index(ctx, place, row)
}

// index adds a link's search terms.
func (w keyWriter) index(ctx context.Context, place int64, row keyrow.Row) error {
	if row.Kind != keyrow.Link {
		return nil
	}
	_, err := w.addTerms.ExecContext(ctx, place, searchText(row.Link))
	return failure(err)
}

func milliOrNull(t time.Time) sql.NullInt64 {
	return sql.NullInt64{Int64: t.UnixMilli(), Valid: !t.IsZero()}
}
