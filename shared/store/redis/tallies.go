package redis

import (
	"context"
	"errors"
	"math"
	"strconv"

	goredis "github.com/redis/go-redis/v9"

	"waypost/shared/poll"
	"waypost/shared/store"
)

// The votes and voters hashes hold an empty field from the start, so that they exist and share the expiry of info.
const resumeSource = `
if redis.call('EXISTS', KEYS[1]) == 1 then return 0 end
redis.call('UNLINK', KEYS[2], KEYS[3])
redis.call('HSET', KEYS[1], 'revision', ARGV[1], 'shape', ARGV[2], 'deadline', ARGV[3], 'change', ARGV[5], 'held', 0,
  'listed', 0, 'epoch', ARGV[6], 'version', ARGV[7], 'ballots', ARGV[8], 'archived', ARGV[6] .. '.' .. ARGV[7])
local function fill(key, from, to)
  redis.call('HSET', key, '', '')
  for i = from, to, 2000 do redis.call('HSET', key, unpack(ARGV, i, math.min(i + 1999, to))) end
end
local firstVoter = 10 + 2 * ARGV[9]
fill(KEYS[2], 10, firstVoter - 1)
fill(KEYS[3], firstVoter, #ARGV)
if ARGV[4] ~= '0' then
  for i = 1, 3 do redis.call('PEXPIREAT', KEYS[i], ARGV[4]) end
end
return 1`

// The reply is epoch, version and ballots, then the number of strings that are counts, the counts, and the voters.
const readSource = `
local reply = redis.call('HMGET', KEYS[1], 'epoch', 'version', 'ballots')
if not reply[1] then return false end
local counts, voters = {}, {}
if reply[1] ~= ARGV[1] or reply[2] ~= ARGV[2] then counts = redis.call('HGETALL', KEYS[2]) end
if tonumber(reply[3]) <= tonumber(ARGV[3]) then voters = redis.call('HGETALL', KEYS[3]) end
reply[4] = tostring(#counts)
for _, list in ipairs({ counts, voters }) do
  for _, text in ipairs(list) do reply[#reply + 1] = text end
end
return reply`

const holdSource = `
local ballots, revision = unpack(redis.call('HMGET', KEYS[1], 'ballots', 'revision'))
if not ballots then return false end
if ballots ~= '0' then return 0 end
if tonumber(revision) <= tonumber(ARGV[1]) then
  redis.call('HSET', KEYS[1], 'held', redis.call('TIME')[1] * 1000 + 1000 + ARGV[2])
end
return 1`

// tallies keeps each poll in keys that share one cluster slot:
//
//	poll:{id}:info        its gate, stamp and number of ballots
//	poll:{id}:votes       the count of each mark
//	poll:{id}:voters      each voter's marks
//	poll:{id}:retries     the keys of the last hour's votes
//	poll:{id}:sent:NAME   the reply to a sender's last batch
type tallies struct {
	*Client
	senders chan sender

	cast, resume, read, hold, archived *goredis.Script
}

func newTallies(c *Client) *tallies {
	return &tallies{
		Client: c, senders: make(chan sender, idleSenders),
		cast: goredis.NewScript(castSource), resume: goredis.NewScript(resumeSource), read: goredis.NewScript(readSource),
		hold: goredis.NewScript(holdSource), archived: goredis.NewScript(archivedSource),
	}
}

func (t *tallies) stem(pollID string) string { return t.prefix + "poll:{" + pollID + "}:" }

func tallyKeys(stem string) []string {
	return append(make([]string, 0, 5), stem+"info", stem+"votes", stem+"voters", stem+"retries")
}

func (t *tallies) Hold(ctx context.Context, gate poll.Gate) (bool, error) {
	empty, err := t.hold.Run(ctx, t.rdb, tallyKeys(t.stem(gate.Poll)), gate.Revision, store.MarkerLife.Milliseconds()).Bool()
	return empty, failure(err)
}

func (t *tallies) Read(ctx context.Context, pollID string, known poll.Stamp) (poll.Tally, error) {
	return t.load(ctx, pollID, known, -1)
}

func (t *tallies) Export(ctx context.Context, pollID string) (poll.Tally, error) {
	return t.load(ctx, pollID, poll.Stamp{Version: -1}, math.MaxInt64)
}

// load includes the voters if there are no more ballots than mostBallots.
func (t *tallies) load(ctx context.Context, pollID string, known poll.Stamp, mostBallots int64) (poll.Tally, error) {
	reply, err := t.read.Run(ctx, t.rdb, tallyKeys(t.stem(pollID)), known.Epoch, known.Version, mostBallots).StringSlice()
	if err != nil {
		return poll.Tally{}, failure(err)
	}
	number := func(text string) int64 {
		n, parseErr := strconv.ParseInt(text, 10, 64)
		err = errors.Join(err, parseErr)
		return n
	}
	tally := poll.Tally{
		Poll: pollID, Stamp: poll.Stamp{Epoch: number(reply[0]), Version: number(reply[1])}, Ballots: number(reply[2]),
		Counts: map[poll.Mark]int64{}, Voters: map[string]poll.Marks{},
	}
	for i, firstVoter := 4, 4+int(number(reply[3])); i < len(reply); i += 2 {
		switch field, value := reply[i], reply[i+1]; {
		case field == "":
		case i >= firstVoter:
			tally.Voters[field] = poll.Marks(value)
		case value != "0":
			tally.Counts[poll.Mark(field)] = number(value)
		}
	}
	return tally, err
}

func (t *tallies) Ballot(ctx context.Context, pollID, voter string) (poll.Marks, error) {
	found, err := t.rdb.HMGet(ctx, t.stem(pollID)+"voters", "", voter).Result()
	if err != nil {
		return "", failure(err)
	}
	if found[0] == nil {
		return "", store.ErrNotFound
	}
	marks, _ := found[1].(string)
	return poll.Marks(marks), nil
}

func (t *tallies) Resume(ctx context.Context, g poll.Gate, from poll.Tally) error {
	args := []any{g.Revision, g.Shape, g.Deadline, g.DropAt, g.AllowChange, from.Epoch, from.Version, from.Ballots, len(from.Counts)}
	for mark, count := range from.Counts {
		args = append(args, string(mark), count)
	}
	for voter, marks := range from.Voters {
		args = append(args, voter, string(marks))
	}
	return failure(t.resume.Run(ctx, t.rdb, tallyKeys(t.stem(g.Poll)), args...).Err())
}

func (t *tallies) Delete(ctx context.Context, pollID string) error {
	return failure(t.rdb.Unlink(ctx, tallyKeys(t.stem(pollID))...).Err())
}
