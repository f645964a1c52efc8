package storetest

import (
	"slices"
	"time"

	"waypost/shared/click"
)

func (s clickStore) move(link, from, to string) {
	s.t.Helper()
	s.must(s.Move(s.t.Context(), click.Move{Link: link, From: from, To: to}))
}

// movesStayExact moves links between workspaces whose days are summed, and compares statistics with a slow count after each step.
func movesStayExact(s clickStore) {
	ctx, start := s.t.Context(), clickTime("2026-03-27T00:00:00Z")
	evening, later := start.Add(47*time.Hour), start.AddDate(0, 0, 3)
	stored := madeUpClicks(16_000)
	for i := range stored {
		stored[i].UnixMilli = start.UnixMilli() + stored[i].UnixMilli%evening.Sub(start).Milliseconds()
	}
	owners := map[string]string{"a": "w", "b": "w", "claimed": "w", "theirs": "v"}
	move := func(link, to string) {
		s.move(link, owners[link], to)
		owners[link] = to
	}
	add := func(clicks ...click.Click) {
		s.add(clicks...)
		stored = append(stored, clicks...)
	}
	exact := func(when string) {
		s.t.Helper()
		for _, of := range [][2]string{{"w", ""}, {"v", ""}, {owners["claimed"], "claimed"}} {
			q := click.Query{Workspace: of[0], Link: of[1], From: start, To: later, Interval: click.Day, Zone: time.UTC}
			var owned []click.Click
			for _, c := range stored {
				if c.Workspace = owners[c.Link]; c.Workspace == q.Workspace {
					owned = append(owned, c)
				}
			}
			got, err := s.Stats(ctx, q)
			s.must(err)
			s.equal(when+": "+of[0]+"/"+of[1], slowCount(q, owned), got)
			q.Links = []string{"a", "claimed"}
			got, err = s.Stats(ctx, q)
			s.must(err)
			s.equal(when+": the moving links of "+of[0]+"/"+of[1], slowCount(q, owned), got)
		}
	}

	s.add(stored...)
	s.must(s.Claim(ctx, click.Claim{Workspace: "w", Link: "claimed"}))
	s.must(s.RollUp(ctx, evening))
	move("claimed", "v")
	move("a", "v")
	exact("moved")
	s.must(s.RollUp(ctx, evening))
	add(clickAt("w", "a", "2026-03-27T10:00:00Z"), clickAt("w", "claimed", "2026-03-28T10:00:00Z"))
	exact("with late clicks under the former workspace")
	add(clickAt("v", "claimed", "2026-03-28T11:00:00Z"), clickAt("v", "a", "2026-03-28T11:00:00Z"))
	s.must(s.RollUp(ctx, later))
	move("claimed", "u")
	move("a", "w")
	s.move("a", "v", "w")
	exact("moved on, and moved back")
	s.must(s.RollUp(ctx, later))
	s.must(s.EraseLinks(ctx, "w", []string{"a"}))
	delete(owners, "a")
	exact("summed again, and a moved link erased")
}

func erasingFollowsMoves(s clickStore) {
	const at = "2026-01-05T10:00:00Z"
	ctx, links := s.t.Context(), []string{"a", "left", "m", "twice", "z"}
	for _, link := range links {
		s.add(clickAt("w", link, at))
	}
	s.add(clickAt("", "twice", at), clickAt("v", "twice", at), clickAt("u", "twice", at))
	s.must(s.Claim(ctx, click.Claim{Workspace: "w", Link: "twice"}))
	s.move("left", "w", "v")
	s.move("twice", "w", "v")
	s.move("twice", "v", "u")

	s.must(s.EraseWorkspace(ctx, "w"))
	s.wantTotals(links, 0, 1, 0, 4, 0)
	s.wantClicks("v", "", 1)
	s.add(clickAt("x", "stays", at), clickAt("x", "goes", at))
	s.move("goes", "x", "v")
	s.must(s.EraseWorkspace(ctx, "v"))
	s.wantTotals([]string{"left", "twice", "goes", "stays"}, 0, 4, 0, 1)
	s.wantClicks("u", "", 4)
	s.wantClicks("u", "twice", 4)

	s.add(clickAt("x", "goes", at))
	s.wantClicks("x", "", 1)
	s.must(s.EraseLinks(ctx, "v", []string{"left", "goes"}))
	s.must(s.EraseLinks(ctx, "u", []string{"twice"}))
	left := s.dump()
	s.equal("clicks, totals, claims and moves left", []int{1, 1, 0, 0}, []int{len(left.Clicks), len(left.Totals), len(left.Claims), len(left.Moves)})
}

func feedHasEachClick(s, restored clickStore) {
	ctx, feed := s.t.Context(), click.Feed{Workspace: "w", Since: clickTime("2026-01-05T10:00:00Z")}
	// read returns the links of the clicks that arrived after a number, and the last number.
	read := func(s clickStore, after int64, limit int) (links []string, last int64) {
		s.t.Helper()
		arrivals, err := s.Arrivals(ctx, feed, after, limit)
		s.must(err)
		last = after
		for _, arrival := range arrivals {
			clicks, err := s.Arrived(ctx, feed, []int64{arrival.Number})
			s.must(err)
			if last = arrival.Number; int64(len(clicks)) > arrival.Clicks {
				s.t.Errorf("an arrival of %d clicks was listed with %d", len(clicks), arrival.Clicks)
			}
			for _, c := range clicks {
				links = append(links, c.Link)
			}
		}
		slices.Sort(links)
		return links, last
	}
	s.add(clickAt("w", "early", "2026-01-05T09:59:59.999Z"), clickAt("w", "a", "2026-01-09T10:00:00Z"), clickAt("w", "erased", "2026-01-09T10:00:00Z"),
		clickAt("v", "theirs", "2026-01-09T10:00:00Z"))
	late := click.Batch{ID: "late", Clicks: []click.Click{clickAt("w", "late", "2026-01-05T10:00:00Z"), clickAt("w", "next month", "2026-02-01T10:00:00Z")}}
	s.must(s.Add(ctx, late))
	links, first := read(s, 0, 1)
	s.equal("the first arrival", []string{"a", "erased"}, links)

	late.Resent = true
	s.must(s.Add(ctx, late))
	s.must(s.EraseLinks(ctx, "w", []string{"erased"}))
	s.move("late", "w", "v")
	s.must(s.Dump(ctx, func(part click.Part) error { return restored.Restore(ctx, part) }))
	for _, s := range []clickStore{s, restored} {
		links, last := read(s, first, 10)
		s.equal("the later arrivals", []string{"late", "next month"}, links)
		links, _ = read(s, last, 10)
		s.equal("what follows them", []string{}, links)
	}
}
