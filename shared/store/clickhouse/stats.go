package clickhouse

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/ClickHouse/clickhouse-go/v2"
	"golang.org/x/sync/errgroup"

	"waypost/shared/click"
)

const (
	// idsAtOnce keeps a list of ids well below the server's limit on the length of a query.
	idsAtOnce = 4000
	// clicksAtOnce bounds the memory in which the server tells visitors apart, unless one day has more.
	clicksAtOnce = 500_000
	// queriesAtOnce is how many of the driver's connections one reading takes.
	queriesAtOnce = 3
)

// Stats answers a query from rollups if it can, and otherwise has ClickHouse count the clicks.
func (a *Analytics) Stats(ctx context.Context, q click.Query) (click.Stats, error) {
	ctx = withRoomFor(ctx, &q)
	stats, err := a.statsFromRollups(ctx, q)
	if errors.Is(err, errNoRollups) {
		stats, err = a.statsFromClicks(ctx, q)
	}
	if err == nil {
		err = a.countConversions(ctx, &q, &stats)
	}
	if err != nil {
		return click.Stats{}, err
	}
	return stats, nil
}

// LinkClicks returns the clicks of each link that a query counts.
func (a *Analytics) LinkClicks(ctx context.Context, q click.Query) (map[string]int64, error) {
	ctx = withRoomFor(ctx, &q)
	where, err := a.selection(ctx, &q)
	if err != nil {
		return nil, err
	}
	clicks := map[string]int64{}
	var total click.Total
	query := where.within("SELECT link, toInt64(count()) FROM "+a.table(clicksTable)+" WHERE ", " GROUP BY link")
	return clicks, a.each(ctx, query, []any{&total.Link, &total.Clicks}, func() error {
		clicks[total.Link] = total.Clicks
		return nil
	})
}

func (a *Analytics) statsFromClicks(ctx context.Context, q click.Query) (click.Stats, error) {
	where, err := a.selection(ctx, &q)
	if err != nil {
		return click.Stats{}, err
	}
	r := reading{store: a, where: where, starts: q.Starts(), stats: q.NewStats()}
	members, grouped := membersOf(q.Groups)
	spans, err := r.spans(ctx)
	if err != nil || len(spans) == 0 {
		return r.stats, err
	}
	queries, ctx := errgroup.WithContext(ctx)
	queries.SetLimit(queriesAtOnce)
	queries.Go(func() error { return r.rank(ctx) })
	for _, span := range spans {
		queries.Go(func() error { return r.count(ctx, span) })
		if grouped {
			queries.Go(func() error { return r.countGroups(ctx, span, members) })
		}
	}
	if err := queries.Wait(); err != nil {
		return click.Stats{}, err
	}
	return r.stats, nil
}

// withRoomFor raises the server's limit on the length of a query where its ids need that.
func withRoomFor(ctx context.Context, q *click.Query) context.Context {
	ids := slices.Clone(q.Links)
	for _, group := range q.Groups {
		ids = append(ids, group.Links...)
	}
	if len(ids) <= idsAtOnce {
		return ctx
	}
	size := 1 << 20
	for _, id := range ids {
		size += len(id) + len("'', 100, ")
	}
	return clickhouse.Context(ctx, clickhouse.WithSettings(clickhouse.Settings{"max_query_size": size}))
}

func (a *Analytics) selection(ctx context.Context, q *click.Query) (where clause, err error) {
	if q.Link == "" {
		where, err = a.ofWorkspace(ctx, q.Workspace)
	} else {
		where, err = a.ofLinks(ctx, q.Workspace, []string{q.Link})
	}
	if err != nil {
		return where, err
	}
	where = where.and(between(q.From.UnixMilli(), q.To.UnixMilli()))
	if q.Links != nil {
		where = where.and(sql("link IN ?", append([]string{""}, q.Links...))) // a list cannot be empty, and no link's id is
	}
	if q.ExcludeBots {
		where = where.and(sql("NOT bot"))
	}
	for _, f := range q.Filters {
		column, name := columnOf(f.Dimension)
		condition := column + " = ?"
		if f.Dimension == click.Trigger {
			condition = name + " = ?"
		}
		if f.IgnoresCase() {
			condition = "lowerUTF8(" + column + ") = lowerUTF8(?)"
		}
		where = where.and(sql(condition, f.Value))
	}
	return where, nil
}

// columnOf returns the column that holds a dimension, and the expression for a click's name in its ranking.
func columnOf(d click.Dimension) (column, name string) {
	if d == click.Trigger {
		return "qr", "if(qr, '" + click.TriggerQR + "', '" + click.TriggerLink + "')"
	}
	return string(d), "toString(" + string(d) + ")"
}

