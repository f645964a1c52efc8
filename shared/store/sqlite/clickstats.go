package sqlite

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"waypost/shared/click"
)

func (s analytics) Stats(ctx context.Context, q click.Query) (_ click.Stats, err error) {
	sources := linkSources(q.Workspace, []string{q.Link})
	if q.Link == "" {
		if sources, err = s.workspaceSources(ctx, q.Workspace); err != nil {
			return click.Stats{}, err
		}
	}
	counter := newClickCounter(q.Starts())
	err = s.eachDay(ctx, q.From.UnixMilli()/click.DayMillis, (q.To.UnixMilli()-1)/click.DayMillis, func(day int64) error {
		return counter.addDay(func(add func(*click.Click)) error {
			for _, source := range sources {
				if err := source.eachGroup(ctx, s.db.reader, day, func(_ int64, clicks []click.Click) error {
					for i := range clicks {
						if c := &clicks[i]; source.has(c) && q.Keeps(c) {
							add(c)
						}
					}
					return nil
				}); err != nil {
					return err
				}
			}
			return nil
		})
	})
	if err != nil {
		return click.Stats{}, fmt.Errorf("counting clicks: %w", err)
	}
	return counter.finish(), nil
}

// clickCounter makes statistics from clicks given a UTC day at a time.
type clickCounter struct {
	stats    click.Stats
	starts   []int64
	rankings []clickRanking
	visitors visitorSet
}

type clickRanking struct {
	dimension click.Dimension
	ranks     []click.Rank
	places    map[string]int
}

func newClickCounter(starts []int64) *clickCounter {
	counter := &clickCounter{stats: click.NewStats(starts), starts: starts, visitors: visitorSet{limit: visitorsInMemory}}
	for _, d := range click.Dimensions() {
		counter.rankings = append(counter.rankings, clickRanking{dimension: d, places: map[string]int{}})
	}
	return counter
}

// addDay counts the clicks that scan passes on. It scans again for the visitors that did not fit in memory.
func (n *clickCounter) addDay(scan func(add func(*click.Click)) error) error {
	for first, more := true, true; more; first = false {
		if err := scan(func(c *click.Click) {
			after, _ := slices.BinarySearch(n.starts, c.UnixMilli+1)
			if first {
				n.add(c, after-1)
			}
			if !c.Bot {
				n.visitors.add(c.Visitor, after-1)
			}
		}); err != nil {
			return err
		}
		more = n.visitors.drainInto(&n.stats)
	}
	return nil
}

func (n *clickCounter) add(c *click.Click, point int) {
	n.stats.Clicks++
	n.stats.Series[point].Clicks++
	if c.Bot {
		n.stats.Bots++
	}
	for i := range n.rankings {
		r := &n.rankings[i]
		name := c.Value(r.dimension)
		place, ok := r.places[name]
		if !ok {
			name = strings.Clone(name) // or it would keep its whole row in memory
			place = len(r.ranks)
			r.places[name] = place
			r.ranks = append(r.ranks, click.Rank{Name: name})
		}
		r.ranks[place].Clicks++
	}
}

func (n *clickCounter) finish() click.Stats {
	for _, r := range n.rankings {
		n.stats.SetRanking(r.dimension, r.ranks)
	}
	return n.stats
}
