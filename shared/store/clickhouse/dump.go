package clickhouse

import (
	"context"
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
	query := sql("SELECT toUnixTimestamp64Milli(at), workspace, link, domain, visitor, bot, rule, variant, " +
		"browser, system, device, country, city, referrer, language FROM " + a.table(clicksTable))
	fields := []any{
		&c.UnixMilli, &c.Workspace, &c.Link, &c.Domain, &c.Visitor, &c.Bot, &c.Rule, &c.Variant,
		&c.Browser, &c.System, &c.Device, &c.Country, &c.City, &c.Referrer, &c.Language,
	}
	if err := a.each(ctx, query, fields, func() error {
		packer.Clicks = append(packer.Clicks, c)
		return packer.Added()
	}); err != nil {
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

	var claim click.Claim
	query = sql("SELECT workspace, link FROM " + a.table(claimsTable) + " FINAL")
	if err := a.each(ctx, query, []any{&claim.Workspace, &claim.Link}, func() error {
		packer.Claims = append(packer.Claims, claim)
		return packer.Added()
	}); err != nil {
		return err
	}
	return packer.Flush()
}
