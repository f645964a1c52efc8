package redis

import (
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"waypost/shared/fault"
	"waypost/shared/poll"
	"waypost/shared/store"
)

const (
	// castAttempts covers loading the script, listing the poll, and several lost replies.
	castAttempts = 8
	// replyWait is how long a reply may take before it is taken for lost. Asking again is safe.
	replyWait = time.Second
	// sentLife is how long Redis remembers a sender's last batch: far longer than a packet lives.
	sentLife    = 10 * time.Minute
	idleSenders = 64
	// logLength is how many votes a log keeps while nothing archives them. After more, all voters are read again.
	logLength = 1_000_000
)

//go:embed tally_cast.lua
var castBody string

// castSource has the limits in its text, so that no batch carries them.
var castSource = fmt.Sprintf("local maxCounters, loggedAbove, logLength = %d, %d, %d\n", poll.MaxCounters, store.ArchivedVoters, logLength) + castBody

// sender numbers the batches of one Cast after another. Redis keeps only the last reply
// for each sender and poll, so what makes retries safe does not grow with the votes.
type sender struct {
	id     string
	serial int64
}

// casting is one batch on its way through the attempts.
type casting struct {
	*store.Batch
	keys []string
	args []any
}

// listedArg is the place, in a casting's args, of the time until which the poll is listed.
const listedArg = 6

func (t *tallies) Cast(ctx context.Context, batches []store.Batch) {
	var from sender
	select {
	case from = <-t.senders:
	default:
		from.id = rand.Text()[:16]
	}
	from.serial++
	pending := make([]casting, len(batches))
	for i := range batches {
		pending[i] = t.encode(&batches[i], from)
	}
	for attempt := 0; attempt < castAttempts && len(pending) > 0 && (attempt == 0 || ctx.Err() == nil); attempt++ {
		pending = t.attempt(ctx, pending)
	}
	select {
	case t.senders <- from:
	default:
	}
}

// attempt sends the batches in one round trip, and returns those that must be sent again.
func (t *tallies) attempt(ctx context.Context, pending []casting) (again []casting) {
	ctx, cancel := context.WithTimeout(ctx, replyWait)
	defer cancel()
	pipe, replies := t.rdb.Pipeline(), make([]*goredis.Cmd, len(pending))
	for i, c := range pending {
		replies[i] = t.cast.EvalSha(ctx, pipe, c.keys, c.args...)
	}
	_, sendErr := pipe.Exec(ctx)

	var unlisted []goredis.Z
	var unloaded bool
	for i, c := range pending {
		reply, err := replies[i].Result()
		if outcomes, decided := reply.(string); decided {
			c.decode(outcomes)
			continue
		}
		if errors.Is(err, goredis.Nil) {
			c.Err = store.ErrNotFound
			continue
		}
		if now, mustList := reply.(int64); mustList {
			until := now + listedFor.Milliseconds()
			unlisted, err = append(unlisted, goredis.Z{Member: c.Gate.Poll, Score: float64(until)}), errUnlisted
			c.args[listedArg] = until
		}
		unloaded = unloaded || goredis.HasErrorPrefix(err, "NOSCRIPT")
		c.Err, again = fault.Away(fmt.Errorf("casting votes in Redis: %w", errors.Join(err, sendErr))), append(again, c)
	}
	if unloaded {
		_ = t.cast.Load(ctx, t.rdb).Err() // the next attempt tells
	}
	if len(unlisted) > 0 && t.rdb.ZAddGT(ctx, t.listKey(), unlisted...).Err() != nil {
		for _, c := range again {
			c.args[listedArg] = 0
		}
	}
	return again
}

var errUnlisted = errors.New("the poll is not yet listed for archiving")

// plain reports whether the vote's outcome depends on nothing but the gate.
func plain(v *store.Vote) bool { return v.Key == "" && !v.Barred && (v.Voter == "" || v.Unseen) }

// encode lays a batch out as the script's comments describe. Strings go in as pointers, which need no allocation.
func (t *tallies) encode(b *store.Batch, from sender) casting {
	g, sums, plains, named := &b.Gate, map[poll.Mark]int{}, 0, 0
	for _, v := range b.Votes {
		if !plain(v) {
			continue
		}
		if plains++; v.Voter != "" {
			named++
		}
		for mark := range v.Marks.All() {
			sums[mark]++
		}
	}
	args := make([]any, 0, 12+2*named+2*len(sums)+4*(len(b.Votes)-plains))
	args = append(args, from.serial, g.Revision, &g.Shape, g.Deadline, g.DropAt, g.AllowChange, 0,
		store.KeyLife.Milliseconds(), sentLife.Milliseconds(), plains, named, len(sums))
	for _, v := range b.Votes {
		if plain(v) && v.Voter != "" {
			args = append(args, &v.Voter, (*string)(&v.Marks))
		}
	}
	for mark, sum := range sums {
		args = append(args, string(mark), sum)
	}
	for _, v := range b.Votes {
		if !plain(v) {
			args = append(args, (*string)(&v.Marks), &v.Voter, &v.Key, v.Barred)
		}
	}
	stem := t.stem(g.Poll)
	return casting{b, append(tallyKeys(stem), stem+"sent:"+from.id), args}
}

func (c casting) decode(outcomes string) {
	c.Err = nil
	next := 1
	for _, v := range c.Votes {
		if plain(v) {
			v.Outcome = store.Outcome(outcomes[0])
			continue
		}
		v.Outcome, v.FirstLen = store.Outcome(outcomes[next]), int(outcomes[next+1])
		next += 2
	}
}
