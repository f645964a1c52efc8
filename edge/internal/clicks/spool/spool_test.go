package spool

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"waypost/shared/store"
)

func must(t rapid.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t rapid.TB, dir string, size int64) *Spool {
	t.Helper()
	s, err := Open(dir, size)
	must(t, err)
	return s
}

// kill leaves the files as kill -9 would: nothing is cut, synced or removed.
func kill(t rapid.TB, s *Spool) {
	t.Helper()
	segments := map[*segment]bool{s.active: true, s.spare: true}
	for _, b := range s.queue {
		segments[b.segment] = true
	}
	delete(segments, nil)
	for seg := range segments {
		must(t, errors.Join(seg.unmap(), seg.file.Close()))
	}
	must(t, s.lock.Close())
}

// ledger is a store that ignores a batch id it has seen, and insists that an id always has the same records.
type ledger map[string][]string

func (l ledger) take(t rapid.TB, s *Spool, b *Batch) {
	t.Helper()
	var records []string
	must(t, s.Read(b, func(payload []byte) { records = append(records, string(payload)) }))
	if before, seen := l[b.ID()]; seen && !slices.Equal(before, records) {
		t.Fatalf("batch %s had %d records and now has %d", b.ID(), len(before), len(records))
	}
	l[b.ID()] = records
}

func (l ledger) drain(t rapid.TB, s *Spool) []string {
	t.Helper()
	for range 2 {
		for b := s.Next(); b != nil; b = s.Next() {
			l.take(t, s, b)
			must(t, s.Done(b))
		}
		s.Cut()
	}
	return slices.Sorted(slices.Values(slices.Concat(slices.Collect(maps.Values(l))...)))
}

func numbered(n, padding int) string {
	return fmt.Sprintf("record %06d", n) + strings.Repeat(".", padding)
}

func TestEveryRecordIsStoredOnceWhateverHappens(t *testing.T) {
	root := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		dir, err := os.MkdirTemp(root, "")
		must(t, err)
		const size = 64 << 10
		s, stored := open(t, dir, size), ledger{}
		var kept []string
		for range rapid.IntRange(1, 25).Draw(t, "steps") {
			switch step := rapid.SampledFrom([]string{"append", "append", "cut", "store", "store and lose the reply", "kill", "stop"}).Draw(t, "step"); step {
			case "append":
				for _, padding := range rapid.SliceOfN(rapid.IntRange(0, 4000), 1, 8).Draw(t, "sizes") {
					record, dropped := numbered(len(kept), padding), s.State().Dropped
					if s.Append([]byte(record[:5]), []byte(record[5:])); s.State().Dropped == dropped {
						kept = append(kept, record)
					}
				}
			case "cut":
				s.Cut()
			case "kill":
				kill(t, s)
				s = open(t, dir, size)
			case "stop":
				must(t, s.Close())
				s = open(t, dir, size)
			default:
				if b := s.Next(); b != nil {
					if stored.take(t, s, b); step == "store" {
						must(t, s.Done(b))
					}
				}
			}
		}
		if got := stored.drain(t, s); !slices.Equal(got, kept) || s.State().Damaged != 0 || s.State().Pending != 0 {
			t.Fatalf("stored %d of %d records; %+v", len(got), len(kept), s.State())
		}
		must(t, s.Close())
		if left, _ := filepath.Glob(filepath.Join(dir, "*.clicks")); len(left) > 0 {
			t.Fatalf("an empty spool left %v", left)
		}
	})
}

func TestWritersAtOnceLoseNothingAcrossSegments(t *testing.T) {
	const writers, each = 8, 5000
	s, stored := open(t, t.TempDir(), 8<<20), ledger{}
	var running sync.WaitGroup
	for w := range writers {
		running.Go(func() {
			for i := range each {
				s.Append([]byte(numbered(w*each+i, 100)))
			}
		})
	}
	stored.drain(t, s)
	must(t, s.Sync())
	running.Wait()
	if got := slices.Compact(stored.drain(t, s)); len(got) != writers*each {
		t.Errorf("stored %d distinct records, want %d; %+v", len(got), writers*each, s.State())
	}
	must(t, s.Close())
}

