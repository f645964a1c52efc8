package redis

import (
	"context"
	"errors"

	goredis "github.com/redis/go-redis/v9"

	"waypost/shared/link"
	"waypost/shared/store"
)

// Both scripts take the hash of counts and the set of links whose count has changed, then a link's id.
const (
	spendScript = `
local spent = redis.call('HGET', KEYS[1], ARGV[1])
if not spent then return false end
if redis.call('EXISTS', KEYS[3]) == 1 then return 1 end
if tonumber(spent) >= tonumber(ARGV[2]) then return 0 end
redis.call('SET', KEYS[3], '', 'EX', 60)
redis.call('HINCRBY', KEYS[1], ARGV[1], 1)
redis.call('SADD', KEYS[2], ARGV[1])
return 1`

	// A count that differs from the saved one is marked again: a slow archiver may have saved over a quick one.
	savedScript = `
local spent = redis.call('HGET', KEYS[1], ARGV[1])
if spent and spent ~= ARGV[2] then return redis.call('SADD', KEYS[2], ARGV[1]) end
return redis.call('SREM', KEYS[2], ARGV[1])`
)

// visits implements store.Visits. Its keys share a cluster slot, so that a count is changed and marked in one step.
type visits struct {
	*Client
	counts, changed string
	spend, saved    *goredis.Script
}

func newVisits(c *Client) visits {
	return visits{
		Client: c, counts: c.prefix + "{visits}:spent", changed: c.prefix + "{visits}:changed",
		spend: goredis.NewScript(spendScript), saved: goredis.NewScript(savedScript),
	}
}

func (v visits) Spend(ctx context.Context, linkID, attempt string, limit int64) (bool, error) {
	keys := []string{v.counts, v.changed, v.prefix + "{visits}:attempt:" + linkID + ":" + attempt}
	granted, err := v.spend.Run(ctx, v.rdb, keys, linkID, limit).Bool()
	return granted, failure(err)
}

func (v visits) Resume(ctx context.Context, from link.Visits) error {
	return failure(v.rdb.HSetNX(ctx, v.counts, from.Link, from.Spent).Err())
}

func (v visits) Spent(ctx context.Context, linkID string) (int64, error) {
	spent, err := v.rdb.HGet(ctx, v.counts, linkID).Int64()
	return spent, failure(err)
}

func (v visits) Archive(ctx context.Context, save func(link.Visits) error) error {
	changed := v.rdb.SScan(ctx, v.changed, 0, "", 500).Iterator()
	for id := range changed.Vals(ctx) {
		spent, err := v.Spent(ctx, id)
		if err == nil {
			if err := save(link.Visits{Link: id, Spent: spent}); err != nil {
				return err
			}
		} else if !errors.Is(err, store.ErrNotFound) {
			return err
		}
		if err := v.saved.Run(ctx, v.rdb, []string{v.counts, v.changed}, id, spent).Err(); err != nil {
			return failure(err)
		}
	}
	return failure(changed.Err())
}

// Delete leaves the link's mark, if it has one, for Archive to drop.
func (v visits) Delete(ctx context.Context, linkID string) error {
	return failure(v.rdb.HDel(ctx, v.counts, linkID).Err())
}
