package clickhouse

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"time"

	"github.com/ClickHouse/ch-go/proto"

	"waypost/shared/click"
	"waypost/shared/click/rollup"
)

// Edges do not mark what they change. A rollup is valid for as long as the clicks before its end have the
// same fingerprint, which a projection keeps for each quarter of an hour, in the same parts as the clicks.
// So a late batch, an import, a move or an erasure invalidates it at once, whoever wrote that and wherever they died.
const (
	quarterOfClick = "intDiv(toUnixTimestamp64Milli(at), 900000)"
	fingerprints   = "SELECT workspace, " + quarterOfClick + " AS quarter, count() AS clicks, sum(visitor) AS checksum"
)

// storedFingerprints returns a query of the fingerprints of the workspaces and the quarters that meet the conditions.
func (a *Analytics) storedFingerprints(workspaces, quarters clause) clause {
	return workspaces.and(quarters).within(fingerprints+" FROM "+a.table(clicksTable)+" WHERE ", " GROUP BY workspace, quarter")
}

// ownedFingerprints is storedFingerprints after the moves. Fingerprints add up, so
// that of a link that has moved is taken from the workspace that it left, and given to its owner.
func (a *Analytics) ownedFingerprints(workspaces, quarters clause) clause {
	stored := a.storedFingerprints(workspaces, quarters)
	sides := workspaces.within("SELECT link, former, side.1 AS workspace, side.2 AS sign FROM "+a.moved()+" ARRAY JOIN [(former, -1), (owner, 1)] AS side WHERE ", "")
	moved := sides.within("(workspace, link) IN (SELECT former, link FROM (", "))").and(quarters).within(
		"SELECT workspace AS former, link, "+quarterOfClick+" AS quarter, count() AS clicks, sum(visitor) AS checksum FROM "+a.table(clicksTable)+" WHERE ",
		" GROUP BY former, link, quarter")
	return sql(`SELECT workspace, quarter, sum(n) AS clicks, toUInt64(sum(c)) AS checksum FROM (
			SELECT workspace, quarter, toInt64(clicks) AS n, toInt64(checksum) AS c FROM (`+stored.text+`)
			UNION ALL
			SELECT workspace, quarter, sign * toInt64(clicks), sign * toInt64(checksum) FROM (`+moved.text+`) m JOIN (`+sides.text+`) s USING (former, link)
		) GROUP BY workspace, quarter`, slices.Concat(stored.args, moved.args, sides.args)...)
}

// fingerprint tells sets of clicks apart.
type fingerprint struct {
	clicks   int64
	checksum uint64
}

func (f *fingerprint) add(other fingerprint) {
	f.clicks, f.checksum = f.clicks+other.clicks, f.checksum+other.checksum
}

// clickDay is the state of one workspace's clicks on one day. Without a valid rollup, its header has only the day.
type clickDay struct {
	rollup.Header
	// The rollup has the clicks before end, in Unix milliseconds. missing counts the others.
	end, missing int64
	checksum     uint64
	// stale says that a rollup is stored but not valid.
	stale bool
}

// clickDays returns the days from first to last on which the workspace has clicks or a rollup.
func (a *Analytics) clickDays(ctx context.Context, workspace string, first, last int64) (map[int64]*clickDay, error) {
	days := map[int64]*clickDay{}
	var stored clickDay
	var format int64
	query := sql("SELECT day, format, end, checksum, clicks, first, last, open, too_large FROM "+a.table(rollupsTable)+
		" FINAL WHERE workspace = ? AND day BETWEEN ? AND ?", workspace, first, last)
	targets := []any{&stored.Day, &format, &stored.end, &stored.checksum, &stored.Clicks, &stored.First, &stored.Last, &stored.Open, &stored.TooLarge}
	if err := a.each(ctx, query, targets, func() error {
		stored.stale = format != rollup.Format()
		days[stored.Day] = new(stored)
		return nil
	}); err != nil {
		return nil, err
	}

	const quartersPerDay = click.DayMillis / rollup.QuarterMillis
	summed := map[int64]fingerprint{}
	var quarter int64
	var found fingerprint
	fingerprintsOf := a.storedFingerprints
	if moved, err := a.hasMoves(ctx, workspace); err != nil {
		return nil, err
	} else if moved {
		fingerprintsOf = a.ownedFingerprints
	}
	query = fingerprintsOf(sql("workspace = ?", workspace), sql("quarter BETWEEN ? AND ?", first*quartersPerDay, (last+1)*quartersPerDay-1)).
		within("SELECT quarter, toInt64(clicks), checksum FROM (", ")")
	if err := a.each(ctx, query, []any{&quarter, &found.clicks, &found.checksum}, func() error {
		day := quarter / quartersPerDay
		if days[day] == nil {
			days[day] = &clickDay{Header: rollup.Header{Day: day}}
		}
		if sum := summed[day]; quarter*rollup.QuarterMillis < days[day].end {
			sum.add(found)
			summed[day] = sum
		} else {
			days[day].missing += found.clicks
		}
		return nil
	}); err != nil {
		return nil, err
	}
	for day, d := range days {
		if d.stale || summed[day] != (fingerprint{d.Clicks, d.checksum}) {
			*d = clickDay{Header: rollup.Header{Day: day}, missing: d.missing + summed[day].clicks, stale: true}
		}
	}
	return days, nil
}

