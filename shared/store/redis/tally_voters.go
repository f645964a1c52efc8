package redis

import (
	"context"
	"strconv"
	"strings"

	goredis "github.com/redis/go-redis/v9"

	"waypost/shared/poll"
	"waypost/shared/store"
)

// logStep is how many votes one command reads from the log. No entry holds more.
const logStep = 2 * store.MaxVotes

func (t *tallies) EachVoter(ctx context.Context, pollID string, visit func(poll.VoterList) error) error {
	var list []byte
	err := t.scanHash(ctx, t.stem(pollID)+"voters", func(pairs []string) error {
		list = list[:0]
		for i := 0; i < len(pairs); i += 2 {
			if pairs[i] != "" {
				list = poll.AppendVoter(list, pairs[i], poll.Marks(pairs[i+1]))
			}
		}
		return visit(poll.VoterList(list))
	})
	if !goredis.HasErrorPrefix(err, "NOPERM") {
		return err
	}
	// An edge whose rights lack HSCAN reads them all at once.
	voters, err := t.rdb.HGetAll(ctx, t.stem(pollID)+"voters").Result()
	if err != nil {
		return failure(err)
	}
	delete(voters, "")
	for voter, marks := range voters {
		list = poll.AppendVoter(list, voter, poll.Marks(marks))
	}
	return visit(poll.VoterList(list))
}

// EachChange follows the log, in which each entry names the version before it and has the version after it as its score.
// So every gap shows, whether entries were trimmed, expired, or never written by an edge of the first release.
func (t *tallies) EachChange(ctx context.Context, pollID string, since, until poll.Stamp, visit func(poll.VoterList) error) error {
	if since.Epoch != until.Epoch {
		return store.ErrStale
	}
	for at := since.Version; at < until.Version; {
		entries, err := t.rdb.ZRangeArgsWithScores(ctx, goredis.ZRangeArgs{
			Key: t.stem(pollID) + "log", ByScore: true, Start: at + 1, Stop: min(at+logStep, until.Version),
		}).Result()
		if err != nil {
			return failure(err)
		}
		if len(entries) == 0 {
			return store.ErrStale
		}
		for _, entry := range entries {
			text, _ := entry.Member.(string)
			before, list, _ := strings.Cut(text, "\n")
			if before != strconv.FormatInt(at, 10) {
				return store.ErrStale
			}
			if err := visit(poll.VoterList(list)); err != nil {
				return err
			}
			at = int64(entry.Score)
		}
	}
	now, err := t.Summary(ctx, pollID)
	if err == nil && now.Epoch != until.Epoch {
		return store.ErrStale
	}
	return err
}
