package links_test

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"waypost/control/internal/app/apptest"
	"waypost/control/internal/links"
	"waypost/control/internal/paging"
	"waypost/shared/click"
	"waypost/shared/link"
	"waypost/shared/secret"
)

func TestALargeWorkspaceIsSortedByClicksAsASmallOneIs(t *testing.T) {
	s, ctx := apptest.New(t), t.Context()
	user, random := s.User(), rand.New(rand.NewPCG(1, 2))
	all := make([]link.Link, 300)
	var part click.Part
	for i := range all {
		l := &all[i]
		l.ID, l.Workspace, l.Key, l.URL = secret.NewID(), user.Workspace, "key"+strconv.Itoa(i), "https://example.com/"
		l.CreatedAt, l.Disabled, l.Tags = link.Stored(s.Now().Add(-time.Duration(i/3)*time.Hour)), i%7 == 0, []string{"most"}[:min(i%30, 1)]
		if i%4 == 0 {
			l.CarriedClicks = random.Int64N(12)
		}
		if i%3 == 0 {
			part.Totals = append(part.Totals, click.Total{Workspace: l.Workspace, Link: l.ID, Clicks: 1 + random.Int64N(12)})
		}
		if i%50 == 0 {
			l.DeletedAt = l.CreatedAt
		}
	}
	s.Must(apptest.Err(s.Stores.Links.Create(ctx, all)))
	s.Must(s.Stores.Analytics.Restore(ctx, part))
	keys := func(f links.Filter, size int) (keys []string) {
		for f.Sort, f.Request = links.ByClicks, (paging.Request{Limit: size}); ; {
			page, err := s.Links.List(ctx, user, f)
			s.Must(err)
			for _, l := range page.Items {
				keys = append(keys, l.Key)
			}
			if f.Cursor = page.NextCursor; f.Cursor == "" {
				return keys
			}
		}
	}
	for _, f := range []links.Filter{{}, {Status: links.Disabled}, {Tag: "most"}} {
		s.Links.LimitScans(links.MaxScan)
		want := keys(f, len(all))
		s.Links.LimitScans(len(all) * 2 / 3)
		if got := keys(f, 13); len(want) < 30 || !slices.Equal(got, want) {
			t.Errorf("%+v gives\n%v, want\n%v", f, got, want)
		}
	}
}
