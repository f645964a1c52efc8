package redis

import (
	"context"
	"time"

	"waypost/shared/store"
)

// answers implements store.Answers.
type answers struct{ *Client }

func (a answers) key(key string) string { return a.prefix + "answer:" + key }

func (a answers) Add(ctx context.Context, key string, value []byte, life time.Duration) error {
	added, err := a.rdb.SetNX(ctx, a.key(key), value, life).Result()
	if err == nil && !added {
		return store.ErrExists
	}
	return failure(err)
}

func (a answers) Put(ctx context.Context, key string, value []byte, life time.Duration) error {
	return failure(a.rdb.Set(ctx, a.key(key), value, life).Err())
}

func (a answers) Get(ctx context.Context, key string) ([]byte, error) {
	value, err := a.rdb.Get(ctx, a.key(key)).Bytes()
	return value, failure(err)
}

func (a answers) Delete(ctx context.Context, key string) error {
	return failure(a.rdb.Del(ctx, a.key(key)).Err())
}
