package redis

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"waypost/shared/poll"
	"waypost/shared/store"
)

// A script cannot touch one list of changed polls from every slot of a cluster. So a poll is listed
// ahead of its votes, for a while, and the script counts none unless the listing still stands.
const (
	listedFor = 2 * time.Minute
	// clockSlack is how far the clocks of a cluster's nodes may differ.
	clockSlack  = time.Minute
	archivePage = 500
)

// archivedSource takes a saved epoch and version, a limit, and marks. It drops up to the limit of the log's entries that
// are saved, and the marks that are still zero, and replies 1 if it may have left such entries. Edges have no right
// to delete or count fields, so this is also where the number of counters is set right.
const archivedSource = `
local info, votes, log = KEYS[1], KEYS[2], KEYS[5]
if redis.call('HGET', info, 'epoch') ~= ARGV[1] then return 0 end
for i = 4, #ARGV do
  if redis.call('HGET', votes, ARGV[i]) == '0' then redis.call('HDEL', votes, ARGV[i]) end
end
redis.call('HSET', info, 'archived', ARGV[1] .. '.' .. ARGV[2], 'counters', redis.call('HLEN', votes) - 1)
local saved, limit = redis.call('ZCOUNT', log, '-inf', ARGV[2]), tonumber(ARGV[3])
if saved > 0 then redis.call('ZREMRANGEBYRANK', log, 0, math.min(saved, limit) - 1) end
return saved > limit and 1 or 0`

func (t *tallies) listKey() string { return t.prefix + "polls:voting" }

// list makes the next Archive look at a poll.
func (t *tallies) list(ctx context.Context, pollID string) error {
	now, err := t.rdb.Time(ctx).Result()
	if err != nil {
		return err
	}
	return t.rdb.ZAddGT(ctx, t.listKey(), goredis.Z{Member: pollID, Score: float64(now.UnixMilli())}).Err()
}

func (t *tallies) Archive(ctx context.Context, save func(poll.Tally) error) error {
	began, err := t.rdb.Time(ctx).Result()
	if err != nil {
		return failure(err)
	}
	listed, err := t.rdb.ZRange(ctx, t.listKey(), 0, -1).Result()
	if err != nil {
		return failure(err)
	}
	var unsaved error
	for page := range slices.Chunk(listed, archivePage) {
		changed, err := t.changed(ctx, page)
		if err != nil {
			return err
		}
		for _, pollID := range changed {
			if err := t.archiveOne(ctx, pollID, save); err != nil {
				// Keep it listed, and go on: one poll that cannot be saved must not hold up the rest.
				if unsaved = err; t.list(ctx, pollID) != nil {
					return unsaved
				}
			}
		}
	}
	lapsed := strconv.FormatInt(began.Add(-clockSlack).UnixMilli(), 10)
	return errors.Join(unsaved, failure(t.rdb.ZRemRangeByScore(ctx, t.listKey(), "-inf", lapsed).Err()))
}

func (t *tallies) changed(ctx context.Context, pollIDs []string) (changed []string, err error) {
	pipe, replies := t.rdb.Pipeline(), make([]*goredis.SliceCmd, len(pollIDs))
	for i, pollID := range pollIDs {
		replies[i] = pipe.HMGet(ctx, t.stem(pollID)+"info", "epoch", "version", "archived")
	}
	if _, err := pipe.Exec(ctx); err != nil {
		return nil, failure(err)
	}
	for i, reply := range replies {
		if info := reply.Val(); info[0] != nil && info[2] != fmt.Sprintf("%s.%s", info[0], info[1]) {
			changed = append(changed, pollIDs[i])
		}
	}
	return changed, nil
}

func (t *tallies) archiveOne(ctx context.Context, pollID string, save func(poll.Tally) error) error {
	tally, err := t.load(ctx, pollID, poll.Stamp{Version: -1}, store.ArchivedVoters)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	if err != nil {
		return err
	}
	if err := save(tally.Tally); err != nil {
		return err
	}
	for more := true; more || len(tally.zeros) > 0; {
		args := []any{tally.Epoch, tally.Version, scanStep}
		step := tally.zeros[:min(len(tally.zeros), scanStep)]
		for _, mark := range step {
			args = append(args, mark)
		}
		tally.zeros = tally.zeros[len(step):]
		if more, err = t.archived.Run(ctx, t.rdb, tallyKeys(t.stem(pollID)), args...).Bool(); err != nil {
			return failure(err)
		}
	}
	return nil
}
