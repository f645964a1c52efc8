package redis

import (
	"context"
	"crypto/rand"
	_ "embed"
	"encoding/binary"
	"errors"
	"fmt"
	"strconv"
	"strings"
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
	// sentLife is how long Redis remembers a sender's last call: far longer than a packet lives.
	sentLife    = 10 * time.Minute
	idleSenders = 64
	// logLength is how many votes a log keeps while nothing archives them. After more, all voters are read again.
	logLength = 1_000_000
)

//go:embed tally_cast.lua
var castBody string

// castSource has the limits in its text, so that no call carries them.
var castSource = fmt.Sprintf("local maxCounters, loggedAbove, logLength, keyLife, sentLife = %d, %d, %d, %d, %d\n",
	poll.MaxCounters, store.ArchivedVoters, logLength, store.KeyLife.Milliseconds(), sentLife.Milliseconds()) +
	fmt.Sprintf("local maxTextBytes, maxPlayers, maxEntriesEach, askerPattern = %d, %d, %d, %q\n",
		poll.MaxTextBytes, poll.MaxPlayers, poll.MaxEntriesEach, " ("+poll.AskerPrefix+"%S+)") + textMarks + castBody

// textMarks names, for a script, the counters that measure a tally's texts.
var textMarks = fmt.Sprintf("local textsMark, textBytesMark = %q, %q\n", poll.TextsMark, poll.TextBytesMark)

// The script's results for a batch that it did not decide.
const (
	noTally  = 'n'
	unlisted = 'u'
	failed   = 'x'
)

var errUnlisted = fault.Away(errors.New("casting votes in Redis: the poll is not yet listed for archiving"))

// sender numbers its calls of the script. Redis keeps only each sender's last reply,
// so the state that makes retries safe does not grow with the votes.
type sender struct {
	id     string
	serial int64
}

// castCall is one call of the script. After a lost reply it is sent again unchanged.
type castCall struct {
	batches []*store.Batch
	command []any
}

func (t *tallies) Cast(ctx context.Context, batches []store.Batch) {
	var from sender
	select {
	case from = <-t.senders:
	default:
		from.id = rand.Text()[:16]
	}
	all := make([]*store.Batch, len(batches))
	for i := range batches {
		all[i] = &batches[i]
	}
	calls := t.newCalls(all, &from, 0)
	for attempt := 0; attempt < castAttempts && len(calls) > 0 && (attempt == 0 || ctx.Err() == nil); attempt++ {
		calls = t.attempt(ctx, calls, &from)
	}
	select {
	case t.senders <- from:
	default:
	}
}

// newCalls puts all the batches into one call. On Redis Cluster, where a script cannot span slots, each gets its own.
func (t *tallies) newCalls(batches []*store.Batch, from *sender, listedUntil int64) (calls []castCall) {
	from.serial++
	if t.layout != clustered && len(batches) > 0 {
		return []castCall{t.encode(batches, t.prefix+"poll:sent:"+from.id, from.serial, listedUntil)}
	}
	for i, b := range batches {
		calls = append(calls, t.encode(batches[i:i+1], t.stem(b.Gate.Poll)+"sent:"+from.id, from.serial, listedUntil))
	}
	return calls
}

// attempt sends the calls in one round trip to each server, and returns the calls that must follow.
func (t *tallies) attempt(ctx context.Context, calls []castCall, from *sender) (next []castCall) {
	ctx, cancel := context.WithTimeout(ctx, replyWait)
	defer cancel()
	pipe, replies := t.rdb.Pipeline(), make([]*goredis.Cmd, len(calls))
	for i, c := range calls {
		replies[i] = goredis.NewCmd(ctx, c.command...)
		replies[i].SetFirstKeyPos(firstKeyArg)
		_ = pipe.Process(ctx, replies[i]) // it only queues the command
	}
	_, sendErr := pipe.Exec(ctx)

	var toList []*store.Batch
	var now int64
	var unloaded bool
	for i, c := range calls {
		reply, err := replies[i].Result()
		if text, answered := reply.(string); answered {
			seconds, results, _ := strings.Cut(text, " ")
			if waiting := c.decode(results); len(waiting) > 0 {
				at, _ := strconv.ParseInt(seconds, 10, 64) // the script wrote it
				toList, now = append(toList, waiting...), max(now, at*1000)
			}
			continue
		}
		unloaded, next = unloaded || goredis.HasErrorPrefix(err, "NOSCRIPT"), append(next, c)
		for _, b := range c.batches {
			b.Err = fault.Away(fmt.Errorf("casting votes in Redis: %w", errors.Join(err, sendErr)))
		}
	}
	if unloaded {
		_ = t.cast.Load(ctx, t.rdb).Err() // the next attempt tells
	}
	if len(toList) > 0 {
		next = append(next, t.newCalls(toList, from, t.listUntil(ctx, toList, now+listedFor.Milliseconds()))...)
	}
	return next
}

