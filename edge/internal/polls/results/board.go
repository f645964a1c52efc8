// Package results reads polls' results for the edge. Requests at the same time share one read
// of the live store and one count, and all the live viewers of a poll share one reader.
package results

import (
	"context"
	"encoding/json"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"golang.org/x/sync/singleflight"

	"waypost/shared/ballotbox"
	"waypost/shared/ops"
	"waypost/shared/poll"
	"waypost/shared/store"
)

const (
	keptPolls    = 2048
	readDeadline = 3 * time.Second
)

// State is a poll's results at one moment. It is shared, so nobody may change it.
type State struct {
	Poll    *poll.Poll
	Results poll.Results
	// JSON is the results object, on one line without its end.
	JSON []byte

	stamp  poll.Stamp
	events [formats]struct {
		once       sync.Once
		data, text []byte
	}
}

// after reports whether a viewer who has seen other should be shown s.
func (s *State) after(other *State) bool {
	if other.stamp.After(s.stamp) || other.Poll.Revision > s.Poll.Revision {
		return false
	}
	return s.stamp != other.stamp || s.Poll.Revision != other.Poll.Revision || (s.Results.Poll.Closed && !other.Results.Poll.Closed)
}

// Board is safe for concurrent use.
type Board struct {
	tallies store.Tallies
	box     ballotbox.Box
	readers *lru.Cache[string, *reader]
	lookUp  func(id string) (*poll.Poll, error)
	env     ops.Env

	// stopping ends the streams.
	stopping   context.Context
	maxViewers int64
	viewers    atomic.Int64
	mu         sync.Mutex
	feeds      map[string]*feed
}

// New returns a board. lookUp returns the cached poll with an id, or nil.
func New(stopping context.Context, stores store.Stores, lookUp func(id string) (*poll.Poll, error), maxViewers int, env ops.Env) (*Board, error) {
	readers, err := lru.New[string, *reader](keptPolls)
	b := &Board{
		tallies: stores.Tallies, box: ballotbox.New(stores), readers: readers, lookUp: lookUp, env: env,
		stopping: stopping, maxViewers: int64(maxViewers), feeds: map[string]*feed{},
	}
	promauto.With(env.Metrics).NewGaugeFunc(prometheus.GaugeOpts{Name: "waypost_live_viewers", Help: "Open streams of live results."},
		func() float64 { return float64(b.viewers.Load()) })
	return b, err
}

// reader reads one poll, one read at a time.
type reader struct {
	flight singleflight.Group
	begun  atomic.Int64
	last   *State // only a flight touches it
}

type reading struct {
	number int64
	state  *State
}

// Read returns results that include every vote answered before it was called. So it does not
// take the answer of a read that was already under way, but shares the next one.
func (b *Board) Read(p *poll.Poll) (*State, error) {
	r, known := b.readers.Get(p.ID)
	if !known {
		r = new(reader)
		if first, raced, _ := b.readers.PeekOrAdd(p.ID, r); raced {
			r = first
		}
	}
	for asked := r.begun.Load(); ; {
		shared, err, _ := r.flight.Do("", func() (any, error) {
			number := r.begun.Add(1)
			state, err := b.read(p, r.last)
			if err == nil {
				r.last = state
			}
			return reading{number, state}, err
		})
		if err != nil {
			return nil, err
		}
		if got, _ := shared.(reading); got.number > asked && got.state.Poll.Revision >= p.Revision {
			return got.state, nil
		}
	}
}

// read returns last itself when nothing has changed, which costs neither the counts nor a recount.
func (b *Board) read(p *poll.Poll, last *State) (*State, error) {
	now := time.Now()
	var known poll.Stamp
	if last != nil && last.Poll.Revision >= p.Revision && last.Poll.CreatedAt.Equal(p.CreatedAt) {
		if p = last.Poll; p.Closed(now) == last.Results.Poll.Closed {
			known = last.stamp
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), readDeadline)
	defer cancel()
	tally, err := b.tallies.Read(ctx, p.ID, known)
	if errors.Is(err, store.ErrNotFound) {
		if err = b.box.Resume(ctx, p.ID); err == nil {
			tally, err = b.box.Read(ctx, p.ID)
		}
	}
	if err != nil {
		return nil, err
	}
	if tally.Stamp == known && known != (poll.Stamp{}) {
		return last, nil
	}
	state := &State{Poll: p, Results: p.Results(tally, now), stamp: tally.Stamp}
	state.JSON, err = json.Marshal(state.Results)
	return state, err
}
