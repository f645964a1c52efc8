package rollup

import (
	"cmp"
	"encoding/binary"
	"slices"

	"waypost/shared/background"
	"waypost/shared/click"
)

const (
	minuteMillis  = 60 * 1000
	minutesPerDay = click.DayMillis / minuteMillis
)

// A click's head is its minute of the day, and two flags.
const (
	headSize   = 2
	minuteMask = 1<<11 - 1
	botFlag    = 1 << 11
	// firstFlag marks each person's first click. So the nth flag belongs to the nth visitor of Rollup.Visitors.
	firstFlag = 1 << 12
)

// table is Rollup.Columns: a day's clicks in the order of their visitors and minutes, one column after another.
// The first has the heads. Each of click.Dimensions then has the codes of the clicks' names, which number that
// dimension's names in the order of Rollup.Totals. The number of names decides a column's width.
type table struct {
	heads   []byte
	columns []column
	// codes holds one column at a time, and kept is 1 for each click that a query keeps.
	codes []uint32
	kept  []uint8
}

// column is little-endian numbers of one width: 0, 1, 2 or 4 bytes.
type column struct {
	width int
	bytes []byte
}

func widthFor(names int) int {
	switch {
	case names <= 1:
		return 0
	case names <= 1<<8:
		return 1
	case names <= 1<<16:
		return 2
	}
	return 4
}

// load cuts encoded into its columns, given how many names each dimension has.
func (t *table) load(encoded []byte, clicks int, names []int) error {
	size := headSize
	for _, count := range names {
		size += widthFor(count)
	}
	if len(encoded) != clicks*size {
		return errDamaged
	}
	t.heads, encoded, t.columns = encoded[:clicks*headSize], encoded[clicks*headSize:], t.columns[:0]
	for _, count := range names {
		width := widthFor(count)
		t.columns, encoded = append(t.columns, column{width, encoded[:clicks*width]}), encoded[clicks*width:]
	}
	t.codes, t.kept = slices.Grow(t.codes[:0], clicks)[:clicks], slices.Grow(t.kept[:0], clicks)[:clicks]
	return nil
}

func (t *table) head(i int) uint16 { return binary.LittleEndian.Uint16(t.heads[i*headSize:]) }

// read fills t.codes with a dimension's column, which must hold only codes of so many names.
func (t *table) read(dimension, names int) error {
	if int(t.columns[dimension].decode(t.codes)) >= names {
		return errDamaged
	}
	return nil
}

// decode fills codes, and returns the highest.
func (c column) decode(codes []uint32) (highest uint32) {
	switch c.width {
	case 0:
		clear(codes)
	case 1:
		for i, code := range c.bytes[:len(codes)] {
			codes[i], highest = uint32(code), max(highest, uint32(code))
		}
	case 2:
		for i := range codes {
			code := uint32(c.bytes[2*i+1])<<8 | uint32(c.bytes[2*i])
			codes[i], highest = code, max(highest, code)
		}
	default:
		for i := range codes {
			code := binary.LittleEndian.Uint32(c.bytes[4*i:])
			codes[i], highest = code, max(highest, code)
		}
	}
	return highest
}

func (c *column) append(code uint32) {
	for i := range c.width {
		c.bytes = append(c.bytes, byte(code>>(8*i)))
	}
}

// widen rewrites a column of so many codes with another width.
func (c *column) widen(width, length int) {
	codes := make([]uint32, length)
	c.decode(codes)
	*c = column{width: width}
	for _, code := range codes {
		c.append(code)
	}
}

// tableBuilder collects a table's clicks in the order in which they come.
type tableBuilder struct {
	clicks  []tableClick
	columns []column
}

type tableClick struct {
	visitor uint64
	// index is the click's place in the builder's columns.
	index uint32
	head  uint16
}

// add takes a click, and its row among the names in each dimension.
func (b *tableBuilder) add(c *click.Click, names *names, rows []int) {
	if b.columns == nil {
		b.columns = make([]column, len(rows))
	}
	for dimension, row := range rows {
		column, code := &b.columns[dimension], names.rows[row].code
		if width := widthFor(int(code) + 1); width > column.width {
			column.widen(width, len(b.clicks))
		}
		column.append(code)
	}
	head := uint16(c.UnixMilli % click.DayMillis / minuteMillis)
	if c.Bot {
		head |= botFlag
	}
	b.clicks = append(b.clicks, tableClick{c.Visitor, uint32(len(b.clicks)), head})
}

func (b *tableBuilder) encode() []byte {
	var turns background.Turns
	defer turns.Close()
	// By their heads, a person's clicks come before those of a bot with the same hash.
	background.SortFunc(b.clicks, turns.Pause, func(a, b tableClick) int {
		if a.visitor != b.visitor {
			return cmp.Compare(a.visitor, b.visitor)
		}
		return int(a.head) - int(b.head)
	})
	size := headSize
	for _, column := range b.columns {
		size += column.width
	}
	encoded := make([]byte, 0, size*len(b.clicks))
	for i, c := range b.clicks {
		if c.head&botFlag == 0 && (i == 0 || b.clicks[i-1].visitor != c.visitor) {
			c.head |= firstFlag
		}
		encoded = binary.LittleEndian.AppendUint16(encoded, c.head)
	}
	for _, column := range b.columns {
		for i, c := range b.clicks {
			if i%4096 == 0 {
				turns.Pause()
			}
			for at := range column.width {
				encoded = append(encoded, column.bytes[int(c.index)*column.width+at])
			}
		}
	}
	return encoded
}
