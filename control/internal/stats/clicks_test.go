package stats_test

import (
	"slices"
	"strconv"
	"testing"
	"time"

	"waypost/control/internal/app/apptest"
	"waypost/control/internal/stats"
	"waypost/shared/click"
	"waypost/shared/secret"
)

func TestPagesAndStreamsHaveEachClickOnce(t *testing.T) {
	s, ctx := apptest.New(t), t.Context()
	user := s.User()
	l := s.Link(user, "")
	add := func(ago time.Duration, city string, visitor uint64) {
		c := click.Click{UnixMilli: s.Now().Add(-ago).UnixMilli(), Workspace: l.Workspace, Link: l.ID, City: city, Visitor: visitor, Bot: visitor%2 == 0}
		s.Must(s.Stores.Analytics.Add(ctx, click.Batch{ID: secret.NewID(), Clicks: []click.Click{c}}))
	}
	// More clicks share a millisecond than two pages hold.
	var cities []string
	for i, hours := range []int{1, 2, 2, 2, 2, 2, 2, 2, 2, 50, 50, 99} {
		cities = append(cities, strconv.Itoa(i))
		add(time.Duration(hours)*time.Hour, cities[i], uint64(i))
	}

	page, err := s.Stats.Clicks(ctx, user, stats.ClickFilter{Link: l.ID, To: s.Now().Add(-time.Hour)}, 7, 3)
	if s.Must(err); page.Total != 11 || page.Bots != 5 || len(page.Clicks) != 3 || page.Clicks[0].City != "8" || page.Clicks[0].Visitor != 0 {
		t.Errorf("got the page %+v", page)
	}

	s.Stats.SetPageSize(3)
	var got []string
	s.Must(s.Stats.EachClick(ctx, user, nil, func(c stats.Click) error {
		got = append(got, c.City)
		add(time.Minute, "meanwhile", 1)
		return nil
	}))
	if !slices.Equal(got, cities) {
		t.Errorf("the stream has %v, want %v", got, cities)
	}
}
