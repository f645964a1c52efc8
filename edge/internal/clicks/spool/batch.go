package spool

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"waypost/shared/background"
)

const readPiece = 128 << 10

// Batch is a run of records in one segment.
type Batch struct {
	// Recovered says that an earlier process wrote the batch, and may have stored it.
	Recovered bool

	segment  *segment
	number   uint32
	from, to int
	count    int
	openedAt time.Time
	last     bool // of its segment
}

// ID is the same for the same records in every process.
func (b *Batch) ID() string { return fmt.Sprintf("%s-%d", b.segment.id, b.number) }

// Len is the number of records written to the batch.
func (b *Batch) Len() int { return b.count }

// Cut ends the open batch, unless earlier ones are still waiting: through an outage
// batches grow to the size of a segment, which keeps them few.
func (s *Spool) Cut() {
	s.mu.Lock()
	seg := s.active
	idle := seg != nil && len(s.queue) == 0
	if idle && seg.open() > 0 {
		s.cut()
	}
	if idle {
		s.openedAt = time.Now()
	}
	old := idle && seg.batch > 0 && time.Since(seg.created) > maxSegmentAge
	s.mu.Unlock()
	if old && !s.noRoom.Load() {
		s.rotate(seg)
	}
}

// cut queues the open batch. The caller holds mu, so no record of it is half written.
func (s *Spool) cut() *Batch {
	seg := s.active
	cursor := seg.cursor.Load()
	b := &Batch{segment: seg, number: seg.batch, from: int(uint32(seg.cutAt)), to: int(uint32(cursor)), count: seg.open(), openedAt: s.openedAt}
	seg.batch, seg.cutAt = seg.batch+1, cursor
	s.queue = append(s.queue, b)
	return b
}

// Next returns the oldest batch that is not yet done, or nil.
func (s *Spool) Next() *Batch {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if len(s.queue) == 0 {
		return nil
	}
	return s.queue[0]
}

// Read calls visit with the payload of each intact record of the batch. The payloads are valid until the next Read.
func (s *Spool) Read(b *Batch, visit func(payload []byte)) error {
	// A batch is synced before it leaves, or a power cut could give its id to fewer records.
	if err := background.Aside(s.flush); err != nil {
		return fmt.Errorf("syncing batch %s: %w", b.ID(), err)
	}
	s.readBuffer = slices.Grow(s.readBuffer[:0], b.to-b.from)
	data, intact := s.readBuffer[:b.to-b.from], 0
	// Reading in pieces keeps each system call short, and the bytes in the processor's cache for their visit.
	for scanned, filled := 0, 0; filled < len(data); {
		n, err := b.segment.file.ReadAt(data[filled:min(filled+readPiece, len(data))], int64(b.from+filled))
		if filled += n; errors.Is(err, io.EOF) {
			data = data[:filled]
		} else if err != nil {
			return fmt.Errorf("reading batch %s: %w", b.ID(), err)
		}
		scanned += scan(data[scanned:filled], b.segment.seed, filled < len(data), func(r record) {
			intact++
			visit(r.payload)
		})
	}
	s.damaged.Add(int64(b.count - intact))
	s.mu.Lock()
	b.count = intact
	s.mu.Unlock()
	return nil
}

// Done says that the batch from Next was read and stored. A segment goes with its last batch.
func (s *Spool) Done(b *Batch) error {
	s.mu.Lock()
	s.queue = s.queue[1:]
	s.mu.Unlock()
	if !b.last {
		return b.segment.noteStored(b.number)
	}
	s.used.Add(-b.segment.size)
	err := b.segment.remove()
	_ = s.prepareSpare() // a full spool has room again at once; Sync reports a failure
	return err
}
