package redis

import (
	"context"
	"errors"
	"math/rand/v2"
	"strings"

	goredis "github.com/redis/go-redis/v9"

	"waypost/shared/store"
)

// An entry is the marker, or valueMark and then the value.
const (
	marker    = "!"
	valueMark = "="
)

// cache implements store.Cache.
type cache struct{ *Client }

func (c cache) key(name string) string { return c.prefix + "link:" + name }

// Get does not renew what it finds: that would be a write, and wait for the disk.
func (c cache) Get(ctx context.Context, names []string) ([]store.Cached, error) {
	states := make([]store.Cached, len(names))
	if len(names) == 0 {
		return states, nil
	}
	if c.layout == clustered {
		return c.getAcrossSlots(ctx, names, states)
	}
	args := make([]any, 1, 1+len(names))
	args[0] = "mget"
	for _, name := range names {
		args = append(args, c.key(name))
	}
	cmd := goredis.NewStringSliceCmd(ctx, args...) // reads a missing key as ""
	if err := c.rdb.Process(ctx, cmd); err != nil {
		return nil, failure(err)
	}
	for i, entry := range cmd.Val() {
		states[i] = stateOf(entry)
	}
	return states, nil
}

func (c cache) getAcrossSlots(ctx context.Context, names []string, states []store.Cached) ([]store.Cached, error) {
	pipe := c.rdb.Pipeline()
	gets := make([]*goredis.StringCmd, len(names))
	for i, name := range names {
		gets[i] = pipe.Get(ctx, c.key(name))
	}
	if _, err := pipe.Exec(ctx); err != nil && !errors.Is(err, goredis.Nil) {
		return nil, failure(err)
	}
	for i, get := range gets {
		if err := get.Err(); err != nil && !errors.Is(err, goredis.Nil) {
			return nil, failure(err)
		}
		states[i] = stateOf(get.Val())
	}
	return states, nil
}

func stateOf(entry string) store.Cached {
	value, ok := strings.CutPrefix(entry, valueMark)
	if !ok {
		return store.Cached{Changing: entry != ""}
	}
	return store.Cached{Value: value}
}

func (c cache) Fill(ctx context.Context, names, values []string) error {
	pipe := c.rdb.Pipeline()
	for i, name := range names {
		// Entries filled together should not all expire together.
		life := store.CacheLife - rand.N(store.CacheLife/4)
		pipe.SetNX(ctx, c.key(name), valueMark+values[i], life)
	}
	_, err := pipe.Exec(ctx)
	return failure(err)
}

func (c cache) MarkChanging(ctx context.Context, names ...string) error {
	pipe := c.rdb.Pipeline()
	for _, name := range names {
		pipe.Set(ctx, c.key(name), marker, store.MarkerLife)
	}
	if _, err := pipe.Exec(ctx); err != nil {
		return failure(err)
	}
	return c.Publish(ctx, names...)
}
