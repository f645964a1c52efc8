// Package spool keeps clicks on disk from before a redirect is answered until analytics has them.
//
// Append copies a record into a memory-mapped file and makes no system call. The kernel keeps
// those pages when the process is killed, and Sync carries them to the disk once a second.
// Records leave in batches whose ids and contents are the same after any crash, so a
// store that ignores a repeated id counts each record once.
package spool

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"
)

const (
	// MinSize is the smallest spool.
	MinSize = 1 << 20
	// maxSegmentSize also bounds a batch, and with it the shipper's memory.
	maxSegmentSize = 8 << 20
	// maxSegmentAge bounds how long visitors' addresses stay on the disk of a quiet edge.
	maxSegmentAge = 10 * time.Minute
)

var errFull = errors.New("the spool has reached --spool-size")

// Spool is a folder of segments. Append may be called from any goroutine, Sync from one,
// and Next and Done from one.
type Spool struct {
	dir               string
	lock              *flock.Flock
	size, segmentSize int64

	// mu is read-locked by writers, and locked to end a batch or change the active segment.
	mu       sync.RWMutex
	active   *segment // nil while there is no room
	openedAt time.Time
	queue    []*Batch   // ended and not yet stored, oldest first
	retired  []*segment // full, and still mapped

	spareMu sync.Mutex
	spare   *segment
	rotated chan struct{}
	syncMu  sync.Mutex

	noRoom           atomic.Bool
	used             atomic.Int64
	dropped, damaged atomic.Int64
	readBuffer       []byte
}

// Open locks dir, and queues whatever an earlier process left there. A full disk is no error:
// the spool then drops what it is given, and Sync reports why.
func Open(dir string, size int64) (*Spool, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	s := &Spool{
		dir: dir, size: size, segmentSize: min(maxSegmentSize, size/4) &^ (word - 1),
		lock: flock.New(filepath.Join(dir, "lock")), rotated: make(chan struct{}, 1),
	}
	switch locked, err := s.lock.TryLock(); {
	case err != nil:
		return nil, fmt.Errorf("locking %s: %w", dir, err)
	case !locked:
		return nil, fmt.Errorf("another Waypost is using %s; give each a folder of its own", dir)
	}
	if err := s.recover(); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	s.rotate(nil)
	return s, nil
}

// Append adds one record, made of parts, of at most MaxPayload bytes. Without room it counts the record as dropped.
func (s *Spool) Append(parts ...[]byte) {
	payload := 0
	for _, part := range parts {
		payload += len(part)
	}
	for payload <= MaxPayload {
		s.mu.RLock()
		seg := s.active
		written := seg != nil && seg.write(recordSize(payload), parts)
		s.mu.RUnlock()
		if written {
			return
		}
		if seg == nil && s.noRoom.Load() {
			break
		}
		s.rotate(seg)
	}
	s.dropped.Add(1)
}

// rotate retires seg, if it is still the active one, and puts the spare in its place.
func (s *Spool) rotate(seg *segment) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.active != seg {
		return
	}
	s.retire()
	// The spare is ready unless segments fill faster than the disk makes them. Waiting for the disk then is better than dropping.
	if !s.noRoom.Load() {
		_ = s.prepareSpare() // Sync tries again, and reports
	}
	s.spareMu.Lock()
	defer s.spareMu.Unlock()
	s.active, s.spare, s.openedAt = s.spare, nil, time.Now()
	if s.active != nil {
		s.active.created = s.openedAt
		select {
		case s.rotated <- struct{}{}:
		default:
		}
	}
}

// Rotated signals that the spare segment went into use. Call Sync then, so that no Append has to wait for the next segment.
func (s *Spool) Rotated() <-chan struct{} { return s.rotated }

// retire ends the active segment's last batch. The caller holds mu.
func (s *Spool) retire() {
	if s.active != nil {
		s.cut().last = true
		s.retired, s.active = append(s.retired, s.active), nil
	}
}

func (s *Spool) prepareSpare() (err error) {
	s.spareMu.Lock()
	defer s.spareMu.Unlock()
	if s.spare == nil {
		if s.used.Load()+s.segmentSize > s.size {
			err = errFull
		} else if s.spare, err = createSegment(s.dir, s.segmentSize); err == nil {
			s.used.Add(s.segmentSize)
		}
	}
	s.noRoom.Store(err != nil)
	return err
}

// Sync writes the records so far to the disk, and gets the next segment ready.
func (s *Spool) Sync() error {
	if err := errors.Join(s.flush(), s.prepareSpare()); err != nil {
		return fmt.Errorf("keeping the spool in %s: %w", s.dir, err)
	}
	return nil
}

func (s *Spool) flush() (err error) {
	s.syncMu.Lock()
	defer s.syncMu.Unlock()
	s.mu.Lock()
	active, retired := s.active, s.retired
	s.retired = nil
	s.mu.Unlock()
	for _, seg := range retired {
		err = errors.Join(err, seg.mem.Flush(), seg.unmap())
	}
	if active != nil {
		err = errors.Join(err, active.mem.Flush())
	}
	return err
}

// Close syncs and unlocks the spool. What is not yet stored stays for the next Open.
func (s *Spool) Close() error {
	s.mu.Lock()
	s.noRoom.Store(true)
	s.retire()
	s.mu.Unlock()
	err := s.flush()
	if s.spare != nil {
		err = errors.Join(err, s.spare.remove())
	}
	pending := map[*segment]int{}
	for _, b := range s.queue {
		pending[b.segment] += b.count
	}
	for seg, records := range pending {
		if records == 0 {
			err = errors.Join(err, seg.remove())
		} else {
			err = errors.Join(err, seg.file.Close())
		}
	}
	return errors.Join(err, s.lock.Close())
}

// State is the spool's size and what it has lost.
type State struct {
	// Pending records are not yet stored; the oldest is at most Age old.
	Pending int
	Age     time.Duration
	// Used and Size are bytes on disk, and their limit.
	Used, Size int64
	// Dropped records found no room. Damaged ones could not be read back.
	Dropped, Damaged int64
}

// State returns the spool's present state.
func (s *Spool) State() State {
	state := State{Used: s.used.Load(), Size: s.size, Dropped: s.dropped.Load(), Damaged: s.damaged.Load()}
	add := func(records int, since time.Time) {
		if records > 0 {
			state.Pending += records
			state.Age = max(state.Age, time.Since(since))
		}
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	for _, b := range s.queue {
		add(b.count, b.openedAt)
	}
	if s.active != nil {
		add(s.active.open(), s.openedAt)
	}
	return state
}
