package spool

import (
	"encoding/binary"
	"hash/crc32"
	"sync/atomic"
	"unsafe"
)

// A record starts on a multiple of 8 and is, in little-endian:
//
//	checksum  uint32  CRC-32C of batch, serial and payload, seeded by the segment's id
//	length    uint32  of batch, serial and payload
//	batch     uint32  the batch it belongs to
//	serial    uint32  its place in the segment, which tells how many records a gap held
//	payload
//
// Each record names its batch, so damage to one cannot move others into another batch.
const (
	word         = 8
	recordHeader = 2 * word
	// MaxPayload is the most that one record holds.
	MaxPayload = 4096
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

type record struct {
	batch, serial uint32
	payload       []byte
	// from and to are its offsets in the bytes scanned.
	from, to int
}

func recordSize(payload int) int { return (recordHeader + payload + word - 1) &^ (word - 1) }

// writeRecord fills dst, which is zeroed and aligned. The first word goes in last and
// at once, so a record that a kill cut short starts with zero and is not taken for damage.
func writeRecord(dst []byte, seed, batch, serial uint32, parts [][]byte) {
	binary.LittleEndian.PutUint32(dst[word:], batch)
	binary.LittleEndian.PutUint32(dst[word+4:], serial)
	end := recordHeader
	for _, part := range parts {
		end += copy(dst[end:], part)
	}
	var first [word]byte
	binary.LittleEndian.PutUint32(first[:], crc32.Update(seed, castagnoli, dst[word:end]))
	binary.LittleEndian.PutUint32(first[4:], uint32(end-word))
	atomic.StoreUint64((*uint64)(unsafe.Pointer(&dst[0])), binary.NativeEndian.Uint64(first[:]))
}

// scan calls visit for each intact record in data, and steps over everything else. If more
// data is to come it stops where a record might reach past the end, and returns that offset.
func scan(data []byte, seed uint32, more bool, visit func(record)) (at int) {
	room := recordHeader
	if more {
		room = recordSize(MaxPayload)
	}
	for at+room <= len(data) {
		length := int(binary.LittleEndian.Uint32(data[at+4:]))
		end := at + word + length
		if length < word || length > word+MaxPayload || end > len(data) ||
			crc32.Update(seed, castagnoli, data[at+word:end]) != binary.LittleEndian.Uint32(data[at:]) {
			at += word
			continue
		}
		next := at + recordSize(length-word)
		visit(record{
			batch: binary.LittleEndian.Uint32(data[at+word:]), serial: binary.LittleEndian.Uint32(data[at+word+4:]),
			payload: data[at+recordHeader : end], from: at, to: min(next, len(data)),
		})
		at = next
	}
	return at
}
