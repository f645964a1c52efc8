package clickhouse

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"waypost/deploy/local"
	"waypost/deploy/local/enginetest"
	"waypost/shared/click"
	"waypost/shared/fault"
	"waypost/shared/store"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t testing.TB, url string) *Analytics {
	t.Helper()
	a, err := Open(url)
	must(t, err)
	t.Cleanup(func() { _ = a.Close() })
	return a
}

func migrated(t testing.TB) *Analytics {
	t.Helper()
	a := open(t, enginetest.ClickHouseURL(t))
	must(t, a.Migrate(t.Context()))
	return a
}

// twoMonths is a batch of link "a" that takes two inserts into the clicks table.
func twoMonths() click.Batch {
	february := time.Date(2026, 2, 1, 0, 0, 0, 0, time.UTC).UnixMilli()
	return click.Batch{ID: "b", Clicks: []click.Click{{UnixMilli: february - 1, Link: "a"}, {UnixMilli: february, Link: "a"}}}
}

func TestResentBatchIsCompletedAfterItsTokensAreForgotten(t *testing.T) {
	for stored, name := range []string{"nothing", "one month's clicks", "all clicks", "clicks and totals"} {
		t.Run("the first attempt stored "+name, func(t *testing.T) {
			a, ctx, batch := migrated(t), t.Context(), twoMonths()
			for _, table := range []string{clicksTable, totalsTable} {
				must(t, a.conn.Exec(ctx, "ALTER TABLE "+a.table(table)+" MODIFY SETTING non_replicated_deduplication_window = 0"))
			}
			if stored > len(batch.Clicks) {
				must(t, a.Add(ctx, batch))
			} else {
				must(t, a.write(ctx, func(ctx context.Context, w *writer) error {
					return w.insertClicks(ctx, click.Batch{ID: batch.ID, Clicks: batch.Clicks[:stored]})
				}))
			}
			batch.Resent = true
			must(t, a.Add(ctx, batch))

			var rows uint64
			must(t, a.conn.QueryRow(ctx, "SELECT count() FROM "+a.table(clicksTable)).Scan(&rows))
			totals, err := a.Totals(ctx, []string{"a"})
			must(t, err)
			if rows != 2 || totals[0] != 2 {
				t.Errorf("%d clicks and a total of %d, want 2 and 2", rows, totals[0])
			}
		})
	}
}

func TestMigrateRunsTwiceAtOnceAndRefusesANewerSchema(t *testing.T) {
	url, ctx := enginetest.ClickHouseURL(t), t.Context()
	a := open(t, url)
	must(t, a.CheckVersion(ctx))
	if err := a.Add(ctx, twoMonths()); !fault.Is(err, fault.Unavailable) {
		t.Errorf("before the migration, Add returned %v, want unavailable", err)
	}
	var migrations errgroup.Group
	for range 3 {
		other := open(t, url)
		migrations.Go(func() error { return other.Migrate(ctx) })
	}
	must(t, migrations.Wait())
	must(t, a.Add(ctx, twoMonths()))

	must(t, a.conn.Exec(ctx, "INSERT INTO "+a.table(versionsTable)+" SELECT 99"))
	for _, err := range []error{a.CheckVersion(ctx), a.Migrate(ctx)} {
		if newer, ok := errors.AsType[*store.NewerError](err); !ok || newer.Found != 99 {
			t.Errorf("got %v, want a refusal of version 99", err)
		}
	}
}

func TestAbsentServerIsUnavailable(t *testing.T) {
	port, err := local.FreePort()
	must(t, err)
	a, ctx := open(t, fmt.Sprintf("clickhouse://127.0.0.1:%d", port)), t.Context()
	_, totalsErr := a.Totals(ctx, []string{"a"})
	for _, err := range []error{a.Add(ctx, twoMonths()), a.Migrate(ctx), a.CheckVersion(ctx), a.Ping(ctx), totalsErr} {
		if !fault.Is(err, fault.Unavailable) {
			t.Errorf("got %v, want unavailable", err)
		}
	}
}

func TestABatchCountsOnceThroughAHangAndAKill(t *testing.T) {
	engine, ctx, batch := enginetest.Start(t, local.StartClickHouse), t.Context(), twoMonths()
	a := open(t, engine.URL)
	must(t, a.Migrate(ctx))
	must(t, a.Add(ctx, batch))

	must(t, engine.Freeze())
	impatient, cancel := context.WithTimeout(ctx, 200*time.Millisecond)
	defer cancel()
	_, totalsErr := a.Totals(impatient, []string{"a"})
	for _, err := range []error{totalsErr, a.Add(impatient, batch), a.Add(ctx, batch)} {
		if !fault.Is(err, fault.Unavailable) {
			t.Errorf("a server that hangs gave %v, want unavailable", err)
		}
	}

	must(t, engine.Kill())
	must(t, engine.Start(ctx))
	must(t, a.Add(ctx, batch))
	if totals, err := a.Totals(ctx, []string{"a"}); err != nil || totals[0] != 2 {
		t.Errorf("got %v, %v; want a total of 2", totals, err)
	}
}

func TestOpenRefusesABadURLWithoutShowingItsPassword(t *testing.T) {
	for _, url := range []string{"http://u:hunter2@localhost:8123", "clickhouse://u:hunter2@localhost/a`b", "clickhouse://u:hunter2@localhost?cluster=a'b", "localhost"} {
		if _, err := Open(url); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("Open(%q) returned %v", url, err)
		}
	}
}

// The embedded ClickHouse has no Keeper, so it can only parse these statements.
func TestClusterOptionMakesReplicatedTables(t *testing.T) {
	server := open(t, enginetest.ClickHouseURL(t))
	for _, statement := range open(t, "clickhouse://localhost/db?cluster=main").migrations()[0] {
		var parsed string
		must(t, server.conn.QueryRow(t.Context(), "SELECT formatQuerySingleLine(?)", statement).Scan(&parsed))
		if !strings.Contains(parsed, "ON CLUSTER main") || !strings.Contains(parsed, "ENGINE = Replicated") {
			t.Errorf("not replicated: %s", parsed)
		}
	}
}

func TestFillingABlockAllocatesNothingPerClick(t *testing.T) {
	clicks := make([]click.Click, 10_000)
	for i := range clicks {
		clicks[i].Link = fmt.Sprint("link", i%1000)
	}
	var b buffers
	if allocations := testing.AllocsPerRun(3, func() {
		b.clicks.fill(click.Batch{Clicks: clicks}, 0, 1, 0)
		b.totals.fill(b.sums.Of(click.Batch{Clicks: clicks}), "b")
	}); allocations > 10 {
		t.Errorf("%v allocations for a batch", allocations)
	}
}