// RollUp builds the rollups that are due, the newest first. Controls that run it at once share the work.
func (a *Analytics) RollUp(ctx context.Context, now time.Time) error {
	type candidate struct {
		workspace string
		day       int64
	}
	var candidates []candidate
	var next candidate
	owned := a.ownedFingerprints(sql("workspace != ''"), sql("true"))
	query := sql(`SELECT workspace, day FROM (
			SELECT workspace, intDiv(quarter, 96) AS day, toInt64(sum(clicks)) AS clicks, sum(checksum) AS checksum
			FROM (`+owned.text+`) GROUP BY workspace, day
		) c FULL JOIN (SELECT workspace, day, format, clicks, checksum, open FROM `+a.table(rollupsTable)+` FINAL) r USING (workspace, day)
		WHERE (c.clicks >= ? OR r.format != 0) AND (r.open OR (r.format, r.clicks, r.checksum) != (?, c.clicks, c.checksum))
			AND (c.clicks <= ? OR r.clicks > 0)
		ORDER BY day DESC, rand() LIMIT 100000`, rollup.MinClicks, rollup.Format(), a.maxDayClicks)
	if err := a.each(ctx, query, []any{&next.workspace, &next.day}, func() error {
		candidates = append(candidates, next)
		return nil
	}); err != nil {
		return err
	}
	for _, c := range candidates {
		days, err := a.clickDays(ctx, c.workspace, c.day, c.day)
		// A rollup may name links that were erased. So a stale one is replaced however few
		// clicks are left, and that of a day with too many to sum is replaced by an empty one.
		switch d := days[c.day]; {
		case d == nil:
		case d.Clicks+d.missing > a.maxDayClicks:
			err = a.rollUp(ctx, c.workspace, c.day, c.day*click.DayMillis, now)
		case d.stale || d.Due(d.missing, now):
			err = a.rollUp(ctx, c.workspace, c.day, (c.day+1)*click.DayMillis, now)
		}
		if err != nil {
			return fmt.Errorf("summing a day's clicks: %w", err)
		}
	}
	return nil
}

// rollUp stores a rollup of a day's clicks before end, in Unix milliseconds.
func (a *Analytics) rollUp(ctx context.Context, workspace string, day, end int64, now time.Time) error {
	start := day * click.DayMillis
	if rollup.IsOpen(day, now) {
		// Clicks of the last minute may still be on their way.
		end = min(end, now.Add(-time.Minute).UnixMilli()/rollup.QuarterMillis*rollup.QuarterMillis)
	}
	owned, err := a.ofWorkspace(ctx, workspace)
	if err != nil {
		return err
	}
	var first *fingerprint
	r, err := rollup.Build(day, now, func(visit func(*click.Click)) error {
		var seen fingerprint
		err := a.eachClick(ctx, owned.and(between(start, end)), func(c *click.Click) error {
			seen.add(fingerprint{1, c.Visitor})
			visit(c)
			return nil
		})
		// If the clicks change between two scans, the first one's fingerprint no longer holds.
		if first == nil {
			first = &seen
		}
		return err
	})
	if err != nil {
		return err
	}
	text := func(name string, value []byte) proto.InputColumn {
		var column proto.ColStr
		column.AppendBytes(value)
		return proto.InputColumn{Name: name, Data: &column}
	}
	row := proto.Input{
		text("workspace", []byte(workspace)), {Name: "day", Data: proto.ColInt64{day}}, {Name: "format", Data: proto.ColInt64{rollup.Format()}},
		{Name: "end", Data: proto.ColInt64{end}}, {Name: "checksum", Data: proto.ColUInt64{first.checksum}}, {Name: "clicks", Data: proto.ColInt64{r.Clicks}},
		{Name: "first", Data: proto.ColInt64{r.First}}, {Name: "last", Data: proto.ColInt64{r.Last}},
		{Name: "open", Data: proto.ColBool{r.Open}}, {Name: "too_large", Data: proto.ColBool{r.TooLarge}},
		text("totals", r.Totals), text("quarters", r.Quarters), text("visitors", r.Visitors), text("click_columns", r.Columns),
	}
	token := rand.Text()
	return a.write(ctx, func(ctx context.Context, w *writer) error { return w.insert(ctx, rollupsTable, token, row) })
}
