package api_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"waypost/control/internal/config"
	"waypost/control/internal/transfer"
	"waypost/e2e/receiver"
	"waypost/e2e/stack"
	"waypost/shared/click"
	"waypost/shared/fault"
	"waypost/shared/store"
	"waypost/shared/store/storetest"
)

const firefoxOnLinux = "Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0"

// failingRestore stores only the first click of a part, and fails, when its countdown reaches zero.
type failingRestore struct {
	store.Analytics
	countdown *atomic.Int64
}

func (f failingRestore) Restore(ctx context.Context, part click.Part) error {
	if f.countdown.Add(-1) != 0 {
		return f.Analytics.Restore(ctx, part)
	}
	return fault.Away(errors.Join(errors.New("cut off"), f.Analytics.Restore(ctx, click.Part{Clicks: part.Clicks[:1]})))
}

func TestImportedClicks(t *testing.T) {
	t.Parallel()
	storetest.BothSetups(t, func(t *testing.T, stores store.Stores) {
		stores.Analytics = failingRestore{stores.Analytics, new(atomic.Int64)}
		w := newWorld(t, stores, toLoopback, func(s *config.Settings) { s.ClickRetention = 1000 * day })
		for name, test := range map[string]func(*testing.T, *world, person){
			"are classified, charted and audited, and raise no webhook": oldClicksAreLikeNewOnes,
			"count once through totals, repeats and later visits":       oldClicksCountOnce,
			"count once after a failure, and from imports at once":      oldClicksSurviveFailure,
			"go only to the file's own links":                           oldClicksStayWithTheirLinks,
		} {
			t.Run(name, func(t *testing.T) { test(t, w, w.signUp(t, "")) })
		}
	})
}

func daysAgo(days int) time.Time {
	return time.Now().UTC().Truncate(day).Add(-time.Duration(days) * day)
}

// dumpOf returns a YOURLS dump of one link with a total, and a click at the start of each of the days.
func dumpOf(key string, total int, days ...int) string {
	var dump strings.Builder
	for i, ago := range days {
		fmt.Fprintf(&dump, "INSERT INTO yourls_log VALUES (%d,'%s','%s','https://www.example.org/page','%s','8.8.8.8','');\n", i, daysAgo(ago).Format(time.DateTime), key, firefoxOnLinux)
	}
	return dump.String() + fmt.Sprintf("INSERT INTO yourls_url VALUES ('%s','https://example.com/','','2020-01-01 00:00:00','',%d);\n", key, total)
}

func importing(t *testing.T, p person, query, file string) string {
	t.Helper()
	r := stack.Decode[transfer.ImportReport](t, p.Post(t, "/api/v1/imports"+query, file).Expect(t, 200))
	return fmt.Sprintf("%d added, %d there, %d left out", r.Clicks, r.ClicksUnchanged, r.ClicksLeftOut)
}

func importedLink(t *testing.T, p person, key string) (id string, total int64) {
	t.Helper()
	l := read[struct {
		Items []struct {
			ID     string
			Clicks int64
		}
	}](t, p.Client, "/api/v1/links?key="+key).Items[0]
	return l.ID, l.Clicks
}

func oldStats(t *testing.T, p person) click.Stats {
	t.Helper()
	return read[click.Stats](t, p.Client, "/api/v1/stats?interval=day&from="+daysAgo(700).Format(time.DateOnly))
}

func wantCounted(t *testing.T, p person, key string, total, charted int64) {
	t.Helper()
	_, got := importedLink(t, p, key)
	equal(t, "the total", got, total)
	equal(t, "the clicks in the chart", oldStats(t, p).Clicks, charted)
}