func TestHarmToASegmentCostsOnlyTheRecordsItHit(t *testing.T) {
	const records = 10
	size := recordSize(len(numbered(0, 0)))
	at := func(record int) int { return word + record*size }
	for name, c := range map[string]struct {
		harm    func(data []byte) []byte
		lost    []int
		damaged int64
	}{
		"a flipped bit":                 {func(d []byte) []byte { d[at(2)+20] ^= 1; return d }, []int{2}, 1},
		"a wrong length":                {func(d []byte) []byte { d[at(7)+5] = 3; return d }, []int{7}, 1},
		"a zeroed stretch":              {func(d []byte) []byte { clear(d[at(1):at(4)]); return d }, []int{1, 2, 3}, 3},
		"the first word":                {func(d []byte) []byte { d[0] = 9; return d }, nil, 0},
		"a file cut short":              {func(d []byte) []byte { return d[:at(9)+12] }, []int{9}, 1},
		"a kill in the last record":     {func(d []byte) []byte { clear(d[at(9):][:word]); return d }, []int{9}, 0},
		"a kill in an earlier writer's": {func(d []byte) []byte { clear(d[at(8):][:word]); return d }, []int{8}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			s := open(t, dir, MinSize)
			var want []string
			for i := range records {
				if s.Append([]byte(numbered(i, 0))); i == 4 {
					s.Cut()
				}
				if !slices.Contains(c.lost, i) {
					want = append(want, numbered(i, 0))
				}
			}
			path := s.active.file.Name()
			kill(t, s)
			data, err := os.ReadFile(path)
			must(t, errors.Join(err, os.WriteFile(path, c.harm(data), 0o600)))

			s = open(t, dir, MinSize)
			if got := (ledger{}).drain(t, s); !slices.Equal(got, want) || s.State().Damaged != c.damaged {
				t.Errorf("got %q and %d damaged, want %q and %d", got, s.State().Damaged, want, c.damaged)
			}
			must(t, s.Close())
		})
	}
}

func TestAFullSpoolCountsWhatItDropsAndRecovers(t *testing.T) {
	const offered = 2000
	s, stored := open(t, t.TempDir(), MinSize), ledger{}
	for i := range offered {
		s.Append([]byte(numbered(i, 1000)))
	}
	full := s.State()
	if err := s.Sync(); !errors.Is(err, errFull) || full.Dropped == 0 || full.Pending+int(full.Dropped) != offered || full.Used > MinSize {
		t.Fatalf("%+v, %v", full, err)
	}
	stored.drain(t, s)
	s.Append([]byte("after"))
	if got := stored.drain(t, s); len(got) != full.Pending+1 {
		t.Errorf("stored %d records, want %d", len(got), full.Pending+1)
	}
	must(t, s.Close())
}

func TestASyncAtEachRotationKeepsASpareReady(t *testing.T) {
	s, rotations := open(t, t.TempDir(), MinSize), 0
	for i := range 600 {
		select {
		case <-s.Rotated():
			rotations++
			must(t, s.Sync())
		default:
		}
		if s.spare == nil {
			t.Fatalf("record %d would have to wait for a new segment", i)
		}
		s.Append([]byte(numbered(i, 1000)))
	}
	if rotations != 3 {
		t.Errorf("%d rotations, want 3", rotations)
	}
	must(t, s.Close())
}

func TestASegmentThatCannotBeWrittenDoesNotEndTheProcess(t *testing.T) {
	s := open(t, t.TempDir(), MinSize)
	must(t, s.active.file.Truncate(0)) // its pages now fault, as on a full copy-on-write disk
	s.Append([]byte("click"))
	if got := (ledger{}).drain(t, s); !slices.Equal(got, []string{"click"}) {
		t.Errorf("got %q", got)
	}
	must(t, s.Close())
}

func TestASpoolHasOneOwner(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir, MinSize)
	if _, err := Open(dir, MinSize); err == nil || !strings.Contains(err.Error(), dir) {
		t.Errorf("a second Open gives %v", err)
	}
	must(t, s.Close())
}

func TestANewerSegmentIsRefusedAndLeftAlone(t *testing.T) {
	path := filepath.Join(t.TempDir(), "abc.v3.clicks")
	must(t, os.WriteFile(path, []byte("from the future"), 0o600))
	_, err := Open(filepath.Dir(path), MinSize)
	if _, ok := errors.AsType[*store.NewerError](err); !ok || !strings.Contains(err.Error(), path) {
		t.Errorf("got %v", err)
	}
	if data, _ := os.ReadFile(path); !bytes.Equal(data, []byte("from the future")) {
		t.Errorf("the segment now holds %q", data)
	}
}
