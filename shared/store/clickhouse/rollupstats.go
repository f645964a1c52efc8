package clickhouse

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"waypost/shared/click"
	"waypost/shared/click/rollup"
)

// maxFetchedClicks bounds the single clicks that are fetched beside rollups. With more, ClickHouse counts everything itself.
const maxFetchedClicks = 150_000

// maxCountedNames bounds a query's memory, since visitors choose names such as referrers. It is checked
// after each rollup. With more distinct names, ClickHouse counts everything itself.
const maxCountedNames = 500_000

// errNoRollups says that a query must be answered from the clicks.
var errNoRollups = errors.New("rollups cannot answer the query")

// rollupReading accumulates the statistics of one query, from rollups and the clicks that they lack.
type rollupReading struct {
	store   *Analytics
	query   click.Query
	counter *rollup.Counter
	days    map[int64]*clickDay
	// uses lists the days by what is needed of their rollups, and fetched has each day's other clicks.
	uses    map[rollup.Use][]int64
	fetched map[int64][]click.Click
}

func (a *Analytics) statsFromRollups(ctx context.Context, q click.Query) (_ click.Stats, err error) {
	r := rollupReading{
		store: a, query: q, counter: rollup.NewCounter(q),
		uses: map[rollup.Use][]int64{}, fetched: map[int64][]click.Click{},
	}
	if !r.counter.UsesRollups() {
		return click.Stats{}, errNoRollups
	}
	if r.days, err = a.clickDays(ctx, q.Workspace, q.From.UnixMilli()/click.DayMillis, (q.To.UnixMilli()-1)/click.DayMillis); err != nil {
		return click.Stats{}, err
	}
	if few, err := r.selectsFew(ctx); few || err != nil {
		return click.Stats{}, cmp.Or(err, errNoRollups)
	}
	for _, step := range []func(context.Context) error{r.fetchClicks, r.countRollups} {
		if err := step(ctx); err != nil {
			return click.Stats{}, err
		}
	}
	for day := range r.fetched {
		if err := r.counter.AddClicks(r.takeClicks(day)); err != nil {
			return click.Stats{}, err
		}
	}
	return r.counter.Stats(), nil
}

// selectsFew reports whether ClickHouse counts the query's Links sooner than the rollups of the whole workspace are read.
func (r *rollupReading) selectsFew(ctx context.Context) (bool, error) {
	if r.query.Links == nil {
		return false, nil
	}
	var some, all int64
	for _, d := range r.days {
		all += d.Clicks
	}
	for ids := range slices.Chunk(r.query.Links, idsAtOnce) {
		if !rollup.FewOf(some, all) {
			break
		}
		var clicks int64
		query := sql("SELECT sum(clicks) FROM "+r.store.table(totalsTable)+" WHERE link IN ? AND link != ''", ids)
		if err := r.store.each(ctx, query, []any{&clicks}, func() error { return nil }); err != nil {
			return false, err
		}
		some += clicks
	}
	return rollup.FewOf(some, all), nil
}

// fetchClicks decides on each day's use, and reads the clicks that no useful rollup has.
func (r *rollupReading) fetchClicks(ctx context.Context) error {
	var ranges []clause
	var total int64
	for _, s := range r.chooseUses() {
		ranges, total = append(ranges, between(s.from, s.to)), total+s.clicks
	}
	if total > maxFetchedClicks || len(r.uses[rollup.Nothing]) == len(r.days) {
		return errNoRollups
	}
	if len(ranges) == 0 {
		return nil
	}
	owned, err := r.store.ofWorkspace(ctx, r.query.Workspace)
	if err != nil {
		return err
	}
	where := owned.and(anyOf(ranges)).and(between(r.query.From.UnixMilli(), r.query.To.UnixMilli()))
	return r.store.eachClick(ctx, where, func(c *click.Click) error {
		day := c.UnixMilli / click.DayMillis
		r.fetched[day] = append(r.fetched[day], *c)
		return nil
	})
}

// chooseUses sets r.uses, and returns the spans of the clicks that no useful rollup has.
// It joins the days between two rollups, because a condition for each would make a query slow, or too long.
func (r *rollupReading) chooseUses() (spans []span) {
	previousFetched := false
	for _, day := range slices.Sorted(maps.Keys(r.days)) {
		d := r.days[day]
		use := r.counter.Use(d.Header, d.missing > 0)
		r.uses[use] = append(r.uses[use], day)
		rest := span{from: d.end, to: (day + 1) * click.DayMillis, clicks: d.missing}
		if use == rollup.Nothing {
			rest.from, rest.clicks = day*click.DayMillis, d.Clicks+d.missing
		}
		switch {
		case use == rollup.Nothing && previousFetched:
			last := &spans[len(spans)-1]
			last.to, last.clicks = rest.to, last.clicks+rest.clicks
		case rest.clicks > 0:
			spans, previousFetched = append(spans, rest), true
		default:
			previousFetched = false
		}
	}
	return spans
}

func (r *rollupReading) countRollups(ctx context.Context) error {
	for use, columns := range map[rollup.Use]string{
		rollup.Totals: "totals, '', '', ''", rollup.Detail: "totals, quarters, visitors, ''", rollup.Columns: "totals, '', visitors, click_columns",
	} {
		// Only the rollups whose headers were read will do. Their successors may be stored beside them.
		wanted := map[int64]bool{}
		var keys []string
		for _, day := range r.uses[use] {
			d := r.days[day]
			wanted[day], keys = true, append(keys, fmt.Sprintf("(%d, %d, %d, %t, %d)", day, d.end, d.checksum, d.Open, rollup.Format()))
		}
		if len(keys) == 0 {
			continue
		}
		var day int64
		var read rollup.Rollup
		query := sql("SELECT day, "+columns+" FROM "+r.store.table(rollupsTable)+
			" WHERE workspace = ? AND (day, end, checksum, open, format) IN ("+strings.Join(keys, ", ")+")", r.query.Workspace)
		if err := r.store.each(ctx, query, []any{&day, &read.Totals, &read.Quarters, &read.Visitors, &read.Columns}, func() error {
			if !wanted[day] {
				return nil
			}
			delete(wanted, day)
			read.Header = r.days[day].Header
			err := r.counter.AddRollup(read, r.takeClicks(day))
			if err == nil && r.counter.Names() > r.store.maxNames {
				return errNoRollups
			}
			return err
		}); err != nil {
			return err
		}
		if len(wanted) > 0 {
			return errNoRollups
		}
	}
	return nil
}

// takeClicks removes a day from the fetched clicks, and returns a scan of it, or nil if it has none.
func (r *rollupReading) takeClicks(day int64) rollup.Scan {
	clicks := r.fetched[day]
	if clicks == nil {
		return nil
	}
	delete(r.fetched, day)
	return func(visit func(*click.Click)) error {
		for i := range clicks {
			visit(&clicks[i])
		}
		return nil
	}
}
