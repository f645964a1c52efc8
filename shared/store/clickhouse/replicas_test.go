package clickhouse

import (
	"context"
	"net/url"
	"testing"
	"time"

	"waypost/deploy/local"
	"waypost/deploy/local/enginetest"
	"waypost/shared/click"
)

func parsed(t *testing.T, address string) *url.URL {
	t.Helper()
	u, err := url.Parse(address)
	must(t, err)
	return u
}

// withOption opens the test's database with one more option in its URL.
func withOption(t *testing.T, name, value string) *Analytics {
	address := parsed(t, enginetest.ClickHouseURL(t))
	query := address.Query()
	query.Set(name, value)
	address.RawQuery = query.Encode()
	a := open(t, address.String())
	must(t, a.Migrate(t.Context()))
	return a
}

// The embedded ClickHouse cannot replicate, so two servers with the same tables stand for two replicas.
func TestChangesGoToTheNextHostWhenTheFirstIsReadOnly(t *testing.T) {
	ctx, address := t.Context(), parsed(t, enginetest.ClickHouseURL(t))
	firstAddress := *address
	firstAddress.Host = parsed(t, enginetest.Start(t, local.StartClickHouse).URL).Host
	first, second := open(t, firstAddress.String()), open(t, address.String())
	must(t, first.Migrate(ctx))
	must(t, second.Migrate(ctx))
	must(t, first.Add(ctx, twoMonths()))
	for _, table := range []string{clicksTable, totalsTable} {
		must(t, first.conn.Exec(ctx, "ALTER TABLE "+first.table(table)+" MODIFY SETTING table_readonly = 1"))
	}
	address.Host = firstAddress.Host + "," + address.Host

	must(t, open(t, address.String()).Add(ctx, twoMonths()))
	if totals, err := second.Totals(ctx, []string{"a"}); err != nil || totals[0] != 2 {
		t.Fatalf("the second host has %v, %v; want a total of 2", totals, err)
	}
	must(t, open(t, address.String()).EraseLinks(ctx, "", []string{"a"}))
	if totals, err := second.Totals(ctx, []string{"a"}); err != nil || totals[0] != 0 {
		t.Errorf("after erasing, the second host has %v, %v", totals, err)
	}
}

func TestErasingWaitsForItsOwnServerWhateverTheDefault(t *testing.T) {
	a, ctx := withOption(t, "lightweight_deletes_sync", "0"), t.Context()
	must(t, a.Add(ctx, twoMonths()))
	must(t, a.conn.Exec(ctx, "SYSTEM STOP MERGES "+a.table(clicksTable)))
	impatient, cancel := context.WithTimeout(ctx, 500*time.Millisecond)
	defer cancel()
	if a.EraseLinks(impatient, "", []string{"a"}) == nil {
		t.Error("erasing succeeded while the clicks were still there")
	}
	must(t, a.conn.Exec(ctx, "SYSTEM START MERGES "+a.table(clicksTable)))
	must(t, a.EraseLinks(ctx, "", []string{"a"}))
	if found, err := a.has(ctx, clicksTable, sql("1")); found || err != nil {
		t.Errorf("clicks are left: %v, %v", found, err)
	}
}

func TestADumpMayOutlastTheDriversReadTimeout(t *testing.T) {
	const clicks, timeout = 400_000, time.Second
	a := withOption(t, "read_timeout", timeout.String())
	patient, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	must(t, a.conn.Exec(patient, "INSERT INTO "+a.table(clicksTable)+" (visitor) SELECT rand64() FROM numbers(?)", clicks))
	dumped := 0
	must(t, a.Dump(t.Context(), func(part click.Part) error {
		if dumped == 0 {
			time.Sleep(timeout + timeout/2) // a slow disk
		}
		dumped += len(part.Clicks)
		return nil
	}))
	if dumped != clicks {
		t.Errorf("dumped %d clicks, want %d", dumped, clicks)
	}
}
