package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"waypost/shared/link"
)

const (
	attemptLife = time.Minute
	archivePage = 500
)

// visits implements store.Visits.
type visits struct{ db *database }

func (s visits) Spend(ctx context.Context, linkID, attempt string, limit int64) (granted bool, err error) {
	err = s.db.write(ctx, func(tx *sql.Tx) error {
		var spent int64
		now := time.Now()
		err := tx.QueryRowContext(ctx, `SELECT spent,
			EXISTS (SELECT 1 FROM visit_attempts WHERE link = ?1 AND attempt = ?2 AND expires_at > ?3)
			FROM visits WHERE link = ?1`, linkID, attempt, now.UnixMilli()).Scan(&spent, &granted)
		if err != nil || granted || spent >= limit {
			return err
		}
		granted = true
		if _, err := tx.ExecContext(ctx, `UPDATE visits SET spent = spent + 1 WHERE link = ?`, linkID); err != nil {
			return err
		}
		_, err = tx.ExecContext(ctx, `REPLACE INTO visit_attempts (link, attempt, expires_at) VALUES (?, ?, ?)`,
			linkID, attempt, now.Add(attemptLife).UnixMilli())
		return err
	})
	return granted && err == nil, err
}

func (s visits) Resume(ctx context.Context, v link.Visits) error {
	_, err := s.db.exec(ctx, `INSERT INTO visits (link, spent, archived) VALUES (?1, ?2, ?2) ON CONFLICT DO NOTHING`, v.Link, v.Spent)
	return err
}

func (s visits) Spent(ctx context.Context, linkID string) (spent int64, err error) {
	err = s.db.reader.QueryRowContext(ctx, `SELECT spent FROM visits WHERE link = ?`, linkID).Scan(&spent)
	return spent, failure(err)
}

func (s visits) Archive(ctx context.Context, save func(link.Visits) error) error {
	scan := func(rows *sql.Rows) (v link.Visits, err error) {
		err = rows.Scan(&v.Link, &v.Spent)
		return v, err
	}
	for after := ""; ; {
		changed, err := allRows(ctx, s.db.reader, scan,
			`SELECT link, spent FROM visits WHERE spent != archived AND link > ? ORDER BY link LIMIT ?`, after, archivePage)
		if err != nil || len(changed) == 0 {
			return err
		}
		for i, v := range changed {
			if err := save(v); err != nil {
				return errors.Join(err, s.markArchived(ctx, changed[:i]))
			}
		}
		if err := s.markArchived(ctx, changed); err != nil {
			return err
		}
		after = changed[len(changed)-1].Link
	}
}

// markArchived notes what was saved. A count that has moved on since then still differs, and is passed again.
func (s visits) markArchived(ctx context.Context, saved []link.Visits) error {
	return s.db.write(ctx, func(tx *sql.Tx) error {
		for _, v := range saved {
			if _, err := tx.ExecContext(ctx, `UPDATE visits SET archived = ? WHERE link = ?`, v.Spent, v.Link); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s visits) Delete(ctx context.Context, linkID string) error {
	_, err := s.db.exec(ctx, `DELETE FROM visits WHERE link = ?`, linkID)
	return err
}
