package rollup

import (
	"slices"

	"waypost/shared/background"
	"waypost/shared/click"
)

// columnDay counts one day of a query from a rollup's columns.
type columnDay struct {
	*Counter
	// rows has, for each dimension, the counter's row of the name with each code.
	rows [][]int
	// points has the point of the series that each minute is in, or -1 outside the range.
	points [minuteMask + 1]int
	// groupsOf has the groups of the link with each code.
	groupsOf [][]int
	turns    background.Turns
}

// addColumns counts a day from a rollup's columns, and from the clicks that it lacks, which may be nil.
func (n *Counter) addColumns(r Rollup, missing Scan) error {
	d := columnDay{Counter: n}
	defer d.turns.Close()
	if err := d.load(r); err != nil {
		return err
	}
	for _, step := range []func() error{d.selectClicks, d.addRankings, d.readLinks} {
		if err := step(); err != nil {
			return err
		}
	}
	if missing == nil || !r.Open {
		d.addSeries(true)
		return nil
	}
	// Those who came since may have come before, so the visitors are told apart by their hashes.
	d.addSeries(false)
	hashes := visitorList(r.Visitors).hashes()
	if len(hashes) != d.people() {
		return errDamaged
	}
	return n.addClicks(missing, summedDay{addVisits: func() { d.addVisits(hashes) }})
}

func (d *columnDay) load(r Rollup) error {
	totals := decoder{rest: r.Totals}
	for range 2 { // the tables of clicks and visitors by the quarter
		for range 3 * totals.rows() {
			totals.count()
		}
	}
	d.rows = make([][]int, len(d.names.index))
	counts := make([]int, len(d.rows))
	for range totals.rows() {
		dimension := totals.below(len(d.rows))
		d.rows[dimension] = append(d.rows[dimension], d.names.row(dimension, totals.bytes()))
		counts[dimension]++
		totals.count()
		totals.count()
	}
	if totals.err != nil {
		return totals.err
	}
	for minute := range d.points {
		// The range cuts the day's clicks only at full minutes, so any other minute that it touches counts whole.
		start := r.Day*click.DayMillis + int64(minute)*minuteMillis
		if d.points[minute] = -1; minute < minutesPerDay && start+minuteMillis > d.from && start < d.to {
			d.points[minute] = d.pointAt(start)
		}
	}
	return d.table.load(r.Columns, int(r.Clicks), counts)
}

// selectClicks marks the clicks that the query keeps.
func (d *columnDay) selectClicks() error {
	var wanted [2 * botFlag]uint8
	for minute, point := range d.points {
		if point < 0 {
			continue
		}
		if wanted[minute] = 1; !d.query.ExcludeBots {
			wanted[minute|botFlag] = 1
		}
	}
	for i := range d.table.kept {
		d.table.kept[i] = wanted[d.table.head(i)&(minuteMask|botFlag)]
	}
	d.judgeNames()
	for dimension := range d.rows {
		if err := d.keepWanted(dimension); err != nil {
			return err
		}
	}
	return nil
}

// judgeNames extends n.wanted to the names that are new, so that each is judged once and not on every day.
func (n *Counter) judgeNames() {
	dimensions := click.Dimensions()
	for _, row := range n.names.rows[len(n.wanted):] {
		d := dimensions[row.dimension]
		n.wanted = append(n.wanted, (d != click.Link || n.links == nil || n.links[row.name]) &&
			!slices.ContainsFunc(n.query.Filters, func(f click.Filter) bool { return f.Dimension == d && !f.Matches(row.name) }))
	}
}

// keepWanted unmarks the clicks whose name in a dimension the query does not want.
func (d *columnDay) keepWanted(dimension int) error {
	wanted := make([]uint8, len(d.rows[dimension]))
	for code, row := range d.rows[dimension] {
		if d.wanted[row] {
			wanted[code] = 1
		}
	}
	if !slices.Contains(wanted, 0) {
		return nil
	}
	if err := d.read(dimension); err != nil {
		return err
	}
	kept := d.table.kept[:len(d.table.codes)]
	for i, code := range d.table.codes {
		kept[i] &= wanted[code]
	}
	return nil
}

func (d *columnDay) read(dimension int) error {
	d.turns.Pause()
	return d.table.read(dimension, len(d.rows[dimension]))
}

// addRankings counts all kept clicks as people's, since no ranking tells them from bots'.
func (d *columnDay) addRankings() error {
	var all int64
	kept := d.table.kept[:len(d.table.codes)]
	for _, one := range kept {
		all += int64(one)
	}
	for dimension, rows := range d.rows {
		if len(rows) == 1 {
			d.names.rows[rows[0]].add(false, all)
			continue
		}
		if err := d.read(dimension); err != nil {
			return err
		}
		counts := make([]uint32, len(rows))
		for i, code := range d.table.codes {
			counts[code] += uint32(kept[i])
		}
		for code, row := range rows {
			d.names.rows[row].add(false, int64(counts[code]))
		}
	}
	return nil
}

// readLinks leaves the clicks' links in the table's codes, and finds their groups. Without groups it does nothing.
func (d *columnDay) readLinks() error {
	if len(d.groups) == 0 {
		return nil
	}
	dimension := indexOf(click.Link)
	for _, row := range d.rows[dimension] {
		d.groupsOf = append(d.groupsOf, d.groups[d.names.rows[row].name])
	}
	return d.read(dimension)
}

func (d *columnDay) groupsAt(i int) []int {
	if d.groupsOf == nil {
		return nil
	}
	return d.groupsOf[d.table.codes[i]]
}

// lastVisit is whom a series counted last, and in which point. A person's clicks lie together in order of time, so that finds each visit once.
type lastVisit struct{ person, point int }

func (last *lastVisit) count(s *sums, person, point int) {
	if last.person != person {
		*s.visitors++
	} else if last.point == point {
		return
	}
	s.series[point].Visitors++
	*last = lastVisit{person, point}
}

// addSeries counts the kept clicks into the sums and series, and their visitors if asked.
func (d *columnDay) addSeries(withVisitors bool) {
	last, person := slices.Repeat([]lastVisit{{person: -1}}, len(d.sums)), 0
	for i, kept := range d.table.kept {
		if i%(1<<15) == 0 {
			d.turns.Pause()
		}
		head := d.table.head(i)
		if person += int(head & firstFlag / firstFlag); kept == 0 {
			continue
		}
		point, visited := d.points[head&minuteMask], withVisitors && head&botFlag == 0
		d.stats.Bots += int64(head & botFlag / botFlag)
		if d.sums[0].addClick(point); visited {
			last[0].count(&d.sums[0], person, point)
		}
		for _, group := range d.groupsAt(i) {
			if d.sums[1+group].addClick(point); visited {
				last[1+group].count(&d.sums[1+group], person, point)
			}
		}
	}
}

func (d *columnDay) people() (count int) {
	for i := range d.table.kept {
		count += int(d.table.head(i) & firstFlag / firstFlag)
	}
	return count
}

// addVisits adds the visits of the kept clicks to the counter's set, given the hash of each person.
func (d *columnDay) addVisits(hashes []uint64) {
	person := -1
	for i, kept := range d.table.kept {
		head := d.table.head(i)
		if person += int(head & firstFlag / firstFlag); kept == 1 && head&botFlag == 0 && person >= 0 {
			d.addVisit(hashes[person], d.points[head&minuteMask], d.groupsAt(i))
		}
	}
}
