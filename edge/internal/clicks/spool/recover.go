package spool

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"waypost/shared/store"
)

// recover queues the batches of every segment in the folder, oldest first.
func (s *Spool) recover() error {
	entries, err := os.ReadDir(s.dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		id, suffix, _ := strings.Cut(entry.Name(), ".")
		var version int64
		if _, err := fmt.Sscanf(suffix, "v%d.clicks", &version); err != nil || !strings.HasSuffix(suffix, ".clicks") {
			continue
		}
		path := filepath.Join(s.dir, entry.Name())
		if version > formatVersion {
			return &store.NewerError{What: "the spool segment " + path, Found: version, Known: formatVersion}
		}
		if err := s.recoverSegment(id, path); err != nil {
			return fmt.Errorf("recovering %s: %w", path, err)
		}
	}
	return nil
}

func (s *Spool) recoverSegment(id, path string) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	info, err := file.Stat()
	if err = errors.Join(err, file.Sync()); err != nil {
		return errors.Join(err, file.Close())
	}
	seg := newSegment(id, file, info.Size())
	batches, damaged := findBatches(seg, data)
	s.damaged.Add(int64(damaged))
	if len(batches) == 0 {
		return seg.remove()
	}
	for _, b := range batches {
		b.openedAt = info.ModTime()
	}
	batches[len(batches)-1].last = true
	s.queue = append(s.queue, batches...)
	s.used.Add(seg.size)
	return nil
}

// findBatches returns a segment's unstored batches, and how many of their records are damaged.
func findBatches(seg *segment, data []byte) (batches []*Batch, damaged int) {
	unstored := firstUnstored(data)
	blankAt := func(offset int) bool {
		return offset >= len(data) || bytes.HasPrefix(data[offset:], make([]byte, word))
	}
	previous := record{to: word, serial: ^uint32(0)}
	// A gap that starts blank is a record that was still being copied, and so never
	// answered, if it lies in the batch that was open. In an earlier one it is damage.
	unfinished := 0
	scan(data, seg.seed, false, func(r record) {
		missing, blank := int(r.serial-previous.serial-1), blankAt(previous.to)
		previous = r
		if r.batch < unstored {
			return
		}
		if len(batches) == 0 || batches[len(batches)-1].number != r.batch {
			batches = append(batches, &Batch{Recovered: true, segment: seg, number: r.batch, from: r.from})
			damaged, unfinished = damaged+unfinished, 0
		}
		if blank {
			unfinished += missing
		} else {
			damaged += missing
		}
		b := batches[len(batches)-1]
		b.to, b.count = r.to, b.count+1
	})
	if !blankAt(previous.to) {
		damaged++ // at least one; no later serial says how many
	}
	return batches, damaged
}
