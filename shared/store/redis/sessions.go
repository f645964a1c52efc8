package redis

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"waypost/shared/account"
)

// sessions implements store.Sessions.
type sessions struct{ *Client }

func (s sessions) key(hash string) string { return s.prefix + "session:" + hash }

func (s sessions) Put(ctx context.Context, hash string, session account.Session, idle time.Duration) error {
	body, err := json.Marshal(session)
	if err != nil {
		return fmt.Errorf("encoding a session for Redis: %w", err)
	}
	return failure(s.rdb.Set(ctx, s.key(hash), body, idle).Err())
}

func (s sessions) Touch(ctx context.Context, hash string, idle time.Duration) (session account.Session, err error) {
	body, err := s.rdb.GetEx(ctx, s.key(hash), idle).Bytes()
	if err != nil {
		return session, failure(err)
	}
	if err := json.Unmarshal(body, &session); err != nil {
		return session, fmt.Errorf("reading a session from Redis: %w", err)
	}
	return session, nil
}

func (s sessions) Delete(ctx context.Context, hash string) error {
	return failure(s.rdb.Del(ctx, s.key(hash)).Err())
}
