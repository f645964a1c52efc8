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

// Totals returns the number of clicks of each link.
func (a *Analytics) Totals(ctx context.Context, linkIDs []string) ([]int64, error) {
	sums := make(map[string]int64, len(linkIDs))
	var total click.Total
	for ids := range slices.Chunk(linkIDs, idsAtOnce) {
		query := sql("SELECT link, sum(clicks) FROM "+a.table(totalsTable)+" WHERE link IN ? AND link != '' GROUP BY link", ids)
		if err := a.each(ctx, query, []any{&total.Link, &total.Clicks}, func() error {
			sums[total.Link] = total.Clicks
			return nil
		}); err != nil {
			return nil, err
		}
	}
	totals := make([]int64, len(linkIDs))
	for i, id := range linkIDs {
		totals[i] = sums[id]
	}
	return totals, nil
}

// Stats answers a query from rollups if it can, and otherwise has ClickHouse count the clicks.
func (a *Analytics) Stats(ctx context.Context, q click.Query) (click.Stats, error) {
	if stats, err := a.statsFromRollups(ctx, q); !errors.Is(err, errNoRollups) {
		return stats, err
	}
	ctx = withRoomFor(ctx, q.Links)
	where, err := a.selection(ctx, &q)
	if err != nil {
		return click.Stats{}, err
	}
	r := reading{store: a, where: where, starts: q.Starts()}
	r.stats = click.NewStats(r.starts)
	spans, err := r.spans(ctx)
	if err != nil || len(spans) == 0 {
		return r.stats, err
	}
	queries, ctx := errgroup.WithContext(ctx)
	queries.SetLimit(queriesAtOnce)
	queries.Go(func() error { return r.rank(ctx) })
	for _, span := range spans {
		queries.Go(func() error { return r.count(ctx, span) })
	}
	if err := queries.Wait(); err != nil {
		return click.Stats{}, err
	}
	return r.stats, nil
}

// withRoomFor raises the server's limit on the length of a query where the ids need that.
func withRoomFor(ctx context.Context, ids []string) context.Context {
	if len(ids) <= idsAtOnce {
		return ctx
	}
	size := 1 << 20
	for _, id := range ids {
		size += len(id) + len("'', ")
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
		// Each dimension has a column of its name.
		condition := string(f.Dimension) + " = ?"
		if f.IgnoresCase() {
			condition = "lowerUTF8(" + string(f.Dimension) + ") = lowerUTF8(?)"
		}
		where = where.and(sql(condition, f.Value))
	}
	return where, nil
}

// reading accumulates the statistics of one query.
type reading struct {
	store  *Analytics
	where  clause
	starts []int64

	// counting guards the sums and the series. The rankings have one writer.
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
	var starts []string
	for i, start := range r.starts {
		if start < s.to && (i+1 == len(r.starts) || r.starts[i+1] > s.from) {
			starts = append(starts, strconv.FormatInt(start, 10))
		}
	}
	query := r.where.and(between(s.from, s.to)).within(
		"SELECT grouping(start) = 1, roundDown(toUnixTimestamp64Milli(at), CAST(["+strings.Join(starts, ",")+"] AS Array(Int64))) AS start, "+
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
		i, found := slices.BinarySearch(r.starts, start)
		if !found {
			return fmt.Errorf("ClickHouse counted clicks at %d, where no point of the series starts", start)
		}
		r.stats.Series[i].Clicks += clicks
		r.stats.Series[i].Visitors += visitors
		return nil
	})
}

// rank makes every ranking in one pass over the clicks.
func (r *reading) rank(ctx context.Context) error {
	var sets, dimensions, names []string
	for _, d := range click.Dimensions() {
		sets = append(sets, "("+string(d)+")")
		dimensions = append(dimensions, fmt.Sprintf("grouping(%s) = 0, '%[1]s'", d))
		names = append(names, fmt.Sprintf("grouping(%s) = 0, toString(%[1]s)", d))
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
