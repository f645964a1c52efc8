package clickhouse

import (
	"context"
	"slices"

	"waypost/shared/click"
)

// membersOf returns a subquery with a row for each link of each group, and whether it has any.
func membersOf(groups []click.LinkGroup) (members clause, found bool) {
	var links []string
	var indexes []int
	for i, group := range groups {
		links, indexes = append(links, group.Links...), append(indexes, slices.Repeat([]int{i}, len(group.Links))...)
	}
	return sql("SELECT pair.1 AS link, toInt64(pair.2) AS member_of FROM (SELECT arrayJoin(arrayZip(?, ?)) AS pair)", links, indexes), len(links) > 0
}

// countGroups is count for the groups.
func (r *reading) countGroups(ctx context.Context, s span, members clause) error {
	selected := r.where.and(between(s.from, s.to)).within(
		"SELECT toString(link) AS id, "+dayOfClick+" AS day, "+r.startOfClick(s)+" AS start, visitor, bot"+r.from(), "")
	query := sql("SELECT member_of, grouping(start) = 1, start, toInt64(count()), toInt64(uniqExactIf(visitor, NOT bot)) "+
		"FROM ("+selected.text+") c JOIN ("+members.text+") m ON c.id = m.link "+
		"GROUP BY GROUPING SETS ((member_of, day, start), (member_of, day)) SETTINGS max_threads = 1", slices.Concat(selected.args, members.args)...)
	var wholeDay bool
	var index, start, clicks, visitors int64
	return r.store.each(ctx, query, []any{&index, &wholeDay, &start, &clicks, &visitors}, func() error {
		r.counting.Lock()
		defer r.counting.Unlock()
		group := &r.stats.Groups[index]
		if !wholeDay {
			return r.addToSeries(group.Series, start, clicks, visitors)
		}
		group.Clicks += clicks
		group.Visitors += visitors
		return nil
	})
}
