package redis

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"waypost/shared/account"
	"waypost/shared/store"
)

// indexSlack is how much longer than its idle time a session stays in its user's index, which Touch does not renew.
const indexSlack = time.Hour

// sessions implements store.Sessions. Each user has an index of hashes, sorted by when they may be dropped from it.
type sessions struct{ *Client }

func (s sessions) key(hash string) string   { return s.prefix + "session:" + hash }
func (s sessions) index(user string) string { return s.prefix + "sessions:" + user }

func (s sessions) Put(ctx context.Context, hash string, session account.Session, idle time.Duration) error {
	return s.write(ctx, hash, session, goredis.SetArgs{TTL: idle})
}

func (s sessions) Replace(ctx context.Context, hash string, session account.Session, idle time.Duration) error {
	return s.write(ctx, hash, session, goredis.SetArgs{TTL: idle, Mode: "XX"})
}

func (s sessions) write(ctx context.Context, hash string, session account.Session, how goredis.SetArgs) error {
	body, err := json.Marshal(session)
	if err != nil {
		return fmt.Errorf("encoding a session for Redis: %w", err)
	}
	index, now, life := s.index(session.User), time.Now(), how.TTL+indexSlack
	_, err = s.rdb.Pipelined(ctx, func(p goredis.Pipeliner) error {
		p.ZRemRangeByScore(ctx, index, "-inf", strconv.FormatInt(now.UnixMilli(), 10))
		p.ZAdd(ctx, index, goredis.Z{Score: float64(now.Add(life).UnixMilli()), Member: hash})
		p.PExpire(ctx, index, life)
		p.SetArgs(ctx, s.key(hash), body, how)
		return nil
	})
	return failure(err)
}

func (s sessions) Touch(ctx context.Context, hash string, idle time.Duration) (account.Session, error) {
	return decodeSession(s.rdb.GetEx(ctx, s.key(hash), idle))
}

func decodeSession(reply *goredis.StringCmd) (session account.Session, err error) {
	body, err := reply.Bytes()
	if err != nil {
		return session, failure(err)
	}
	if err := json.Unmarshal(body, &session); err != nil {
		return session, fmt.Errorf("reading a session from Redis: %w", err)
	}
	return session, nil
}

// List reads the index in steps, since it also names sessions that have ended.
func (s sessions) List(ctx context.Context, user string, limit int) ([]store.StoredSession, error) {
	hashes, err := s.rdb.ZRevRange(ctx, s.index(user), 0, -1).Result()
	if err != nil {
		return nil, failure(err)
	}
	var found []store.StoredSession
	for len(hashes) > 0 && len(found) < limit {
		step := min(limit, len(hashes))
		live, err := s.read(ctx, hashes[:step])
		if err != nil {
			return nil, err
		}
		found, hashes = append(found, live...), hashes[step:]
	}
	return found[:min(limit, len(found))], nil
}

// read returns those of the sessions that have not ended.
func (s sessions) read(ctx context.Context, hashes []string) (found []store.StoredSession, err error) {
	pipe, replies := s.rdb.Pipeline(), make([]*goredis.StringCmd, len(hashes))
	for i, hash := range hashes {
		replies[i] = pipe.Get(ctx, s.key(hash))
	}
	if _, err := pipe.Exec(ctx); err != nil && !errors.Is(err, goredis.Nil) {
		return nil, failure(err)
	}
	for i, reply := range replies {
		if session, err := decodeSession(reply); err == nil {
			found = append(found, store.StoredSession{Hash: hashes[i], Session: session})
		} else if !errors.Is(err, store.ErrNotFound) {
			return nil, err
		}
	}
	return found, nil
}

func (s sessions) Delete(ctx context.Context, hash string) error {
	return failure(s.rdb.Del(ctx, s.key(hash)).Err())
}
