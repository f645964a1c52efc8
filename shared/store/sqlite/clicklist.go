package sqlite

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"waypost/shared/click"
	"waypost/shared/click/rollup"
)

func (s analytics) Clicks(ctx context.Context, q click.Query, skip, limit int) ([]click.Click, error) {
	sources, err := querySources(ctx, s.db.reader, &q)
	list := clickList{query: q, skip: skip, limit: limit, perSecond: make([]int32, click.DayMillis/1000)}
	first, last := q.From.UnixMilli()/click.DayMillis, (q.To.UnixMilli()-1)/click.DayMillis
	for err == nil && first <= last && len(list.clicks) < limit {
		err = s.db.read(ctx, func(tx *sql.Tx) error {
			// Without another day, this ends the loop on one that has no clicks.
			day := first
			if err := tx.QueryRowContext(ctx, `SELECT coalesce(max(day), ?1) FROM click_groups WHERE day BETWEEN ?1 AND ?2`, first, last).Scan(&day); err != nil {
				return err
			}
			last = day - 1
			return list.addDay(scanDay(ctx, tx, day, sources...))
		})
	}
	if err != nil {
		return nil, fmt.Errorf("listing clicks: %w", err)
	}
	return list.clicks, nil
}

// clickList collects one page of clicks from days that come newest first.
type clickList struct {
	query       click.Query
	skip, limit int
	clicks      []click.Click
	perSecond   []int32
}

func secondOf(c *click.Click) int { return int(c.UnixMilli % click.DayMillis / 1000) }

// addDay scans a day twice, since its clicks are stored in no order: to find the
// seconds that the page covers, and then to hold and sort only the clicks of those.
func (l *clickList) addDay(scan rollup.Scan) error {
	first, last, err := l.window(scan)
	if err != nil || first > last {
		return err
	}
	wanted, texts := l.skip+l.limit-len(l.clicks), click.TextFields()
	var found []click.Click
	trim := func() {
		slices.SortFunc(found, newestFirst)
		found = found[:min(len(found), wanted)]
	}
	err = scan(func(c *click.Click) {
		if second := secondOf(c); second < first || second > last || !l.query.Keeps(c) {
			return
		}
		found = append(found, *c)
		for _, field := range texts {
			text := field(&found[len(found)-1])
			*text = strings.Clone(*text) // or it would hold on to its whole row
		}
		if len(found) == 2*wanted {
			trim()
		}
	})
	if err != nil {
		return err
	}
	trim()
	l.clicks, l.skip = append(l.clicks, found[l.skip:]...), 0
	return nil
}

// window returns the seconds of the day that the page reaches into, and takes the clicks of the later ones off l.skip.
func (l *clickList) window(scan rollup.Scan) (first, last int, err error) {
	clear(l.perSecond)
	total := 0
	err = scan(func(c *click.Click) {
		if l.query.Keeps(c) {
			l.perSecond[secondOf(c)]++
			total++
		}
	})
	if err != nil || total <= l.skip {
		l.skip -= total
		return 1, 0, err
	}
	for last = len(l.perSecond) - 1; int(l.perSecond[last]) <= l.skip; last-- {
		l.skip -= int(l.perSecond[last])
	}
	first = last
	for covered := int(l.perSecond[last]); first > 0 && covered < l.skip+l.limit-len(l.clicks); covered += int(l.perSecond[first]) {
		first--
	}
	return first, last, nil
}

// newestFirst orders the clicks of one millisecond by their values, so that pages neither overlap nor leave gaps.
func newestFirst(a, b click.Click) int {
	if a.UnixMilli != b.UnixMilli || a.Visitor != b.Visitor {
		return cmp.Or(cmp.Compare(b.UnixMilli, a.UnixMilli), cmp.Compare(a.Visitor, b.Visitor))
	}
	return slices.Compare(tieBreak(a), tieBreak(b))
}

func tieBreak(c click.Click) []string {
	return c.AppendValues([]string{c.Domain, strconv.FormatBool(c.Bot)})
}
