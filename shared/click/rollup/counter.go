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
	// links is the query's Links, or nil for all. groups has the groups of each link that is in any.
	links  map[string]bool
	groups map[string][]int
	// sums has the figures of the whole query, and then those of each group.
	sums []sums
	// wanted says of the first rows of names whether the query keeps clicks with that name.
	wanted []bool
	// table keeps its memory from day to day.
	table table
}

// sums points at the figures of a whole query or of one group.
type sums struct {
	clicks, visitors *int64
	series           []click.Point
}

// slotsPerSeries numbers the points of several series as the slots of visits.
const slotsPerSeries = click.MaxPoints + 1

// NewCounter returns a counter that has no day yet.
func NewCounter(q click.Query) *Counter {
	n := &Counter{
		query: q, from: q.From.UnixMilli(), to: q.To.UnixMilli(), starts: q.Starts(), links: q.LinkSet(), groups: q.GroupsByLink(),
		stats: q.NewStats(), names: newNames(), visitors: visitorSet{limit: visitsInMemory},
	}
	n.sums = []sums{{&n.stats.Clicks, &n.stats.Visitors, n.stats.Series}}
	for i := range n.stats.Groups {
		group := &n.stats.Groups[i]
		n.sums = append(n.sums, sums{&group.Clicks, &group.Visitors, group.Series})
	}
	return n
}

// UsesRollups reports whether the query is one that rollups can answer: any of a workspace whose series is cut at full minutes.
func (n *Counter) UsesRollups() bool {
	return n.query.Link == "" && !slices.ContainsFunc(n.starts, inMinute)
}

// usesSums reports whether a rollup's sums can answer the query: all the links, with no filter and no group, by the hour or longer.
func (n *Counter) usesSums() bool {
	q := &n.query
	return q.Links == nil && len(q.Filters) == 0 && len(q.Groups) == 0 && q.Interval != click.Minute && !slices.ContainsFunc(n.starts, inQuarter)
}

func inQuarter(millis int64) bool { return millis%QuarterMillis != 0 }

func inMinute(millis int64) bool { return millis%minuteMillis != 0 }

// FewOf reports whether some clicks are so few among all of a workspace's that reading them singly beats reading the columns of all.
func FewOf(some, all int64) bool { return some*16 < all }

// Use is what a query needs of a rollup.
type Use int

// The uses. With Nothing, the day's clicks must be counted. The others need Rollup.Totals.
// Detail also needs Quarters and Visitors, and Columns needs Columns and Visitors.
const (
	Nothing Use = iota
	Totals
	Detail
	Columns
)

// Use says what the query needs of a rollup. incomplete says that its day has clicks which it lacks.
func (n *Counter) Use(h Header, incomplete bool) Use {
	cutsStart, cutsEnd := n.from > h.First, n.to <= h.Last
	switch {
	case !n.UsesRollups(), h.Clicks == 0, h.TooLarge, incomplete && !h.Open, cutsStart && inMinute(n.from), cutsEnd && inMinute(n.to):
		return Nothing
	case !n.usesSums(), cutsStart && inQuarter(n.from), cutsEnd && inQuarter(n.to):
		if h.hasColumns() {
			return Columns
		}
		return Nothing
	case cutsStart, cutsEnd, incomplete:
		return Detail
	}
	return Totals
}

// AddClicks counts those of a day's clicks that the query keeps. It may scan more than once.
func (n *Counter) AddClicks(scan Scan) error { return n.addClicks(scan, summedDay{}) }

// AddRollup counts a day from a rollup of which the query has a Use, and from the clicks that it lacks, which may be nil.
func (n *Counter) AddRollup(r Rollup, missing Scan) error {
	if n.Use(r.Header, false) == Columns {
		return n.addColumns(r, missing)
	}
	day, totals := r.Day*click.DayMillis, decoder{rest: r.Totals}
	n.addSeries(day, &totals)
	if err := n.addRankings(r, &totals); err != nil || missing == nil {
		return err
	}
	return n.addClicks(missing, summedDay{start: day, counted: r.Visitors})
}

// summedDay is what a rollup knows of the visitors of a day that has further clicks.
type summedDay struct {
	start int64
	// counted lists visitors who are counted already. addVisits, if set, adds visits that are not to n.visitors.
	counted   visitorList
	addVisits func()
}

// addClicks counts clicks, and their visitors together with those of the day's rollup.
func (n *Counter) addClicks(scan Scan, day summedDay) error {
	for first, more := true, true; more; first = false {
		if err := scan(func(c *click.Click) {
			if n.query.Keeps(c) && (n.links == nil || n.links[c.Link]) {
				n.addClick(c, first)
			}
		}); err != nil {
			return err
		}
		if day.addVisits != nil {
			day.addVisits()
		}
		var visits []visit
		visits, more = n.visitors.endPass()
		for i, v := range visits {
			series, point := v.slot/slotsPerSeries, v.slot%slotsPerSeries
			if !day.counted.has(v.visitor, n.quartersOfPoint(day.start, point)) {
				n.sums[series].series[point].Visitors++
			}
			if previous(visits, i) < series*slotsPerSeries && !day.counted.has(v.visitor, quartersOf(day.start, n.from, n.to)) {
				*n.sums[series].visitors++
			}
		}
	}
	return nil
}

// addClick notes a click's visitor and, in the first pass over its day, counts it.
func (n *Counter) addClick(c *click.Click, firstPass bool) {
	point, groups := n.pointAt(c.UnixMilli), n.groups[c.Link]
	if firstPass {
		var one clicks
		one.add(c.Bot, 1)
		n.addToPoint(point, one)
		n.names.add(c)
		for _, group := range groups {
			n.sums[1+group].addClick(point)
		}
	}
	if !c.Bot {
		n.addVisit(c.Visitor, point, groups)
	}
}

func (s *sums) addClick(point int) {
	*s.clicks++
	s.series[point].Clicks++
}

func (n *Counter) addVisit(visitor uint64, point int, groups []int) {
	n.visitors.add(visit{visitor, point})
	for _, group := range groups {
		n.visitors.add(visit{visitor, (1+group)*slotsPerSeries + point})
	}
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

// LinkClicks returns the clicks of each link that has any in the days given.
func (n *Counter) LinkClicks() map[string]int64 {
	clicks := map[string]int64{}
	for id, row := range n.names.index[indexOf(click.Link)] {
		if kept := n.kept(n.names.rows[row].clicks); kept > 0 {
			clicks[id] = kept
		}
	}
	return clicks
}

func indexOf(d click.Dimension) int { return slices.Index(click.Dimensions(), d) }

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
