package storetest

import (
	"errors"
	"slices"
	"strconv"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"waypost/shared/click"
	"waypost/shared/store"
)

// Analytics holds an analytics store to its contract. Each call of open returns an empty store.
func Analytics(t *testing.T, open func(*testing.T) store.Analytics) {
	for name, test := range map[string]func(clickStore){
		"a batch counts once however often it is sent":       batchCountsOnce,
		"equal clicks in different batches all count":        equalBatchesCount,
		"days begin at local midnight":                       daysAreLocal,
		"rankings are bounded, but list every country":       rankingsAreBounded,
		"a claimed link keeps its earlier clicks":            claimKeepsClicks,
		"a moved link's clicks follow it, also in rollups":   movesStayExact,
		"erasing follows the moves":                          erasingFollowsMoves,
		"a feed has each click once, also after a restore":   func(s clickStore) { feedHasEachClick(s, clickStore{s.t, open(s.t)}) },
		"a conversion counts once however often it is sent":  conversionCountsOnce,
		"conversions move, go and restore with their clicks": func(s clickStore) { conversionsFollowTheirClicks(s, clickStore{s.t, open(s.t)}) },
		"the most clicked links are listed page by page":     mostClickedAreListed,
		"totals outlive retention":                           totalsOutliveRetention,
		"erasing takes only what was named":                  erasingIsNarrow,
		"statistics equal a slow count":                      statsEqualSlowCount,
		"statistics from rollups equal a slow count":         rollupsStayExact,
		"a dump restores the same statistics and totals":     func(s clickStore) { dumpRestores(s, clickStore{s.t, open(s.t)}) },
		"a dump stops with the error that its visit gave":    dumpStops,
	} {
		t.Run(name, func(t *testing.T) { test(clickStore{t, open(t)}) })
	}
}

func batchCountsOnce(s clickStore) {
	// The batch spans two months, which a store may keep apart.
	batch := click.Batch{ID: "b1", Clicks: []click.Click{
		clickAt("w", "a", "2026-01-31T23:59:59.999Z"), clickAt("w", "a", "2026-02-01T00:00:00Z"), clickAt("w", "b", "2026-01-31T10:00:00Z"),
	}}
	var senders errgroup.Group
	for i := range 4 {
		attempt := batch
		attempt.Resent = i%2 == 0
		senders.Go(func() error { return s.Add(s.t.Context(), attempt) })
	}
	s.must(senders.Wait())
	s.must(s.Add(s.t.Context(), batch))
	s.must(s.Add(s.t.Context(), click.Batch{ID: "first seen as resent", Clicks: batch.Clicks[:1], Resent: true}))
	s.must(s.Add(s.t.Context(), click.Batch{ID: "empty"}))
	s.wantTotals([]string{"b", "none", "a", "", "b"}, 1, 0, 3, 0, 1)
	s.wantTotals(nil)
	s.wantClicks("w", "", 4)
}

func equalBatchesCount(s clickStore) {
	for range 3 {
		s.add(clickAt("w", "a", "2026-01-05T10:00:00Z"))
	}
	s.wantTotals([]string{"a"}, 3)
	s.wantClicks("w", "a", 3)
}

func daysAreLocal(s clickStore) {
	bot := clickAt("w", "a", "2026-01-05T19:00:00Z")
	bot.Bot, bot.Visitor = true, 2
	// One person: twice on the 5th (UTC), either side of India's midnight, and once on the 6th.
	s.add(clickAt("w", "a", "2026-01-05T18:29:59.999Z"), clickAt("w", "a", "2026-01-05T18:30:00Z"), clickAt("w", "a", "2026-01-06T01:00:00Z"), bot)
	got := s.stats("w", "a", "from=2026-01-04&to=2026-01-06&interval=day&tz=Asia/Kolkata")
	s.equal("clicks, bots and visitors", []int64{4, 1, 2}, []int64{got.Clicks, got.Bots, got.Visitors})
	s.equal("series", []click.Point{
		{Start: clickTime("2026-01-03T18:30:00Z")},
		{Start: clickTime("2026-01-04T18:30:00Z"), Clicks: 1, Visitors: 1},
		{Start: clickTime("2026-01-05T18:30:00Z"), Clicks: 3, Visitors: 2},
	}, got.Series)
}

func rankingsAreBounded(s clickStore) {
	var clicks []click.Click
	for i := range 400 {
		c := clickAt("w", "a", "2026-01-05T10:00:00Z")
		c.Referrer, c.Country = strconv.Itoa(1399-i), strconv.Itoa(i%250)
		clicks = append(clicks, c)
	}
	s.add(append(clicks, clicks[0])...)
	got := s.stats("w", "", wholeYear)
	s.equal("lengths", []int{click.MaxRanks, 250}, []int{len(got.Referrers), len(got.Countries)})
	s.equal("top referrers", []click.Rank{{Name: "1399", Clicks: 2}, {Name: "1000", Clicks: 1}, {Name: "1001", Clicks: 1}}, got.Referrers[:3])
}

func claimKeepsClicks(s clickStore) {
	s.add(clickAt("", "mine", "2026-01-05T10:00:00Z"), clickAt("", "other", "2026-01-05T10:00:00Z"))
	s.add(clickAt("w", "mine", "2026-01-06T10:00:00Z"))
	s.wantClicks("w", "mine", 2)
	s.wantClicks("w", "", 1)
	for range 2 {
		s.must(s.Claim(s.t.Context(), click.Claim{Workspace: "w", Link: "mine"}))
	}
	s.wantClicks("w", "", 2)
	s.wantClicks("v", "", 0)
	s.wantTotals([]string{"mine"}, 2)
}