// reading accumulates the statistics of one query.
type reading struct {
	store  *Analytics
	where  clause
	starts []int64

	// counting guards the sums, the series and the groups. The rankings have one writer.
	counting sync.Mutex
	stats    click.Stats
}

// span is the clicks from one Unix millisecond up to another.
type span struct{ from, to, clicks int64 }

func (r *reading) from() string { return " FROM " + r.store.table(clicksTable) + " WHERE " }

// spans groups the whole UTC days that have clicks. Visitors are counted by the day, so those of spans add up.
func (r *reading) spans(ctx context.Context) (spans []span, err error) {
	var day, clicks int64
	query := r.where.within("SELECT "+dayOfClick+" AS day, toInt64(count())"+r.from(), " GROUP BY day ORDER BY day")
	err = r.store.each(ctx, query, []any{&day, &clicks}, func() error {
		if len(spans) == 0 || spans[len(spans)-1].clicks+clicks > clicksAtOnce {
			spans = append(spans, span{from: day * click.DayMillis})
		}
		last := &spans[len(spans)-1]
		last.to, last.clicks = (day+1)*click.DayMillis, last.clicks+clicks
		return nil
	})
	return spans, err
}

const dayOfClick = "intDiv(toUnixTimestamp64Milli(at), 86400000)"

// count adds a span's clicks and visitors to the series and the sums. The series was cut in Go,
// so the server's idea of time zones plays no part. A span gets one thread, and spans run side by side:
// merging the sets of visitors of several threads takes almost as long as making them.
func (r *reading) count(ctx context.Context, s span) error {
	query := r.where.and(between(s.from, s.to)).within(
		"SELECT grouping(start) = 1, "+r.startOfClick(s)+" AS start, "+
			"toInt64(count()), toInt64(countIf(bot)), toInt64(uniqExactIf(visitor, NOT bot))"+r.from(),
		" GROUP BY GROUPING SETS (("+dayOfClick+", start), ("+dayOfClick+")) SETTINGS max_threads = 1")
	var wholeDay bool
	var start, clicks, bots, visitors int64
	return r.store.each(ctx, query, []any{&wholeDay, &start, &clicks, &bots, &visitors}, func() error {
		r.counting.Lock()
		defer r.counting.Unlock()
		if wholeDay {
			r.stats.Clicks += clicks
			r.stats.Bots += bots
			r.stats.Visitors += visitors
			return nil
		}
		return r.addToSeries(r.stats.Series, start, clicks, visitors)
	})
}

// startOfClick returns the expression for the start of the point that a click of the span is in.
func (r *reading) startOfClick(s span) string {
	var starts []string
	for i, start := range r.starts {
		if start < s.to && (i+1 == len(r.starts) || r.starts[i+1] > s.from) {
			starts = append(starts, strconv.FormatInt(start, 10))
		}
	}
	return "roundDown(toUnixTimestamp64Milli(at), CAST([" + strings.Join(starts, ",") + "] AS Array(Int64)))"
}

func (r *reading) addToSeries(series []click.Point, start, clicks, visitors int64) error {
	i, found := slices.BinarySearch(r.starts, start)
	if !found {
		return fmt.Errorf("ClickHouse counted clicks at %d, where no point of the series starts", start)
	}
	series[i].Clicks += clicks
	series[i].Visitors += visitors
	return nil
}

// rank makes every ranking in one pass over the clicks.
func (r *reading) rank(ctx context.Context) error {
	var sets, dimensions, names []string
	for _, d := range click.Dimensions() {
		column, name := columnOf(d)
		sets = append(sets, "("+column+")")
		dimensions = append(dimensions, fmt.Sprintf("grouping(%s) = 0, '%s'", column, d))
		names = append(names, fmt.Sprintf("grouping(%s) = 0, %s", column, name))
	}
	query := r.where.within(
		"SELECT multiIf("+strings.Join(dimensions, ", ")+", '') AS dimension, "+
			"multiIf("+strings.Join(names, ", ")+", '') AS name, toInt64(count()) AS clicks"+r.from(),
		fmt.Sprintf(" GROUP BY GROUPING SETS (%s) ORDER BY clicks DESC, name LIMIT %d BY dimension", strings.Join(sets, ", "), click.MaxCountries))
	ranks := map[string][]click.Rank{}
	var dimension string
	var rank click.Rank
	err := r.store.each(ctx, query, []any{&dimension, &rank.Name, &rank.Clicks}, func() error {
		ranks[dimension] = append(ranks[dimension], rank)
		return nil
	})
	for _, d := range click.Dimensions() {
		r.stats.SetRanking(d, ranks[string(d)])
	}
	return err
}
