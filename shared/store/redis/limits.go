package redis

import (
	"context"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"waypost/shared/store"
)

// takeScript is GCRA on the server's clock, in microseconds. The key holds when the whole allowance
// will be back. (redis_rate does the same, but puts a prefix of its own before key_prefix.)
const takeScript = `
local step, per = tonumber(ARGV[1]), tonumber(ARGV[2])
local time = redis.call('TIME')
local now = time[1] * 1000000 + time[2]
local rested = math.max(tonumber(redis.call('GET', KEYS[1])) or 0, now) + step
if rested - now > per then return rested - now - per end
redis.call('SET', KEYS[1], string.format('%d', rested), 'PX', math.floor((rested - now) / 1000) + 1)
return 0`

// refundScript undoes one step of takeScript, with the same commands, so that it needs no further rights.
const refundScript = `
local time = redis.call('TIME')
local now = time[1] * 1000000 + time[2]
local rested = tonumber(redis.call('GET', KEYS[1]))
if not rested then return 0 end
rested = math.max(rested - tonumber(ARGV[1]), now)
redis.call('SET', KEYS[1], string.format('%d', rested), 'PX', math.floor((rested - now) / 1000) + 1)
return 0`

// limits implements store.Limits.
type limits struct {
	*Client
	take, refund *goredis.Script
}

func newLimits(c *Client) limits {
	return limits{c, goredis.NewScript(takeScript), goredis.NewScript(refundScript)}
}

func (l limits) Take(ctx context.Context, key string, rate store.Rate) (time.Duration, error) {
	per := rate.Per.Microseconds()
	wait, err := l.take.Run(ctx, l.rdb, []string{l.prefix + "rate:" + key}, per/int64(rate.Count), per).Int64()
	return time.Duration(wait) * time.Microsecond, failure(err)
}

func (l limits) Refund(ctx context.Context, key string, rate store.Rate) error {
	return failure(l.refund.Run(ctx, l.rdb, []string{l.prefix + "rate:" + key}, rate.Per.Microseconds()/int64(rate.Count)).Err())
}
