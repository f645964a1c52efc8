package spool

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"runtime/debug"
	"sync/atomic"
	"time"

	"github.com/edsrzf/mmap-go"

	"waypost/shared/secret"
)

// A segment is the file ID.vVERSION.clicks. Its id and version are in its name, where damage
// cannot reach them. Its first word holds the number of the first batch not yet stored, and that
// number's complement. That only saves resending, so it is never synced.
const (
	formatVersion = 2
	nameFormat    = "%s.v%d.clicks"
)

type segment struct {
	id   string
	file *os.File
	size int64
	// seed ties records to this segment, so no visitor can forge one inside a header that is spooled.
	seed    uint32
	created time.Time

	// mem is nil once the segment takes no more records and is synced.
	mem mmap.MMap
	// cursor holds the number of records in its high half and the offset of the next in its low half.
	cursor atomic.Uint64
	// batch is the number of the open batch, which began at the cursor cutAt. The spool's mu guards both.
	batch uint32
	cutAt uint64
}

func newSegment(id string, file *os.File, size int64) *segment {
	return &segment{id: id, file: file, size: size, seed: crc32.Checksum([]byte(id), castagnoli)}
}

func createSegment(dir string, size int64) (*segment, error) {
	id := secret.NewID()
	file, err := os.OpenFile(filepath.Join(dir, fmt.Sprintf(nameFormat, id, formatVersion)), os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	seg := newSegment(id, file, size)
	seg.cutAt = word
	seg.cursor.Store(word)
	// The blocks must exist: writing to a sparse mapping on a full disk is a fault, not an error.
	if err = errors.Join(allocate(file, size), syncDir(dir)); err == nil {
		seg.mem, err = mmap.Map(file, mmap.RDWR, 0)
	}
	if err != nil {
		return nil, errors.Join(err, seg.remove())
	}
	return seg, nil
}

// write adds a record, if there is room. Writers claim their places and then copy side by side.
func (s *segment) write(size int, parts [][]byte) (written bool) {
	cursor, ok := s.claim(size)
	if !ok {
		return false
	}
	// A copy-on-write file system can run out of space under allocated blocks.
	// That must cost this segment, not the process.
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() { written = recover() == nil }()
	writeRecord(s.mem[uint32(cursor):][:size], s.seed, s.batch, uint32(cursor>>32), parts)
	return true
}

func (s *segment) claim(size int) (cursor uint64, ok bool) {
	for {
		cursor = s.cursor.Load()
		if int(uint32(cursor))+size > len(s.mem) {
			return 0, false
		}
		if s.cursor.CompareAndSwap(cursor, cursor+1<<32+uint64(size)) {
			return cursor, true
		}
	}
}

// open is the number of records in the open batch.
func (s *segment) open() int { return int(s.cursor.Load()>>32 - s.cutAt>>32) }

func (s *segment) noteStored(batch uint32) error {
	_, err := s.file.WriteAt(binary.LittleEndian.AppendUint64(nil, uint64(^(batch+1))<<32|uint64(batch+1)), 0)
	return err
}

func firstUnstored(data []byte) uint32 {
	if len(data) < word || binary.LittleEndian.Uint32(data) != ^binary.LittleEndian.Uint32(data[4:]) {
		return 0
	}
	return binary.LittleEndian.Uint32(data)
}

func (s *segment) unmap() error {
	if s.mem == nil {
		return nil
	}
	return s.mem.Unmap()
}

func (s *segment) remove() error {
	return errors.Join(s.unmap(), s.file.Close(), os.Remove(s.file.Name()))
}

func syncDir(dir string) error {
	d, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(d.Sync(), d.Close())
}

// writeZeros allocates a file's blocks where the file system has no call for it.
func writeZeros(file *os.File, size int64) error {
	zeros := make([]byte, 1<<16)
	for ; size > 0; size -= int64(len(zeros)) {
		if _, err := file.Write(zeros[:min(size, int64(len(zeros)))]); err != nil {
			return err
		}
	}
	return nil
}
