package storetest

import (
	"crypto/rand"
	"net/url"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"waypost/shared/click"
	"waypost/shared/store"
)

const wholeYear = "from=2026-01-01&to=2026-12-31"

// clickStore is an analytics store under test, whose errors end the test.
type clickStore struct {
	t *testing.T
	store.Analytics
}

func clickTime(text string) time.Time {
	at, err := time.Parse(time.RFC3339, text)
	if err != nil {
		panic(err)
	}
	return at
}

func clickAt(workspace, link, at string) click.Click {
	return click.Click{
		UnixMilli: clickTime(at).UnixMilli(), Workspace: workspace, Link: link, Visitor: 1,
		Browser: "Firefox", System: "Linux", Device: "desktop", Country: "DE", City: click.Unknown, Referrer: click.Unknown, Language: "de",
	}
}

func (s clickStore) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s clickStore) equal(what string, want, got any) {
	s.t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		s.t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func (s clickStore) add(clicks ...click.Click) {
	s.t.Helper()
	s.must(s.Add(s.t.Context(), click.Batch{ID: rand.Text(), Clicks: clicks}))
}

func (s clickStore) stats(workspace, link, query string) click.Stats {
	s.t.Helper()
	values, err := url.ParseQuery(query)
	s.must(err)
	q, err := click.ParseQuery(values, time.Now())
	s.must(err)
	q.Workspace, q.Link = workspace, link
	stats, err := s.Stats(s.t.Context(), q)
	s.must(err)
	return stats
}

func (s clickStore) wantClicks(workspace, link string, want int64) {
	s.t.Helper()
	s.equal("clicks of "+workspace+"/"+link, want, s.stats(workspace, link, wholeYear).Clicks)
}

func (s clickStore) wantTotals(links []string, want ...int64) {
	s.t.Helper()
	got, err := s.Totals(s.t.Context(), links)
	s.must(err)
	s.equal("totals", want, got)
}

func (s clickStore) dump() (all click.Part) {
	s.t.Helper()
	s.must(s.Dump(s.t.Context(), func(part click.Part) error {
		all.Clicks = append(all.Clicks, part.Clicks...)
		all.Totals = append(all.Totals, part.Totals...)
		all.Claims = append(all.Claims, part.Claims...)
		all.Moves = append(all.Moves, part.Moves...)
		all.Conversions = append(all.Conversions, part.Conversions...)
		return nil
	}))
	return all
}
