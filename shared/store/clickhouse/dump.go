package clickhouse

import (
	"context"
	"strings"
	"time"

	"waypost/shared/click"
)

// longestDump takes the place of the driver's read timeout, which covers a whole query and is five minutes.
// A server that has gone silent is noticed within seconds all the same.
const longestDump = 7 * 24 * time.Hour

// Dump visits everything stored. Totals come after clicks, so that while clicks arrive they are not the smaller.
func (a *Analytics) Dump(ctx context.Context, visit func(click.Part) error) error {
	ctx, cancel := context.WithTimeout(ctx, longestDump)
	defer cancel()
	packer := click.Packer{Visit: visit}

	var c click.Click
	var arrival int64
	columns, targets := columnsOf(&c)
	query := sql("SELECT " + columns + ", arrival FROM " + a.table(clicksTable))
	if err := a.each(ctx, query, append(targets, &arrival), func() error { return packer.AddClicks(arrival, c) }); err != nil {
		return err
	}

	var total click.Total
	query = sql("SELECT workspace, link, clicks FROM " + a.table(totalsTable) + " FINAL WHERE link != ''")
	if err := a.each(ctx, query, []any{&total.Workspace, &total.Link, &total.Clicks}, func() error {
		packer.Totals = append(packer.Totals, total)
		return packer.Added()
	}); err != nil {
		return err
	}

	var move click.Move
	query = sql("SELECT link, former, owner FROM " + a.moved())
	if err := a.each(ctx, query, []any{&move.Link, &move.From, &move.To}, func() error { return packer.AddMove(move) }); err != nil {
		return err
	}
	if err := a.eachConversion(ctx, sql("true"), "", func(c *storedConversion) error { return packer.AddConversion(&c.Conversion) }); err != nil {
		return err
	}
	return packer.Flush()
}

// eachClick visits the clicks that meet a condition, in no order. visit must not keep the pointer.
func (a *Analytics) eachClick(ctx context.Context, where clause, visit func(*click.Click) error) error {
	var c click.Click
	columns, targets := columnsOf(&c)
	return a.each(ctx, where.within("SELECT "+columns+" FROM "+a.table(clicksTable)+" WHERE ", ""), targets, func() error { return visit(&c) })
}

// columnsOf returns the columns of a click, and the fields of c that they are scanned into.
func columnsOf(c *click.Click) (columns string, targets []any) {
	targets = []any{&c.UnixMilli, &c.Workspace, &c.Visitor, &c.Bot, &c.QR, &c.Rule, &c.Variant}
	for _, field := range click.TextFields() {
		targets = append(targets, field(c))
	}
	return "toUnixTimestamp64Milli(at), workspace, visitor, bot, qr, rule, variant, " + strings.Join(textNames(), ", "), targets
}
