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

const archivedSource = `
if redis.call('EXISTS', KEYS[1]) == 1 then redis.call('HSET', KEYS[1], 'archived', ARGV[1]) end
return 1`

func (t *tallies) listKey() string { return t.prefix + "polls:voting" }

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
				unsaved = err
				if err := t.rdb.ZAddGT(ctx, t.listKey(), goredis.Z{Member: pollID, Score: float64(began.UnixMilli())}).Err(); err != nil {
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
	tally, err := t.load(ctx, pollID, poll.Stamp{}, store.ArchivedVoters)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	if err != nil {
		return err
	}
	if err := save(tally); err != nil {
		return err
	}
	stamp := fmt.Sprintf("%d.%d", tally.Epoch, tally.Version)
	return failure(t.archived.Run(ctx, t.rdb, tallyKeys(t.stem(pollID)), stamp).Err())
}
