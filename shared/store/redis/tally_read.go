package redis

import (
	"context"
	"errors"
	"maps"
	"strconv"

	goredis "github.com/redis/go-redis/v9"

	"waypost/shared/fault"
	"waypost/shared/poll"
	"waypost/shared/store"
)

const (
	readAttempts = 5
	// scanStep is about how many fields of a hash one command reads.
	scanStep = 2000
)

// tallyInfo is the part of a poll's info hash that describes its tally.
type tallyInfo struct {
	Epoch    int64 `redis:"epoch"`
	Version  int64 `redis:"version"`
	Ballots  int64 `redis:"ballots"`
	Counters int64 `redis:"counters"`
}

func (i tallyInfo) tally(pollID string) poll.Tally {
	return poll.Tally{Poll: pollID, Stamp: poll.Stamp{Epoch: i.Epoch, Version: i.Version}, Ballots: i.Ballots}
}

func (t *tallies) askInfo(ctx context.Context, from goredis.Cmdable, pollID string) *goredis.SliceCmd {
	return from.HMGet(ctx, t.stem(pollID)+"info", "epoch", "version", "ballots", "counters")
}

func infoIn(reply *goredis.SliceCmd) (info tallyInfo, err error) {
	if reply.Err() != nil {
		return info, failure(reply.Err())
	}
	if reply.Val()[0] == nil {
		return info, store.ErrNotFound
	}
	err = reply.Scan(&info)
	return info, err
}

func (t *tallies) Summary(ctx context.Context, pollID string) (poll.Tally, error) {
	info, err := infoIn(t.askInfo(ctx, t.rdb, pollID))
	return info.tally(pollID), err
}

func (t *tallies) Read(ctx context.Context, pollID string, known poll.Stamp) (poll.Tally, error) {
	got, err := t.load(ctx, pollID, known, -1)
	return got.Tally, err
}

func (t *tallies) Export(ctx context.Context, pollID string) (poll.Tally, error) {
	got, err := t.load(ctx, pollID, poll.Stamp{Version: -1}, allBallots)
	return got.Tally, err
}

const allBallots = 1 << 62

// loaded is a tally, and the counters that changed ballots have brought back to zero.
type loaded struct {
	poll.Tally
	zeros []string
}

func (l *loaded) addCount(mark, text string) error {
	if mark == "" {
		return nil
	}
	count, err := strconv.ParseInt(text, 10, 64)
	if count == 0 {
		l.zeros = append(l.zeros, mark)
	} else {
		l.Counts[poll.Mark(mark)] = count
	}
	return err
}

// load includes the voters if there are no more ballots than mostBallots.
func (t *tallies) load(ctx context.Context, pollID string, known poll.Stamp, mostBallots int64) (loaded, error) {
	info, err := infoIn(t.askInfo(ctx, t.rdb, pollID))
	got, withVoters := loaded{Tally: info.tally(pollID)}, info.Ballots <= mostBallots
	if err != nil || (got.Stamp == known && !withVoters) {
		return got, err
	}
	if info.Counters >= poll.MaxCounters {
		// An edge whose rights lack HSCAN reads a full tally like any other.
		if got, err := t.loadInSteps(ctx, pollID, info, withVoters); !errors.Is(err, store.ErrStale) && !goredis.HasErrorPrefix(err, "NOPERM") {
			return got, err
		}
	}
	for range readAttempts {
		if got, err = t.loadAtOnce(ctx, pollID, withVoters); !errors.Is(err, store.ErrStale) {
			return got, err
		}
	}
	return got, fault.Away(errors.New("a tally in Redis changed during every read"))
}

// loadAtOnce uses no script, which would hold Redis several times as long to copy the hashes. Commands that
// arrive together run together, and if a vote did come between them the stamps differ: that is ErrStale.
func (t *tallies) loadAtOnce(ctx context.Context, pollID string, withVoters bool) (loaded, error) {
	pipe, voters := t.rdb.Pipeline(), new(goredis.MapStringStringCmd)
	first, counts := t.askInfo(ctx, pipe, pollID), pipe.HGetAll(ctx, t.stem(pollID)+"votes")
	if withVoters {
		voters = pipe.HGetAll(ctx, t.stem(pollID)+"voters")
	}
	last := t.askInfo(ctx, pipe, pollID)
	if _, err := pipe.Exec(ctx); err != nil {
		return loaded{}, failure(err)
	}
	before, err := infoIn(first)
	if err != nil {
		return loaded{}, err
	}
	if after, err := infoIn(last); err != nil || after != before {
		return loaded{}, store.ErrStale
	}
	got := loaded{Tally: before.tally(pollID)}
	got.Counts, got.Voters = make(map[poll.Mark]int64, len(counts.Val())), make(map[string]poll.Marks, len(voters.Val()))
	for mark, count := range counts.Val() {
		if err := got.addCount(mark, count); err != nil {
			return loaded{}, err
		}
	}
	for voter, marks := range voters.Val() {
		if voter != "" {
			got.Voters[voter] = poll.Marks(marks)
		}
	}
	return got, nil
}

// loadInSteps reads a full tally in steps, which works because it takes no votes. It returns ErrStale if it did.
func (t *tallies) loadInSteps(ctx context.Context, pollID string, before tallyInfo, withVoters bool) (loaded, error) {
	got := loaded{Tally: before.tally(pollID)}
	got.Counts = make(map[poll.Mark]int64, before.Counters)
	if err := t.scanHash(ctx, t.stem(pollID)+"votes", func(pairs []string) (err error) {
		for i := 0; i < len(pairs) && err == nil; i += 2 {
			err = got.addCount(pairs[i], pairs[i+1])
		}
		return err
	}); err != nil {
		return loaded{}, err
	}
	if withVoters {
		got.Voters = map[string]poll.Marks{}
		if err := t.EachVoter(ctx, pollID, func(list poll.VoterList) error {
			maps.Insert(got.Voters, list.All())
			return nil
		}); err != nil {
			return loaded{}, err
		}
	}
	after, err := t.Summary(ctx, pollID)
	if err == nil && after.Stamp != got.Stamp {
		err = store.ErrStale
	}
	return got, err
}

// scanHash passes a hash's fields and values to visit, some at a time.
func (t *tallies) scanHash(ctx context.Context, key string, visit func(pairs []string) error) error {
	for cursor := uint64(0); ; {
		pairs, next, err := t.rdb.HScan(ctx, key, cursor, "", scanStep).Result()
		if err != nil {
			return failure(err)
		}
		if err := visit(pairs); err != nil || next == 0 {
			return err
		}
		cursor = next
	}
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
