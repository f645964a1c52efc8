package clickhouse

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"math"

	"github.com/ClickHouse/ch-go/proto"
	"github.com/cespare/xxhash/v2"

	"waypost/shared/click"
	"waypost/shared/store"
)

// storedConversion is a row of the conversions table. mark tells which call of AddConversion wrote it.
type storedConversion struct {
	click.Conversion
	mark uint64
}

// AddConversion stores a conversion once.
//
// The table has no unique key. A repeat is found by looking, and of those that look at the same time, the insert's token lets
// only the first in. Should two get in all the same, they share a sorting key, and FINAL reads them as one.
func (a *Analytics) AddConversion(ctx context.Context, c click.Conversion) (_ click.Conversion, added bool, _ error) {
	same, err := a.sameConversion(ctx, &c)
	if err != nil {
		return click.Conversion{}, false, err
	}
	stored, err := a.findConversion(ctx, same)
	if !errors.Is(err, store.ErrNotFound) {
		return stored.Conversion, false, err
	}
	unique := rand.Text()
	mark := xxhash.Sum64String(unique)
	// The shared token also shuts out a conversion that was lately stored and then erased.
	for _, token := range []string{fmt.Sprintf("%q %q", c.ClickID, c.Event), unique} {
		var written endpoint
		if err = a.write(ctx, func(ctx context.Context, w *writer) error {
			written = w.replica
			return w.insertConversions(ctx, token, mark, c)
		}); err == nil {
			stored, err = written.findConversion(ctx, same)
		}
		if !errors.Is(err, store.ErrNotFound) {
			break
		}
	}
	return stored.Conversion, stored.mark == mark, err
}

// Conversion returns the stored conversion with the click and the event of c.
func (a *Analytics) Conversion(ctx context.Context, c click.Conversion) (click.Conversion, error) {
	same, err := a.sameConversion(ctx, &c)
	if err != nil {
		return click.Conversion{}, err
	}
	stored, err := a.findConversion(ctx, same)
	return stored.Conversion, err
}

// sameConversion selects the row with the click and the event of c. It names the link and the time too, which the table is sorted by.
func (a *Analytics) sameConversion(ctx context.Context, c *click.Conversion) (clause, error) {
	theirs, err := a.ofLinks(ctx, c.Click.Workspace, []string{c.Click.Link})
	return theirs.and(between(c.Click.UnixMilli, c.Click.UnixMilli+1)).and(sql("click_id = ? AND event = ?", c.ClickID, c.Event)), err
}

func (e endpoint) findConversion(ctx context.Context, where clause) (found storedConversion, _ error) {
	missing := store.ErrNotFound
	if err := e.eachConversion(ctx, where, " LIMIT 1", func(c *storedConversion) error {
		found, missing = *c, nil
		return nil
	}); err != nil {
		return found, err
	}
	return found, missing
}

// insertConversions makes one insert.
func (w *writer) insertConversions(ctx context.Context, token string, mark uint64, conversions ...click.Conversion) error {
	var clicks []click.Click
	var ids, events textColumn
	var values proto.ColFloat64
	var reported proto.ColDateTime64
	for _, c := range conversions {
		c = c.Normalized()
		clicks = append(clicks, c.Click)
		ids.add(c.ClickID)
		events.add(c.Event)
		values.Append(c.Value)
		reported.AppendRaw(proto.DateTime64(c.UnixMilli))
	}
	w.clicks.fill(click.Batch{Clicks: clicks}, math.MinInt64, math.MaxInt64, mark)
	return w.insert(ctx, conversionsTable, token, append(w.clicks.block(), proto.Input{
		{Name: "click_id", Data: &ids}, {Name: "event", Data: &events}, {Name: "value", Data: &values},
		{Name: "reported", Data: reported.WithPrecision(proto.PrecisionMilli)},
	}...))
}

// eachConversion visits the conversions that meet a condition, after which the query has the SQL in rest. visit must not keep the pointer.
func (e endpoint) eachConversion(ctx context.Context, where clause, rest string, visit func(*storedConversion) error) error {
	var c storedConversion
	columns, targets := columnsOf(&c.Click)
	query := where.within("SELECT "+columns+", click_id, event, value, toUnixTimestamp64Milli(reported), batch FROM "+e.table(conversionsTable)+" FINAL WHERE ", rest)
	return e.each(ctx, query, append(targets, &c.ClickID, &c.Event, &c.Value, &c.UnixMilli, &c.mark), func() error { return visit(&c) })
}

// countConversions adds a query's conversions to the statistics of its clicks.
func (a *Analytics) countConversions(ctx context.Context, q *click.Query, stats *click.Stats) error {
	narrowed := *q
	if len(q.Links) > idsAtOnce { // sending so many costs more than leaving the other links out here
		narrowed.Links = nil
	}
	where, err := a.selection(ctx, &narrowed)
	if err != nil {
		return err
	}
	return stats.AddConversions(q, func(visit func(*click.Conversion)) error {
		return a.eachConversion(ctx, where, " ORDER BY at", func(c *storedConversion) error {
			visit(&c.Conversion)
			return nil
		})
	})
}