func oldClicksAreLikeNewOnes(t *testing.T, w *world, owner person) {
	hook := receiver.Subscribe(t, owner.Client, "link.clicked")
	// The click of tomorrow's start is later than the webhook's beginning. 2000 days is past the retention, and -9 in the future.
	dump := dumpOf("like-new", 0, append(slices.Repeat([]int{300}, 1000), 2, -1, 2000, -9)...)
	equal(t, "a dry run", importing(t, owner, "?dry_run=true", dump), "1002 added, 0 there, 2 left out")
	equal(t, "the import", importing(t, owner, "", dump), "1002 added, 0 there, 2 left out")
	contains(t, strings.Join(auditLines(t, owner.Client, "/api/v1/audit?"), "\n"), "links.imported created:>1 clicks:>1002 totals_raised:>1")
	for range 2 {
		wantCounted(t, owner, "like-new", 1004, 1001)
		s := oldStats(t, owner)
		equal(t, "the statistics", fmt.Sprint(s.Series[400].Clicks, s.Series[698].Clicks, s.Visitors), "1000 1 2")
		for name, ranking := range map[string][]click.Rank{"Firefox": s.Browsers, "Linux": s.Systems, "US": s.Countries, "example.org": s.Referrers} {
			equal(t, "a ranking", fmt.Sprint(ranking), fmt.Sprint([]click.Rank{{Name: name, Clicks: 1001}}))
		}
		w.runJob(t, "roll_up_clicks")
	}
	importing(t, owner, "", dumpOf("after-rollup", 1, 300))
	equal(t, "a day that was summed before", oldStats(t, owner).Series[400].Clicks, 1001)

	w.addClicks(t, owner.Workspace, "new", time.Now().Add(time.Hour), 1)
	w.deliver(t, 0)
	stack.Must(t, hook.Has(map[string]int{"link.clicked": 1}))

	id, _ := importedLink(t, owner, "after-rollup")
	stack.Must(t, w.stores.Analytics.EraseLinks(t.Context(), owner.Workspace, []string{id}))
	equal(t, "the day after an erasure", oldStats(t, owner).Series[400].Clicks, 1000)
}

func oldClicksCountOnce(t *testing.T, w *world, owner person) {
	importing(t, owner, "", "keyword,url,timestamp,clicks\nonce,https://example.com/,,10\n")
	id, _ := importedLink(t, owner, "once")
	w.addClicks(t, owner.Workspace, id, daysAgo(5), 1) // Waypost's own, in the very millisecond of old ones
	equal(t, "the first dump", importing(t, owner, "", dumpOf("once", 10, 5, 400, 5)), "3 added, 0 there, 0 left out")
	wantCounted(t, owner, "once", 11, 4)
	equal(t, "the same again", importing(t, owner, "", dumpOf("once", 10, 5, 400, 5)), "0 added, 3 there, 0 left out")
	wantCounted(t, owner, "once", 11, 4)
	later := dumpOf("once", 12, 5, 5, 5, 1) // its log was trimmed meanwhile
	equal(t, "a dry run of a later dump", importing(t, owner, "?dry_run=true", later), "2 added, 2 there, 0 left out")
	wantCounted(t, owner, "once", 11, 4)
	equal(t, "a later dump", importing(t, owner, "", later), "2 added, 2 there, 0 left out")
	equal(t, "an earlier one", importing(t, owner, "", dumpOf("once", 9, 5, 400)), "0 added, 2 there, 0 left out")
	wantCounted(t, owner, "once", 13, 6)
}

func oldClicksSurviveFailure(t *testing.T, w *world, owner person) {
	dump := dumpOf("cut", 6, 600, 300, 300, 300, 1, 1)
	w.stores.Analytics.(failingRestore).countdown.Store(2)
	owner.Post(t, "/api/v1/imports", dump).Expect(t, 503)
	wantCounted(t, owner, "cut", 6, 2)
	stack.Must(t, w.stores.Answers.Delete(t.Context(), "import-clicks:"+owner.Workspace)) // as if the lease had run out
	equal(t, "the imports that succeed", atOnce(t, 4, owner.Client, "/api/v1/imports", func(int) string { return dump })[200], 4)
	wantCounted(t, owner, "cut", 6, 6)
}

func oldClicksStayWithTheirLinks(t *testing.T, w *world, owner person) {
	other := w.signUp(t, "")
	shorten(t, other.Client, aliased("not-mine"))
	shorten(t, owner.Client, `{"url":"https://example.com/elsewhere","alias":"not-that"}`)
	shorten(t, owner.Client, aliased("no-row"))
	noRow, _, _ := strings.Cut(dumpOf("no-row", 1, 3), "\n")
	equal(t, "the import", importing(t, owner, "", noRow+dumpOf("not-mine", 5, 3)+dumpOf("not-that", 5, 3)), "0 added, 0 there, 3 left out")
	wantCounted(t, other, "not-mine", 0, 0)
	wantCounted(t, owner, "not-that", 0, 0)
	wantCounted(t, owner, "no-row", 0, 0)
	w.member(t, other, other.Workspace, "viewer").Post(t, "/api/v1/imports?workspace="+other.Workspace, dumpOf("not-mine", 5, 3)).Expect(t, 403)
}
