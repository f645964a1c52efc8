package redis

import (
	"errors"
	"fmt"
	"testing"

	"waypost/deploy/local/enginetest"
	"waypost/shared/poll"
	"waypost/shared/store"
)

func TestALargeTallyOfVersion1IsMeasuredAndArchivedAgain(t *testing.T) {
	ctx, c := t.Context(), openClient(t, enginetest.RedisURL(t))
	live := newTallies(c)
	for id, ballots := range map[string]int{"small": store.ArchivedVoters, "large": store.ArchivedVoters + 1} {
		enginetest.Check(t, errors.Join(
			c.rdb.HSet(ctx, live.stem(id)+"info", "epoch", 1, "version", ballots, "ballots", ballots, "archived", fmt.Sprint("1.", ballots)).Err(),
			c.rdb.HSet(ctx, live.stem(id)+"votes", "", "", "0", ballots, "1/1", 1).Err()))
	}
	var archived []string
	enginetest.Check(t, errors.Join(c.rdb.Set(ctx, c.prefix+"format", 1, 0).Err(), c.Migrate(ctx), c.Migrate(ctx)))
	counters := c.rdb.HGet(ctx, live.stem("small")+"info", "counters").Val()
	enginetest.Check(t, live.Archive(ctx, func(tally poll.Tally) error {
		archived = append(archived, tally.Poll)
		return nil
	}))
	if got := fmt.Sprintln(archived, counters, c.rdb.Get(ctx, c.prefix+"format").Val()); got != "[large] 2 2\n" {
		t.Errorf("the archived polls, the number of counters and the format are %s", got)
	}
}
