package redis

import (
	"context"
	"fmt"

	goredis "github.com/redis/go-redis/v9"

	"waypost/shared/store"
)

const addMissesScript = `
local kept = tonumber(ARGV[1])
if redis.call('ZCARD', KEYS[1]) > 2 * kept then redis.call('ZREMRANGEBYRANK', KEYS[1], 0, -kept - 1) end
for i = 3, #ARGV, 2 do redis.call('ZINCRBY', KEYS[1], ARGV[i], ARGV[i + 1]) end
return redis.call('PEXPIRE', KEYS[1], ARGV[2])`

// misses implements store.Misses, with a sorted set for each list.
type misses struct {
	*Client
	add *goredis.Script
}

func newMisses(c *Client) misses { return misses{c, goredis.NewScript(addMissesScript)} }

func (m misses) key(list string) string { return m.prefix + "missed:" + list }

func (m misses) Add(ctx context.Context, list string, batch []store.Miss) error {
	args := []any{store.MissesKept, store.MissLife.Milliseconds()}
	for _, miss := range batch {
		args = append(args, miss.Visits, miss.Key)
	}
	err := m.add.Run(ctx, m.rdb, []string{m.key(list)}, args...).Err()
	if goredis.HasErrorPrefix(err, "NOPERM") {
		err = fmt.Errorf("this takes the rights ~missed:* +zcard +zincrby +zremrangebyrank: %w", err)
	}
	return failure(err)
}

func (m misses) Top(ctx context.Context, list string, limit int) ([]store.Miss, error) {
	members, err := m.rdb.ZRevRangeWithScores(ctx, m.key(list), 0, int64(limit)-1).Result()
	var top []store.Miss
	for _, member := range members {
		top = append(top, store.Miss{Key: fmt.Sprint(member.Member), Visits: int64(member.Score)})
	}
	return top, failure(err)
}

func (m misses) Clear(ctx context.Context, list string) error {
	return failure(m.rdb.Del(ctx, m.key(list)).Err())
}
