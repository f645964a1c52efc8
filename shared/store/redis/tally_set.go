package redis

import (
	"context"
	"fmt"

	"waypost/shared/poll"
	"waypost/shared/store"
)

// setSource takes marks and their values. A large tally logs the step without ballots, so that its log has no gap.
var setSource = fmt.Sprintf("local loggedAbove, keyLife = %d, %d\n", store.ArchivedVoters, store.KeyLife.Milliseconds()) + textMarks + `
local info, votes, log = KEYS[1], KEYS[2], KEYS[5]
local version, ballots = unpack(redis.call('HMGET', info, 'version', 'ballots'))
if not version then return false end
for i = 1, #ARGV, 2 do
  local mark, value = ARGV[i], ARGV[i + 1]
  if value ~= '0' then
    redis.call('HSET', votes, mark, value)
  elseif (redis.call('HGET', votes, mark) or '0') ~= '0' then
    redis.call('HDEL', votes, mark)
    if string.sub(mark, 1, 1) == "'" then
      redis.call('HINCRBY', votes, textsMark, -1)
      redis.call('HINCRBY', votes, textBytesMark, -#mark)
    end
  end
end
if tonumber(ballots) > loggedAbove then
  redis.call('ZADD', log, version + 1, version .. '\n')
  redis.call('PEXPIRE', log, keyLife)
end
redis.call('HSET', info, 'version', version + 1, 'counters', redis.call('HLEN', votes) - 1)
return 1`

func (t *tallies) SetCounters(ctx context.Context, pollID string, counters map[poll.Mark]int64) error {
	args := make([]any, 0, 2*len(counters))
	for mark, value := range counters {
		args = append(args, string(mark), value)
	}
	// Listed first, so that the change is archived also if this process dies right after it.
	if err := t.list(ctx, pollID); err != nil {
		return failure(err)
	}
	return failure(t.set.Run(ctx, t.rdb, tallyKeys(t.stem(pollID)), args...).Err())
}