func mostClickedAreListed(s clickStore) {
	s.must(s.Restore(s.t.Context(), click.Part{Totals: []click.Total{
		{Workspace: "w", Link: "a", Clicks: 2}, {Workspace: "w", Link: "b", Clicks: 2}, {Workspace: "w", Link: "c", Clicks: 1}, {Workspace: "w", Link: "left", Clicks: 9},
		{Workspace: "v", Link: "came", Clicks: 2}, {Workspace: "w", Link: "came", Clicks: 1}, {Workspace: "v", Link: "theirs", Clicks: 5},
	}, Clicks: []click.Click{clickAt("w", "imported", "2026-01-05T10:00:00Z")}}))
	s.move("left", "w", "v")
	s.move("came", "v", "w")
	first, err := s.MostClicked(s.t.Context(), "w", nil, 2)
	s.must(err)
	s.equal("the first page", []click.Total{{Link: "came", Clicks: 3}, {Link: "b", Clicks: 2}}, first)
	rest, err := s.MostClicked(s.t.Context(), "w", &click.Total{Link: "b", Clicks: 2}, 9)
	s.must(err)
	s.equal("the rest", []click.Total{{Link: "a", Clicks: 2}, {Link: "c", Clicks: 1}}, rest)
}

func totalsOutliveRetention(s clickStore) {
	old := click.Batch{ID: "old", Clicks: []click.Click{clickAt("w", "a", "2026-01-04T23:59:59.999Z"), clickAt("w", "a", "2026-01-05T00:00:00Z")}}
	s.must(s.Add(s.t.Context(), old))
	for range 2 {
		s.must(s.Expire(s.t.Context(), clickTime("2026-01-05T12:00:00Z")))
	}
	old.Resent = true
	s.must(s.Add(s.t.Context(), old))
	s.wantClicks("w", "a", 1)
	s.wantTotals([]string{"a"}, 2)
}

func erasingIsNarrow(s clickStore) {
	const at = "2026-01-05T10:00:00Z"
	// So many links that some lie side by side in any store.
	var clicks []click.Click
	var gone []string
	for i := range 600 {
		clicks = append(clicks, clickAt("w", "l"+strconv.Itoa(i), at))
		if i%2 == 0 {
			gone = append(gone, clicks[i].Link)
		}
	}
	s.add(append(clicks, clickAt("", "l0", at), clickAt("", "claimed", at), clickAt("", "free", at), clickAt("v", "theirs", at))...)
	s.must(s.Claim(s.t.Context(), click.Claim{Workspace: "w", Link: "claimed"}))
	s.must(s.EraseLinks(s.t.Context(), "w", nil))
	s.must(s.EraseLinks(s.t.Context(), "w", append(gone, "theirs")))
	s.wantClicks("w", "", 301)
	s.wantClicks("w", "l0", 0)
	s.wantTotals([]string{"l0", "l1", "l2", "theirs"}, 0, 1, 0, 1)

	s.must(s.EraseWorkspace(s.t.Context(), "w"))
	left := s.dump()
	s.equal("clicks, totals and claims left", []int{2, 2, 0}, []int{len(left.Clicks), len(left.Totals), len(left.Claims)})
	s.wantTotals([]string{"l1", "claimed", "free", "theirs"}, 0, 0, 1, 1)

	s.must(s.EraseLinks(s.t.Context(), "", []string{"free"}))
	s.wantClicks("", "free", 0)
	s.wantClicks("v", "", 1)
}

func dumpRestores(from, to clickStore) {
	clicks := madeUpClicks(click.PartSize + 500)
	from.add(clicks...)
	from.must(from.Claim(from.t.Context(), click.Claim{Workspace: "w", Link: "claimed"}))
	from.move("theirs", "v", "u")
	from.move("theirs", "u", "w")
	cutOff := clickTime("2026-03-01T00:00:00Z")
	from.add(clickAt("w", "expired", "2026-02-01T00:00:00Z"))
	from.must(from.Expire(from.t.Context(), cutOff))

	parts := 0
	from.must(from.Dump(from.t.Context(), func(part click.Part) error {
		parts++
		return to.Restore(to.t.Context(), part)
	}))
	to.equal("parts", 2, parts)
	to.equal("statistics", from.stats("w", "", wholeYear), to.stats("w", "", wholeYear))
	to.wantClicks("v", "", 0)
	links := []string{"a", "b", "claimed", "free", "theirs", "expired"}
	totals, err := from.Totals(from.t.Context(), links)
	from.must(err)
	to.wantTotals(links, totals...)
	to.wantTotals([]string{"expired"}, 1)

	restored := map[click.Click]bool{}
	for _, c := range to.dump().Clicks {
		restored[c] = true
	}
	to.equal("the first click that was changed or lost", -1, slices.IndexFunc(clicks, func(c click.Click) bool { return !restored[c] }))
}

func dumpStops(s clickStore) {
	full := errors.New("the disk is full")
	fail := func(click.Part) error { return full }
	s.must(s.Dump(s.t.Context(), fail))
	s.add(clickAt("w", "a", time.Now().Format(time.RFC3339)))
	if err := s.Dump(s.t.Context(), fail); !errors.Is(err, full) {
		s.t.Errorf("Dump returned %v, want the visit's error", err)
	}
}
