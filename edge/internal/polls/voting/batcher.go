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
	maxQueues = 8
	// maxQueued bounds each queue.
	maxQueued = 8 * store.MaxVotes
)

var errQueueFull = fault.Away(errors.New("too many votes are waiting for the live store"))

// pendingVote is a vote that waits for its outcome.
type pendingVote struct {
	poll *poll.Poll
	vote store.Vote
	// voter is who sent the vote. The store may know an entry, an upvote or a quiz's ballot under another name.
	voter   string
	scratch scratch
	done    chan error
}

// run identifies a tally as poll.TallyID does, without an allocation.
type run struct {
	poll   string
	resets int
}

func (v *pendingVote) run() run { return run{v.poll.ID, v.poll.Resets} }

// batcher sends votes to the store in batches. It uses no timer: a lone vote is sent at once, and those
// that arrive while the store is busy form the next batch. All votes of one poll use the same queue.
type batcher struct {
	tallies store.Tallies
	metrics *metrics
	seed    maphash.Seed
	queues  []queue
	pool    sync.Pool
}

// queue has a goroutine while it holds votes.
type queue struct {
	mu      sync.Mutex
	waiting []*pendingVote
	running bool
}

func newBatcher(tallies store.Tallies, m *metrics) *batcher {
	return &batcher{
		tallies: tallies, metrics: m, seed: maphash.MakeSeed(), queues: make([]queue, min(runtime.GOMAXPROCS(0), maxQueues)),
		pool: sync.Pool{New: func() any { return &pendingVote{done: make(chan error, 1)} }},
	}
}

func (b *batcher) acquire(p *poll.Poll) *pendingVote {
	v, _ := b.pool.Get().(*pendingVote)
	v.poll = p
	return v
}

func (b *batcher) release(v *pendingVote) {
	v.poll, v.vote, v.voter = nil, store.Vote{}, ""
	b.pool.Put(v)
}

// cast queues the vote, and blocks until it has an outcome or has failed.
func (b *batcher) cast(v *pendingVote) error {
	q := &b.queues[maphash.String(b.seed, v.poll.ID)%uint64(len(b.queues))]
	q.mu.Lock()
	if len(q.waiting) >= maxQueued {
		q.mu.Unlock()
		return errQueueFull
	}
	q.waiting = append(q.waiting, v)
	if !q.running {
		q.running = true
		go b.drain(q)
	}
	q.mu.Unlock()
	return <-v.done
}

func (b *batcher) drain(q *queue) {
	var taken []*pendingVote
	for {
		// Let the requests that have already arrived join in. On one core this is what fills a batch.
		runtime.Gosched()
		if taken = q.take(taken); len(taken) == 0 {
			return
		}
		var timedOut error
		for votes := range slices.Chunk(taken, store.MaxVotes) {
			if timedOut == nil {
				timedOut = b.send(votes)
			} else {
				failAll(votes, timedOut)
			}
		}
		// Votes that were queued while the store timed out fail now, instead of waiting for a second timeout.
		if timedOut != nil {
			if taken = q.take(taken); len(taken) == 0 {
				return
			}
			failAll(taken, timedOut)
		}
	}
}

// take returns the queued votes, and reuses buf as the next queue. If there are none, the caller's goroutine must exit.
func (q *queue) take(buf []*pendingVote) (taken []*pendingVote) {
	clear(buf)
	q.mu.Lock()
	defer q.mu.Unlock()
	taken, q.waiting = q.waiting, buf[:0]
	q.running = len(taken) > 0
	return taken
}

func failAll(votes []*pendingVote, err error) {
	for _, v := range votes {
		v.done <- err
	}
}

// send casts the votes and wakes their handlers. It returns an error if the store timed out.
func (b *batcher) send(votes []*pendingVote) error {
	places := make(map[run]int)
	var newest []*poll.Poll
	var sizes []int
	for _, v := range votes {
		i, known := places[v.run()]
		if !known {
			i, places[v.run()] = len(newest), len(newest)
			newest, sizes = append(newest, v.poll), append(sizes, 0)
		}
		if sizes[i]++; v.poll.Revision > newest[i].Revision {
			newest[i] = v.poll
		}
	}
	batches := make([]store.Batch, len(newest))
	for i, p := range newest {
		batches[i] = store.Batch{Gate: p.Gate(), Votes: make([]*store.Vote, 0, sizes[i])}
	}
	for _, v := range votes {
		i := places[v.run()]
		if v.poll != newest[i] && v.poll.FrozenField(newest[i]) != "" {
			v.vote.Outcome = store.Changing
			continue
		}
		batches[i].Votes = append(batches[i].Votes, &v.vote)
	}

	ctx, cancel := context.WithTimeout(context.Background(), storeTimeout)
	defer cancel()
	began := time.Now()
	b.tallies.Cast(ctx, batches)
	b.metrics.batchSeconds.Observe(time.Since(began).Seconds())
	b.metrics.batchSize.Observe(float64(len(votes)))
	for _, v := range votes {
		v.done <- batches[places[v.run()]].Err
	}
	if err := ctx.Err(); err != nil {
		return fault.Away(err)
	}
	return nil
}
