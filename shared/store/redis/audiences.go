package redis

import (
	"context"

	goredis "github.com/redis/go-redis/v9"

	"waypost/shared/store"
)

// A room's hash has a field for each edge: its followers, and the second at which that report ends by Redis's clock.
const (
	reportAudienceScript = `
redis.call('HSET', KEYS[1], ARGV[1], ARGV[2] .. ' ' .. (redis.call('TIME')[1] + math.floor(ARGV[3] / 1000)))
return redis.call('PEXPIRE', KEYS[1], ARGV[3])`
	countAudienceScript = `
local now, reports, sum = tonumber(redis.call('TIME')[1]), redis.call('HGETALL', KEYS[1]), 0
for i = 2, #reports, 2 do
	local followers, ends = string.match(reports[i], '(%d+) (%d+)')
	if tonumber(ends) > now then sum = sum + followers end
end
return sum`
)

// audiences implements store.Audiences.
type audiences struct {
	*Client
	report, count *goredis.Script
}

func newAudiences(c *Client) audiences {
	return audiences{c, goredis.NewScript(reportAudienceScript), goredis.NewScript(countAudienceScript)}
}

// key is among those of the polls, to which every edge has the rights.
func (a audiences) key(roomID string) []string { return []string{a.prefix + "poll:audience:" + roomID} }

func (a audiences) Report(ctx context.Context, roomID, edge string, followers int) error {
	return failure(a.report.Run(ctx, a.rdb, a.key(roomID), edge, followers, store.AudienceLife.Milliseconds()).Err())
}

func (a audiences) Count(ctx context.Context, roomID string) (int, error) {
	sum, err := a.count.Run(ctx, a.rdb, a.key(roomID)).Int()
	return sum, failure(err)
}
