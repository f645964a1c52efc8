package voting

import (
	"context"
	"errors"
	"hash/maphash"
	"runtime"
	"slices"
	"sync"
	"time"

	"waypost/shared/fault"
	"waypost/shared/poll"
	"waypost/shared/store"
)

const (
	maxLanes = 8
	// maxWaiting bounds a lane's queue.
	maxWaiting = 8 * store.MaxVotes
)

var errOverrun = fault.Away(errors.New("too many votes are waiting for the live store"))

// ticket is one vote while it waits.
type ticket struct {
	poll    *poll.Poll
	vote    store.Vote
	scratch scratch
	done    chan error
}

// batcher sends votes to the store together. Nothing waits for a timer: a lone vote goes at once,
// and those that come while the store is busy make the next batch. A poll's votes share one lane.
type batcher struct {
	tallies store.Tallies
	metrics *metrics
	seed    maphash.Seed
	lanes   []lane
	tickets sync.Pool
}

// lane has a goroutine for as long as votes wait in it.
type lane struct {
	mu      sync.Mutex
	waiting []*ticket
	running bool
}

func newBatcher(tallies store.Tallies, m *metrics) *batcher {
	return &batcher{
		tallies: tallies, metrics: m, seed: maphash.MakeSeed(), lanes: make([]lane, min(runtime.GOMAXPROCS(0), maxLanes)),
		tickets: sync.Pool{New: func() any { return &ticket{done: make(chan error, 1)} }},
	}
}

func (b *batcher) ticket(p *poll.Poll) *ticket {
	t, _ := b.tickets.Get().(*ticket)
	t.poll = p
	return t
}

func (b *batcher) release(t *ticket) {
	t.poll, t.vote = nil, store.Vote{}
	b.tickets.Put(t)
}

// cast returns when the ticket's vote has an outcome, or with the reason why it has none.
func (b *batcher) cast(t *ticket) error {
	l := &b.lanes[maphash.String(b.seed, t.poll.ID)%uint64(len(b.lanes))]
	l.mu.Lock()
	if len(l.waiting) >= maxWaiting {
		l.mu.Unlock()
		return errOverrun
	}
	l.waiting = append(l.waiting, t)
	if !l.running {
		l.running = true
		go b.drain(l)
	}
	l.mu.Unlock()
	return <-t.done
}

func (b *batcher) drain(l *lane) {
	var taken []*ticket
	for {
		// Let the requests that have already arrived join in. On one core this is what fills a batch.
		runtime.Gosched()
		if taken = l.take(taken); len(taken) == 0 {
			return
		}
		var away error
		for tickets := range slices.Chunk(taken, store.MaxVotes) {
			if away == nil {
				away = b.send(tickets)
			} else {
				refuse(tickets, away)
			}
		}
		// Those who queued while the store let its deadline pass do not wait for a second one.
		if away != nil {
			if taken = l.take(taken); len(taken) == 0 {
				return
			}
			refuse(taken, away)
		}
	}
}

// take returns all that wait, and keeps spent for the next to wait in. If none waits, the caller must end.
func (l *lane) take(spent []*ticket) (taken []*ticket) {
	clear(spent)
	l.mu.Lock()
	defer l.mu.Unlock()
	taken, l.waiting = l.waiting, spent[:0]
	l.running = len(taken) > 0
	return taken
}

func refuse(tickets []*ticket, err error) {
	for _, t := range tickets {
		t.done <- err
	}
}

// send answers every ticket. It returns an error if the store used up its time.
func (b *batcher) send(tickets []*ticket) error {
	places := make(map[string]int)
	var newest []*poll.Poll
	var sizes []int
	for _, t := range tickets {
		i, known := places[t.poll.ID]
		if !known {
			i, places[t.poll.ID] = len(newest), len(newest)
			newest, sizes = append(newest, t.poll), append(sizes, 0)
		}
		if sizes[i]++; t.poll.Revision > newest[i].Revision {
			newest[i] = t.poll
		}
	}
	batches := make([]store.Batch, len(newest))
	for i, p := range newest {
		batches[i] = store.Batch{Gate: p.Gate(), Votes: make([]*store.Vote, 0, sizes[i])}
	}
	for _, t := range tickets {
		i := places[t.poll.ID]
		if t.poll != newest[i] && t.poll.FrozenField(newest[i]) != "" {
			t.vote.Outcome = store.Changing
			continue
		}
		batches[i].Votes = append(batches[i].Votes, &t.vote)
	}

	ctx, cancel := context.WithTimeout(context.Background(), storeDeadline)
	defer cancel()
	began := time.Now()
	b.tallies.Cast(ctx, batches)
	b.metrics.batchSeconds.Observe(time.Since(began).Seconds())
	b.metrics.batchSize.Observe(float64(len(tickets)))
	for _, t := range tickets {
		t.done <- batches[places[t.poll.ID]].Err
	}
	if err := ctx.Err(); err != nil {
		return fault.Away(err)
	}
	return nil
}