// listUntil lists the batches' polls for the archiver. It returns until, or 0 if that failed.
func (t *tallies) listUntil(ctx context.Context, batches []*store.Batch, until int64) int64 {
	members := make([]goredis.Z, len(batches))
	for i, b := range batches {
		members[i] = goredis.Z{Member: b.Gate.Poll, Score: float64(until)}
	}
	if t.rdb.ZAddGT(ctx, t.listKey(), members...).Err() != nil {
		return 0
	}
	return until
}

// plain reports whether the vote's outcome depends on nothing but the gate.
func plain(g *poll.Gate, v *store.Vote) bool {
	return v.Key == "" && !v.Barred && (v.Voter == "" || v.Unseen) && g.MaxTexts == 0 && !g.Quiz
}

// firstKeyArg is the place of the first key in an EVALSHA command.
const firstKeyArg = 3

// encode lays a call out as the script's comments describe. Strings go in as pointers, which need no allocation each.
func (t *tallies) encode(batches []*store.Batch, sentKey string, serial, listedUntil int64) castCall {
	keys, votes := make([]string, 0, len(tallyKeyNames)*len(batches)), 0
	for _, b := range batches {
		for _, name := range tallyKeyNames {
			keys = append(keys, t.prefix+"poll:{"+b.Gate.Poll+"}:"+name)
		}
		votes += len(b.Votes)
	}
	command := append(make([]any, 0, 6+len(keys)+4*len(batches)+4*votes), "evalsha", t.cast.Hash(), 1+len(keys), sentKey)
	for i := range keys {
		command = append(command, &keys[i])
	}
	command = append(command, serial, listedUntil)
	sums := map[poll.Mark]int{}
	for _, b := range batches {
		command = appendBatch(command, b, sums)
	}
	return castCall{batches, command}
}

// appendBatch appends one batch's arguments. It uses sums as scratch space.
func appendBatch(args []any, b *store.Batch, sums map[poll.Mark]int) []any {
	g := &b.Gate
	gate := strconv.AppendInt(make([]byte, 0, 48), g.Deadline, 10)
	if gate = append(strconv.AppendInt(append(gate, ' '), g.DropAt, 10), " 0"...); g.AllowChange {
		gate[len(gate)-1] = '1'
	}
	if g.Quiz {
		gate = append(gate, " quiz"...)
	} else if g.MaxTexts != 0 {
		gate = strconv.AppendInt(append(gate, ' '), g.MaxTexts, 10)
	}
	lengths := make([]byte, 16)
	args = append(args, &g.Revision, &g.Shape, string(gate), lengths)

	clear(sums)
	var plains, named int
	for _, v := range b.Votes {
		if !plain(g, v) {
			continue
		}
		if plains++; v.Voter != "" {
			named, args = named+1, append(args, &v.Voter, (*string)(&v.Marks))
		}
		for mark := range v.Marks.All() {
			sums[mark]++
		}
	}
	for mark, sum := range sums {
		args = append(args, string(mark), sum)
	}
	for _, v := range b.Votes {
		if plain(g, v) {
			continue
		}
		if args = append(args, (*string)(&v.Marks), &v.Voter, &v.Key, (*string)(&v.Needs)); v.Barred {
			args[len(args)-1] = "!"
		}
	}
	for i, n := range [...]int{plains, named, len(sums), len(b.Votes) - plains} {
		binary.BigEndian.PutUint32(lengths[4*i:], uint32(n))
	}
	return args
}

// decode sets the batches' errors and outcomes, and returns those whose polls must be listed first.
func (c castCall) decode(results string) (toList []*store.Batch) {
	var broken []*store.Batch
	for _, b := range c.batches {
		status := results[0]
		switch results, b.Err = results[1:], nil; status {
		case noTally:
			b.Err = store.ErrNotFound
		case unlisted:
			b.Err, toList = errUnlisted, append(toList, b)
		case failed:
			broken = append(broken, b)
		default:
			for _, v := range b.Votes {
				if v.Outcome = store.Outcome(status); !plain(&b.Gate, v) {
					v.Outcome, v.FirstLen, results = store.Outcome(results[0]), int(results[1]), results[2:]
				}
			}
		}
	}
	for _, b := range broken {
		b.Err = fault.Away(fmt.Errorf("casting votes on poll %s in Redis: %s", b.Gate.Poll, results))
	}
	return toList
}
