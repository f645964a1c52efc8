package rollup

import (
	"maps"
	"slices"
	"time"

	"waypost/shared/click"
)

// maxCells bounds the counts of one name in one quarter that a rollup holds, and with them its memory.
const maxCells = 2 << 20

// Build sums the clicks of one day. It scans once for every one to two million visitors, and each scan must give the same clicks.
func Build(day int64, now time.Time, scan Scan) (Rollup, error) {
	b := builder{
		Rollup: Rollup{Header: Header{Day: day, Open: IsOpen(day, now)}},
		names:  newNames(), visitors: visitorSet{limit: visitsInMemory},
	}
	for pass, more := 0, true; more && !b.TooLarge; pass++ {
		if err := scan(func(c *click.Click) {
			quarter := int(c.UnixMilli % click.DayMillis / QuarterMillis)
			if pass == 0 {
				b.add(c, quarter)
			}
			if !c.Bot {
				b.visitors.add(visit{c.Visitor, quarter})
			}
		}); err != nil {
			return Rollup{}, err
		}
		more = b.addVisits()
	}
	if b.TooLarge {
		return Rollup{Header: b.Header}, nil
	}
	b.Totals, b.Quarters = b.encodeTotals(), b.encodeQuarters()
	if b.hasColumns() {
		b.Columns = b.table.encode()
	}
	return b.Rollup, nil
}

type builder struct {
	Rollup
	names    names
	visitors visitorSet
	quarters [quartersPerDay]quarterSums
	cells    int
	table    tableBuilder
}

type quarterSums struct {
	clicks
	// cells counts clicks by 2 × a name's row + 1 for bots.
	cells map[uint32]uint32
	// visitors counts by 1 + the quarter in which they came before.
	visitors [quartersPerDay + 1]int
}

func (b *builder) add(c *click.Click, quarter int) {
	if b.Clicks++; b.Clicks == 1 {
		b.First = c.UnixMilli
	}
	b.First, b.Last = min(b.First, c.UnixMilli), max(b.Last, c.UnixMilli)
	if b.TooLarge = b.cells > maxCells; b.TooLarge {
		return
	}
	q := &b.quarters[quarter]
	if q.cells == nil {
		q.cells = map[uint32]uint32{}
	}
	q.add(c.Bot, 1)
	b.cells -= len(q.cells)
	rows := b.names.add(c)
	if b.hasColumns() {
		b.table.add(c, &b.names, rows)
	} else {
		b.table = tableBuilder{}
	}
	for _, row := range rows {
		cell := 2 * uint32(row)
		if c.Bot {
			cell++
		}
		q.cells[cell]++
	}
	b.cells += len(q.cells)
}

// addVisits ends a pass, and reports whether the day needs another.
func (b *builder) addVisits() bool {
	visits, more := b.visitors.endPass()
	for i, v := range visits {
		b.quarters[v.slot].visitors[1+previous(visits, i)]++
		if b.Open {
			b.Visitors = visitorList(b.Visitors).append(v)
		}
	}
	return more
}

func (b *builder) encodeTotals() []byte {
	var quarters, visitors []byte
	var quarterRows, visitorRows int
	for i := range b.quarters {
		q := &b.quarters[i]
		if q.clicks != (clicks{}) {
			quarters, quarterRows = appendRow(quarters, i, int(q.people), int(q.bots)), quarterRows+1
		}
		for before, count := range q.visitors {
			if count > 0 {
				visitors, visitorRows = appendRow(visitors, i, before, count), visitorRows+1
			}
		}
	}
	totals := slices.Concat(appendRow(nil, quarterRows), quarters, appendRow(nil, visitorRows), visitors, appendRow(nil, len(b.names.rows)))
	for _, row := range b.names.rows {
		totals = append(appendRow(totals, row.dimension, len(row.name)), row.name...)
		totals = appendRow(totals, int(row.people), int(row.bots))
	}
	return totals
}

func (b *builder) encodeQuarters() (encoded []byte) {
	for i := range b.quarters {
		cells := b.quarters[i].cells
		for _, cell := range slices.Sorted(maps.Keys(cells)) {
			encoded = appendRow(encoded, i, int(cell), int(cells[cell]))
		}
	}
	return encoded
}
