// Package results reads polls' results for the edge. Concurrent requests share one read
// of the live store and one count, and all the live viewers of a poll share one feed.
package results

import (
	"context"
	"encoding/json"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/singleflight"

	"waypost/edge/internal/sse"
	"waypost/shared/ballotbox"
	"waypost/shared/poll"
	"waypost/shared/store"
)

const (
	maxReaders  = 2048
	readTimeout = 3 * time.Second
)

// State is a poll's results at one moment. It is shared and must not be modified.
type State struct {
	Poll    *poll.Poll
	Results poll.Results
	// JSON is the results object, on one line without a newline.
	JSON []byte

	stamp poll.Stamp
	// revealed says that the results hold a quiz's right answer.
	revealed bool
	events   [formats]struct {
		once       sync.Once
		data, text []byte
	}
}

// after reports whether a viewer who has seen other should be shown s.
func (s *State) after(other *State) bool {
	if s.Poll.Resets != other.Poll.Resets { // each run has its own stamps
		return s.Poll.Resets > other.Poll.Resets
	}
	if other.stamp.After(s.stamp) || other.Poll.Revision > s.Poll.Revision {
		return false
	}
	return s.stamp != other.stamp || s.Poll.Revision != other.Poll.Revision ||
		(s.Results.Poll.Closed && !other.Results.Poll.Closed) || (s.revealed && !other.revealed)
}

// Service is safe for concurrent use.
type Service struct {
	tallies store.Tallies
	box     ballotbox.Box
	readers *lru.Cache[string, *reader]
	lookUp  func(id string) (*poll.Poll, error)
	streams *sse.Server
	hub     *sse.Hub[State]
}

// New returns a service. lookUp returns the cached poll with an id, or nil.
func New(streams *sse.Server, stores store.Stores, lookUp func(id string) (*poll.Poll, error)) (*Service, error) {
	readers, err := lru.New[string, *reader](maxReaders)
	s := &Service{tallies: stores.Tallies, box: ballotbox.New(stores), readers: readers, lookUp: lookUp, streams: streams}
	s.hub = sse.NewHub(streams, s.feed)
	return s, err
}

// reader serializes the reads of one poll.
type reader struct {
	flight singleflight.Group
	begun  atomic.Int64
	last   *State // used only inside flight.Do
}

type reading struct {
	number int64
	state  *State
}

// Read returns results that include every vote answered before it was called. It therefore
// ignores a read that had already begun, and shares the next one.
func (s *Service) Read(p *poll.Poll) (*State, error) {
	r, known := s.readers.Get(p.ID)
	if !known {
		r = new(reader)
		if first, raced, _ := s.readers.PeekOrAdd(p.ID, r); raced {
			r = first
		}
	}
	for asked := r.begun.Load(); ; {
		shared, err, _ := r.flight.Do("", func() (any, error) {
			runtime.Gosched() // lets the requests that have arrived share this read, also on one core with a store that never waits
			number := r.begun.Add(1)
			state, err := s.read(p, r.last)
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

// read returns last if nothing has changed, without fetching the counters or counting again.
func (s *Service) read(p *poll.Poll, last *State) (*State, error) {
	if last != nil && last.Poll.Revision >= p.Revision && last.Poll.CreatedAt.Equal(p.CreatedAt) {
		p = last.Poll
	}
	ctx, cancel := context.WithTimeout(context.Background(), readTimeout)
	defer cancel()
	at, err := s.box.Moment(ctx, p)
	if err != nil {
		return nil, err
	}
	var known poll.Stamp
	if last != nil && last.Poll == p && p.Closed(at.Now) == last.Results.Poll.Closed && at.Revealed == last.revealed {
		known = last.stamp
	}
	tally, err := s.tallies.Read(ctx, p.TallyID(), known)
	if errors.Is(err, store.ErrNotFound) {
		if err = s.box.Resume(ctx, p.TallyID()); err == nil {
			tally, err = s.box.Read(ctx, p.TallyID())
		}
	}
	if err != nil {
		return nil, err
	}
	if tally.Stamp == known && known != (poll.Stamp{}) {
		return last, nil
	}
	state := &State{Poll: p, stamp: tally.Stamp, revealed: at.Revealed}
	if state.Results, err = s.box.Count(ctx, p, tally, at); err != nil {
		return nil, err
	}
	state.JSON, err = json.Marshal(state.Results)
	return state, err
}
