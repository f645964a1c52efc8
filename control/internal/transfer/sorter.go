package transfer

import (
	"cmp"
	"compress/flate"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"waypost/shared/click"
)

// runLength is how many clicks are sorted in memory.
const runLength = 1 << 15

// oldClick is a classified click whose link is not known yet.
type oldClick struct {
	Click click.Click
	// Source is an index of history.sources.
	Source int
}

// sorter orders clicks by time in bounded memory. It writes sorted runs to a temporary file,
// and merges them. Clicks of one moment keep their order.
type sorter struct {
	clicks []oldClick
	file   *os.File
	// ends holds the offset in file after each run.
	ends []int64
}

func (s *sorter) add(c oldClick) error {
	if s.clicks = append(s.clicks, c); len(s.clicks) < runLength {
		return nil
	}
	return s.writeRun()
}

func (s *sorter) sortRun() {
	slices.SortStableFunc(s.clicks, func(a, b oldClick) int { return cmp.Compare(a.Click.UnixMilli, b.Click.UnixMilli) })
}

func (s *sorter) writeRun() (err error) {
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "waypost-import-"); err != nil {
			return fmt.Errorf("sorting imported clicks: %w", err)
		}
		_ = os.Remove(s.file.Name()) // so that a crash leaves nothing, where the system allows it
	}
	s.sortRun()
	packed, _ := flate.NewWriter(s.file, flate.BestSpeed) // the level is valid
	encoder := gob.NewEncoder(packed)
	for i := 0; i < len(s.clicks) && err == nil; i++ {
		err = encoder.Encode(&s.clicks[i])
	}
	err = cmp.Or(err, packed.Close())
	end, seekErr := s.file.Seek(0, io.SeekCurrent)
	s.clicks, s.ends = s.clicks[:0], append(s.ends, end)
	if err := cmp.Or(err, seekErr); err != nil {
		return fmt.Errorf("sorting imported clicks: %w", err)
	}
	return nil
}

// run is a sorted run that is being read.
type run struct {
	decoder *gob.Decoder
	start   int64
	head    oldClick
}

// each visits the clicks from the earliest on, until visit fails.
func (s *sorter) each(visit func(*oldClick) error) error {
	if s.file != nil {
		return s.merge(visit)
	}
	s.sortRun()
	for i := range s.clicks {
		if err := visit(&s.clicks[i]); err != nil {
			return err
		}
	}
	return nil
}

func (s *sorter) merge(visit func(*oldClick) error) error {
	err := s.writeRun()
	s.clicks = nil
	// waiting holds the runs that have not ended, the one with the earliest head last.
	var waiting []*run
	advance := func(r *run) error {
		r.head = oldClick{} // gob leaves a field alone where its value is zero
		if err := r.decoder.Decode(&r.head); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("reading sorted clicks: %w", err)
		}
		place, _ := slices.BinarySearchFunc(waiting, r, func(a, b *run) int {
			return cmp.Or(cmp.Compare(b.head.Click.UnixMilli, a.head.Click.UnixMilli), cmp.Compare(b.start, a.start))
		})
		waiting = slices.Insert(waiting, place, r)
		return nil
	}
	var start int64
	for _, end := range s.ends {
		err = cmp.Or(err, advance(&run{decoder: gob.NewDecoder(flate.NewReader(io.NewSectionReader(s.file, start, end-start))), start: start}))
		start = end
	}
	for err == nil && len(waiting) > 0 {
		first := waiting[len(waiting)-1]
		waiting = waiting[:len(waiting)-1]
		if err = visit(&first.head); err == nil {
			err = advance(first)
		}
	}
	return err
}

func (s *sorter) close() {
	if s.file != nil {
		_ = s.file.Close() // nothing in it is needed any more
		_ = os.Remove(s.file.Name())
	}
}
