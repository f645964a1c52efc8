package rollup

import (
	"encoding/binary"
	"errors"
	"slices"
	"sort"
)

// A rollup's parts are rows of unsigned varints.
//
// Totals is three tables, each after its number of rows:
//
//	quarter, people's clicks, bots' clicks
//	quarter, 1 + the visitors' previous quarter or 0, visitors
//	dimension, length of the name, the name's bytes, people's clicks, bots' clicks
//
// The second gives the distinct visitors of any run of quarters: those in it whose previous quarter is before it.
//
// Quarters is rows of: quarter, 2 × the name's row in Totals + 1 for bots, clicks.
//
// Visitors is sorted records of fixed size: the visitor's hash and a quarter.
//
// Columns is described with the type table.
const visitSize = 8 + 1

var errDamaged = errors.New("a rollup of clicks is damaged")

func appendRow(b []byte, values ...int) []byte {
	for _, value := range values {
		b = binary.AppendUvarint(b, uint64(value))
	}
	return b
}

// decoder reads varints. After an error it returns zeros.
type decoder struct {
	rest []byte
	err  error
}

// below reads a number that must be less than limit.
func (d *decoder) below(limit int) int {
	value, size := binary.Uvarint(d.rest)
	if size <= 0 || value >= uint64(limit) {
		d.rest, d.err = nil, errDamaged
		return 0
	}
	d.rest = d.rest[size:]
	return int(value)
}

func (d *decoder) count() int64 { return int64(d.below(1 << 48)) }

// rows reads the length of a table.
func (d *decoder) rows() int { return d.below(len(d.rest)) }

func (d *decoder) bytes() []byte {
	length := d.below(len(d.rest))
	text := d.rest[:min(length, len(d.rest))]
	d.rest = d.rest[len(text):]
	return text
}

// visitorList is Rollup.Visitors.
type visitorList []byte

func (l visitorList) append(v visit) visitorList {
	return append(binary.BigEndian.AppendUint64(l, v.visitor), byte(v.slot))
}

// hashes returns each visitor once, in order.
func (l visitorList) hashes() []uint64 {
	hashes := make([]uint64, len(l)/visitSize)
	for i := range hashes {
		hashes[i] = binary.BigEndian.Uint64(l[i*visitSize:])
	}
	return slices.Compact(hashes)
}

// has reports whether the visitor came in one of the quarters.
func (l visitorList) has(visitor uint64, quarters span) bool {
	at := func(i int) visit { return visit{binary.BigEndian.Uint64(l[i*visitSize:]), int(l[i*visitSize+8])} }
	count := len(l) / visitSize
	i := sort.Search(count, func(i int) bool { return at(i).compare(visit{visitor, quarters.from}) >= 0 })
	return i < count && at(i).visitor == visitor && at(i).slot < quarters.to
}

// span is the quarters of a day from one up to another.
type span struct{ from, to int }

func (s span) has(quarter int) bool { return s.from <= quarter && quarter < s.to }
