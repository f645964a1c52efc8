package links_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"waypost/control/internal/access"
	"waypost/control/internal/app"
	"waypost/control/internal/app/apptest"
	"waypost/control/internal/links"
	"waypost/control/internal/paging"
	"waypost/shared/fault"
	"waypost/shared/link"
	"waypost/shared/secret"
	"waypost/shared/store"
)

// fiveLinks stores the links a to e, each an hour newer than the one before.
func fiveLinks(t *testing.T, s *apptest.Site) access.Actor {
	t.Helper()
	user := s.User()
	all := []link.Link{
		{Title: "pear", CarriedClicks: 2, Tags: []string{"x"}, CreatedBy: "first"},
		{Title: "Quince", CarriedClicks: 5, Tags: []string{"x", "y"}},
		{Title: "apple", CarriedClicks: 1, Tags: []string{"y"}, ExpiresAt: s.Now(), Options: link.Options{Disabled: true}},
		{Title: "Fig", CarriedClicks: 4, Options: link.Options{MaxVisits: 1}},
		{Title: "lime", CarriedClicks: 3, Tags: []string{"z"}},
	}
	for i := range all {
		l := &all[i]
		l.ID, l.Workspace, l.Key, l.URL = secret.NewID(), user.Workspace, "abcde"[i:i+1], fmt.Sprint("https://example.com/", 9-i)
		l.CreatedAt = s.Now().Add(time.Duration(i-5) * time.Hour)
	}
	s.Must(apptest.Err(s.Stores.Links.Create(t.Context(), all)))
	s.Must(s.Stores.Visits.Resume(t.Context(), link.Visits{Link: all[3].ID, Spent: 1}))
	return user
}

func joinKeys(found []links.Link) (keys string) {
	for _, l := range found {
		keys += l.Key
	}
	return keys
}

func TestSlicesCutEveryOrderAndFilter(t *testing.T) {
	s, ctx := apptest.New(t), t.Context()
	user := fiveLinks(t, s)
	for want, f := range map[string]links.Filter{
		"edcba": {}, "bdeac": {Sort: links.ByClicks}, "abcde": {Sort: links.ByKey}, "cdeab": {Sort: links.ByTitle}, "cb": {Tag: "y", Sort: links.ByURL},
		"ba": {Tags: []string{"x"}}, "eba": {Tags: []string{"x", "z"}}, "b": {Tags: []string{"x", "y"}, AllTags: true},
		"dc": {From: s.Now().Add(-3 * time.Hour), To: s.Now().Add(-time.Hour)}, "edba": {NotExpired: true}, "ecba": {NotUsedUp: true}, "d": {Search: "fi"}, "": {Search: "!"},
	} {
		var forwards, backwards string
		for offset := 0; offset <= len(want)+2; offset += 2 {
			page, total, err := s.Links.ListSlice(ctx, user, f, links.Slice{Offset: offset, Limit: 2})
			if s.Must(err); total != int64(len(want)) {
				t.Errorf("%+v has a total of %d, want %d", f, total, len(want))
			}
			forwards += joinKeys(page)
			page, _, err = s.Links.ListSlice(ctx, user, f, links.Slice{Offset: offset, Limit: 2, Reverse: true})
			s.Must(err)
			for _, l := range page {
				backwards = l.Key + backwards
			}
		}
		if forwards != want || backwards != want {
			t.Errorf("%+v gives %q, and from its end %q, want %q", f, forwards, backwards, want)
		}
	}
	count, clicks, err := s.Links.Totals(ctx, user)
	tags, tagsErr := s.Links.AllTags(ctx, user, true)
	if got := fmt.Sprint(count, clicks, tags, errors.Join(err, tagsErr)); got != "5 15 [{x 2 7} {y 2 6} {z 1 3}] <nil>" {
		t.Errorf("the totals and the tags are %s", got)
	}
}

func TestOnlyWhatNeedsEveryLinkIsRefusedInALargeWorkspace(t *testing.T) {
	s, ctx := apptest.New(t), t.Context()
	user := fiveLinks(t, s)
	s.Links.LimitScans(2)
	for _, c := range []struct {
		links.Filter
		want fault.Code
	}{
		{links.Filter{Sort: links.ByKey}, fault.TooLarge},
		{links.Filter{Sort: links.ByKey, Search: "example"}, fault.TooLarge},
		{links.Filter{Sort: links.ByKey, Tag: "x"}, ""},
		{links.Filter{}, ""},
	} {
		s.Expect(fmt.Sprint("the list of ", c.Filter), apptest.Err(s.Links.List(ctx, user, c.Filter)), c.want)
		_, _, err := s.Links.ListSlice(ctx, user, c.Filter, links.Slice{Offset: 4, Limit: 1})
		s.Expect(fmt.Sprint("a slice of ", c.Filter), err, c.want)
	}

	var pages []string
	for f := (links.Filter{CreatedBy: "first", Request: paging.Request{Limit: 1}}); len(pages) == 0 || f.Cursor != ""; {
		page, err := s.Links.List(ctx, user, f)
		s.Must(err)
		pages, f.Cursor = append(pages, joinKeys(page.Items)), page.NextCursor
	}
	if got := strings.Join(pages, ","); got != ",,a" {
		t.Errorf("the pages of a rare match are %q", got)
	}
}

// failingLinks fails one call of Replace, after so many have passed.
type failingLinks struct {
	store.Links
	left atomic.Int64
}

func (f *failingLinks) Replace(ctx context.Context, was, next link.Link) error {
	if f.left.Add(-1) == -1 {
		return fault.Away(errors.New("the catalog is unavailable"))
	}
	return f.Links.Replace(ctx, was, next)
}

func TestARenameThatIsCutShortGoesOnAndReportsEachLinkOnce(t *testing.T) {
	s, ctx := apptest.New(t), t.Context()
	user, stores := fiveLinks(t, s), s.Stores
	failing := &failingLinks{Links: stores.Links}
	failing.left.Store(1)
	stores.Links = failing
	control := app.New(*s.Settings, stores, slog.New(slog.DiscardHandler))
	control.Clock = s.Clock
	reported := 0
	control.Links.Observe(func(_ context.Context, _ links.Change, changed []link.Link) error {
		reported += len(changed)
		return nil
	})

	done, err := control.Links.RenameTag(ctx, user, "x", "new")
	if s.Must(err); done {
		t.Error("a rename that failed halfway is said to be done")
	}
	s.Pass(time.Minute)
	later := aliased("later")
	later.Tags.Set, later.Tags.Value = true, []string{"x"}
	s.Must(apptest.Err(s.Links.Create(ctx, user, later)))
	s.Must(control.Jobs.RunOnce(ctx, "retag_links"))
	tags, err := s.Links.AllTags(ctx, user, false)
	if got := fmt.Sprint(tags, reported, err); got != "[{new 2 0} {x 1 0} {y 2 0} {z 1 0}] 2 <nil>" {
		t.Errorf("the tags and the number of links reported are %s", got)
	}
}
