package sqlite

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"time"

	"waypost/shared/account"
	"waypost/shared/store"
)

// sessions implements store.Sessions. A session is given a little more time than was asked for,
// so that most requests need not wait for the disk to renew it.
type sessions struct{ db *database }

func generousExpiry(now time.Time, idle time.Duration) int64 {
	return now.Add(idle + min(idle/100, time.Minute)).UnixMilli()
}

func (s sessions) Put(ctx context.Context, hash string, session account.Session, idle time.Duration) error {
	body, err := json.Marshal(session)
	if err != nil {
		return fmt.Errorf("encoding a session: %w", err)
	}
	_, err = s.db.exec(ctx, `REPLACE INTO sessions (hash, body, expires_at) VALUES (?, ?, ?)`,
		hash, string(body), generousExpiry(time.Now(), idle))
	return err
}

func (s sessions) Replace(ctx context.Context, hash string, session account.Session, idle time.Duration) error {
	body, err := json.Marshal(session)
	if err != nil {
		return fmt.Errorf("encoding a session: %w", err)
	}
	now := time.Now()
	changed, err := s.db.exec(ctx, `UPDATE sessions SET body = ?, expires_at = ? WHERE hash = ? AND expires_at > ?`,
		string(body), generousExpiry(now, idle), hash, now.UnixMilli())
	if err == nil && changed == 0 {
		return store.ErrNotFound
	}
	return err
}

func (s sessions) List(ctx context.Context, user string, limit int) ([]store.StoredSession, error) {
	return allRows(ctx, s.db.reader, func(rows *sql.Rows) (found store.StoredSession, err error) {
		var body []byte
		if err := rows.Scan(&found.Hash, &body); err != nil {
			return found, err
		}
		return found, json.Unmarshal(body, &found.Session)
	}, `SELECT hash, body FROM sessions WHERE body ->> 'user' = ? AND expires_at > ? ORDER BY expires_at DESC LIMIT ?`, user, time.Now().UnixMilli(), limit)
}

func (s sessions) Touch(ctx context.Context, hash string, idle time.Duration) (session account.Session, err error) {
	var body []byte
	var expiresAt int64
	now := time.Now()
	err = s.db.reader.QueryRowContext(ctx, `SELECT body, expires_at FROM sessions WHERE hash = ? AND expires_at > ?`,
		hash, now.UnixMilli()).Scan(&body, &expiresAt)
	if err != nil {
		return session, failure(err)
	}
	if renewed := generousExpiry(now, idle); expiresAt < now.Add(idle).UnixMilli() || expiresAt > renewed {
		if _, err := s.db.exec(ctx, `UPDATE sessions SET expires_at = ? WHERE hash = ?`, renewed, hash); err != nil {
			return session, err
		}
	}
	if err := json.Unmarshal(body, &session); err != nil {
		return session, fmt.Errorf("reading a session: %w", err)
	}
	return session, nil
}

func (s sessions) Delete(ctx context.Context, hash string) error {
	_, err := s.db.exec(ctx, `DELETE FROM sessions WHERE hash = ?`, hash)
	return err
}
