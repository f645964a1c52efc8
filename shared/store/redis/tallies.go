package redis

import (
	"context"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"waypost/shared/poll"
	"waypost/shared/store"
)

const holdSource = `
local ballots, revision = unpack(redis.call('HMGET', KEYS[1], 'ballots', 'revision'))
if not ballots then return false end
if ballots ~= '0' then return 0 end
if tonumber(revision) <= tonumber(ARGV[1]) then
  redis.call('HSET', KEYS[1], 'held', redis.call('TIME')[1] * 1000 + 1000 + ARGV[2])
end
return 1`

// clockSource is a script so that, on Redis Cluster, it asks the node that decides the poll's votes.
const clockSource = `
local time = redis.call('TIME')
return { time[1] * 1000 + math.floor(time[2] / 1000), tonumber(redis.call('HGET', KEYS[1], 'revision')) or -1 }`

// tallies keeps each poll in keys that share one cluster slot:
//
//	poll:{id}:info        its gate, stamp and numbers of ballots and counters
//	poll:{id}:votes       the count of each mark
//	poll:{id}:voters      each voter's marks
//	poll:{id}:retries     the keys of the last hour's votes
//	poll:{id}:log         the batches of a large tally that are not yet archived
//	poll:{id}:loading     how far it is resumed
//
// The reply to a sender's last call is in poll:sent:NAME, or on Redis Cluster in poll:{id}:sent:NAME.
type tallies struct {
	*Client
	senders chan sender

	cast, resume, hold, archived, set, clock *goredis.Script
}

func newTallies(c *Client) *tallies {
	return &tallies{
		Client: c, senders: make(chan sender, idleSenders),
		cast: goredis.NewScript(castSource), resume: goredis.NewScript(resumeSource),
		hold: goredis.NewScript(holdSource), archived: goredis.NewScript(archivedSource),
		set: goredis.NewScript(setSource), clock: goredis.NewScript(clockSource),
	}
}

func (t *tallies) stem(pollID string) string { return t.prefix + "poll:{" + pollID + "}:" }

var tallyKeyNames = [...]string{"info", "votes", "voters", "retries", "log"}

func tallyKeys(stem string) (keys []string) {
	for _, name := range tallyKeyNames {
		keys = append(keys, stem+name)
	}
	return keys
}

func (t *tallies) Hold(ctx context.Context, gate poll.Gate) (bool, error) {
	empty, err := t.hold.Run(ctx, t.rdb, tallyKeys(t.stem(gate.Poll)), gate.Revision, store.MarkerLife.Milliseconds()).Bool()
	return empty, failure(err)
}

func (t *tallies) Clock(ctx context.Context, pollID string) (store.Clock, error) {
	reply, err := t.clock.Run(ctx, t.rdb, []string{t.stem(pollID) + "info"}).Int64Slice()
	if err != nil {
		return store.Clock{}, failure(err)
	}
	return store.Clock{Now: time.UnixMilli(reply[0]).UTC(), Revision: reply[1]}, nil
}

func (t *tallies) Delete(ctx context.Context, pollID string) error {
	stem := t.stem(pollID)
	return failure(t.rdb.Unlink(ctx, append(tallyKeys(stem), stem+"loading")...).Err())
}
