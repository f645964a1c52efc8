package rollup

import (
	"slices"

	"waypost/shared/click"
)

// Counter answers one query from the days that it is given, each once, as clicks or as a rollup.
type Counter struct {
	query    click.Query
	from, to int64
	starts   []int64
	stats    click.Stats
	names    names
	visitors visitorSet
}

// NewCounter returns a counter that has no day yet.
func NewCounter(q click.Query) *Counter {
	starts := q.Starts()
	return &Counter{
		query: q, from: q.From.UnixMilli(), to: q.To.UnixMilli(), starts: starts,
		stats: click.NewStats(starts), names: newNames(), visitors: visitorSet{limit: visitsInMemory},
	}
}

// UsesRollups reports whether the query is one that rollups can answer: a whole workspace, with no filter, by the hour or longer.
func (n *Counter) UsesRollups() bool {
	return n.query.Link == "" && n.query.Links == nil && len(n.query.Filters) == 0 && n.query.Interval != click.Minute && !slices.ContainsFunc(n.starts, inQuarter)
}

func inQuarter(millis int64) bool { return millis%QuarterMillis != 0 }

// Use is what a query needs of a rollup.
type Use int

// The uses. With Nothing, the day's clicks must be counted. Totals needs only Rollup.Totals, and Detail every part.
const (
	Nothing Use = iota
	Totals
	Detail
)

// Use says what the query needs of a rollup. incomplete says that its day has clicks which it lacks.
func (n *Counter) Use(h Header, incomplete bool) Use {
	cutsStart, cutsEnd := n.from > h.First, n.to <= h.Last
	switch {
	case !n.UsesRollups(), h.Clicks == 0, h.TooLarge, incomplete && !h.Open, cutsStart && inQuarter(n.from), cutsEnd && inQuarter(n.to):
		return Nothing
	case cutsStart, cutsEnd, incomplete:
		return Detail
	}
	return Totals
}

// AddClicks counts those of a day's clicks that the query keeps. It may scan more than once.
func (n *Counter) AddClicks(scan Scan) error { return n.addClicks(scan, 0, nil) }

// AddRollup counts a day from a rollup of which the query has a Use, and from the clicks that it lacks, which may be nil.
func (n *Counter) AddRollup(r Rollup, missing Scan) error {
	day, totals := r.Day*click.DayMillis, decoder{rest: r.Totals}
	n.addSeries(day, &totals)
	if err := n.addRankings(r, &totals); err != nil || missing == nil {
		return err
	}
	return n.addClicks(missing, day, r.Visitors)
}

// addClicks counts clicks, and those of their visitors that are not in the list of the day that starts then.
func (n *Counter) addClicks(scan Scan, day int64, counted visitorList) error {
	for first, more := true, true; more; first = false {
		if err := scan(func(c *click.Click) {
			if !n.query.Keeps(c) {
				return
			}
			point := n.pointAt(c.UnixMilli)
			if first {
				var one clicks
				one.add(c.Bot, 1)
				n.addToPoint(point, one)
				n.names.add(c)
			}
			if !c.Bot {
				n.visitors.add(visit{c.Visitor, point})
			}
		}); err != nil {
			return err
		}
		var visits []visit
		visits, more = n.visitors.endPass()
		for i, v := range visits {
			if !counted.has(v.visitor, n.quartersOfPoint(day, v.slot)) {
				n.stats.Series[v.slot].Visitors++
			}
			if previous(visits, i) < 0 && !counted.has(v.visitor, quartersOf(day, n.from, n.to)) {
				n.stats.Visitors++
			}
		}
	}
	return nil
}

func (n *Counter) addSeries(day int64, totals *decoder) {
	wanted := quartersOf(day, n.from, n.to)
	for range totals.rows() {
		quarter, sum := totals.below(quartersPerDay), clicks{totals.count(), totals.count()}
		if wanted.has(quarter) {
			n.addToPoint(n.pointAt(day+int64(quarter)*QuarterMillis), sum)
		}
	}
	for range totals.rows() {
		quarter, before, visitors := totals.below(quartersPerDay), totals.below(quartersPerDay)-1, totals.count()
		if !wanted.has(quarter) {
			continue
		}
		if !wanted.has(before) {
			n.stats.Visitors += visitors
		}
		if point := n.pointAt(day + int64(quarter)*QuarterMillis); !n.quartersOfPoint(day, point).has(before) {
			n.stats.Series[point].Visitors += visitors
		}
	}
}

func (n *Counter) addRankings(r Rollup, totals *decoder) error {
	whole := n.from <= r.First && r.Last < n.to
	rows := make([]int, totals.rows())
	for i := range rows {
		rows[i] = n.names.row(totals.below(len(n.names.index)), totals.bytes())
		if people, bots := totals.count(), totals.count(); whole {
			n.names.rows[rows[i]].add(false, people)
			n.names.rows[rows[i]].add(true, bots)
		}
	}
	if totals.err != nil || whole {
		return totals.err
	}
	wanted, cells := quartersOf(r.Day*click.DayMillis, n.from, n.to), decoder{rest: r.Quarters}
	for len(cells.rest) > 0 {
		if quarter, cell, count := cells.below(quartersPerDay), cells.below(2*len(rows)), cells.count(); cells.err == nil && wanted.has(quarter) {
			n.names.rows[rows[cell/2]].add(cell%2 == 1, count)
		}
	}
	return cells.err
}

func (n *Counter) addToPoint(point int, sum clicks) {
	kept := n.kept(sum)
	n.stats.Clicks += kept
	n.stats.Bots += kept - sum.people
	n.stats.Series[point].Clicks += kept
}

// kept returns how many of the clicks the query counts.
func (n *Counter) kept(sum clicks) int64 {
	if n.query.ExcludeBots {
		return sum.people
	}
	return sum.people + sum.bots
}

func (n *Counter) pointAt(millis int64) int {
	after, _ := slices.BinarySearch(n.starts, millis+1)
	return after - 1
}

// quartersOfPoint returns the quarters of a day that are in the query's range and in one point of its series.
func (n *Counter) quartersOfPoint(day int64, point int) span {
	end := n.to
	if point+1 < len(n.starts) {
		end = n.starts[point+1]
	}
	return quartersOf(day, max(n.from, n.starts[point]), end)
}

// quartersOf returns the quarters of the day that a range of Unix milliseconds touches.
func quartersOf(day, from, to int64) span {
	return span{int(max(from-day, 0) / QuarterMillis), int((min(to-day, click.DayMillis) + QuarterMillis - 1) / QuarterMillis)}
}

// Names returns how many distinct names the counter holds, in all dimensions. Each takes about 100 bytes.
func (n *Counter) Names() int { return len(n.names.rows) }

// Stats returns the statistics of the days given.
func (n *Counter) Stats() click.Stats {
	ranks := make([][]click.Rank, len(n.names.index))
	for _, row := range n.names.rows {
		if kept := n.kept(row.clicks); kept > 0 {
			ranks[row.dimension] = append(ranks[row.dimension], click.Rank{Name: row.name, Clicks: kept})
		}
	}
	for i, d := range click.Dimensions() {
		n.stats.SetRanking(d, ranks[i])
	}
	return n.stats
}
