package links

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"waypost/shared/fault"
	"waypost/shared/link"
	"waypost/shared/store"
)

// Sort is the order of a list. The empty one is ByCreated.
type Sort string

// The orders. Times and clicks fall, and texts rise: keys and destinations by their bytes, titles in lower case.
const (
	ByCreated Sort = "created"
	ByClicks  Sort = "clicks"
	ByKey     Sort = "key"
	ByTitle   Sort = "title"
	ByURL     Sort = "url"
	AtRandom  Sort = "random"
)

// byAge reports whether the order is that of the stores' indexes.
func (by Sort) byAge() bool { return by == "" || by == ByCreated }

// sortedBytes is how much of a text decides a link's place, which bounds the memory of a sort.
const sortedBytes = 255

// place is what a sort keeps of a link.
type place struct {
	number   int64
	text, id string
}

func (p place) compare(other place) int {
	return cmp.Or(cmp.Compare(other.number, p.number), strings.Compare(p.text, other.text), strings.Compare(other.id, p.id))
}

func (p place) cursor(by Sort) string { return fmt.Sprintf("%s.%d.%s.%s", by, p.number, p.id, p.text) }

// parsePlace reads what cursor wrote for the same order.
func parsePlace(position string, by Sort) (*place, error) {
	if position == "" {
		return nil, nil
	}
	if parts := strings.SplitN(position, ".", 4); len(parts) == 4 && Sort(parts[0]) == by {
		if number, err := strconv.ParseInt(parts[1], 10, 64); err == nil {
			return &place{number: number, id: parts[2], text: parts[3]}, nil
		}
	}
	return nil, fault.Invalid("cursor", "This is not a cursor of this list. Pass next_cursor on unchanged, with the same sort.")
}

func (s *Service) placesOf(ctx context.Context, links []link.Link, by Sort) (_ []place, err error) {
	var clicks []int64
	if by == ByClicks {
		if clicks, err = s.clicksOf(ctx, links); err != nil {
			return nil, err
		}
	}
	places := make([]place, len(links))
	for i := range links {
		l, p := &links[i], &places[i]
		switch p.id = l.ID; by {
		case ByClicks:
			if p.number = clicks[i]; p.number == 0 {
				*p = unclickedPlace(store.Position{CreatedAt: l.CreatedAt, ID: l.ID})
			}
		case ByKey:
			p.text = l.Key
		case ByTitle:
			p.text = strings.ToLower(l.Title)
		case ByURL:
			p.text = l.URL
		case AtRandom:
			p.number = rand.Int64()
		default:
			p.number = l.CreatedAt.UnixMilli()
		}
		if len(p.text) > sortedBytes {
			p.text = strings.Clone(strings.ToValidUTF8(p.text[:sortedBytes], ""))
		}
	}
	return places, nil
}

// ranking asks for the first places of an order that follow after, if that is set.
type ranking struct {
	first   int
	after   *place
	reverse bool
}

// rank scans a selection, and returns the places asked for and the number of all. It holds about twice as many as it returns.
func (s *Service) rank(ctx context.Context, sel *selection, r ranking) (best []place, total int64, err error) {
	compare := place.compare
	if r.reverse {
		compare = func(a, b place) int { return b.compare(a) }
	}
	trim := func() {
		slices.SortFunc(best, compare)
		best = best[:min(len(best), r.first)]
	}
	err = s.scan(ctx, sel, func(links []link.Link) error {
		places, err := s.placesOf(ctx, links, sel.Sort)
		total += int64(len(places))
		best = append(best, slices.DeleteFunc(places, func(p place) bool { return r.after != nil && compare(p, *r.after) <= 0 })...)
		if len(best) > 2*r.first {
			trim()
		}
		return err
	})
	trim()
	return best, total, err
}

// linksAt reads the links at some places, without those that the workspace has lost since.
func (s *Service) linksAt(ctx context.Context, workspace string, places []place) ([]link.Link, error) {
	ids, order := make([]string, len(places)), make(map[string]int, len(places))
	for i, p := range places {
		ids[i], order[p.id] = p.id, i
	}
	links, err := s.stores.Links.GetMany(ctx, ids)
	slices.SortFunc(links, func(a, b link.Link) int { return order[a.ID] - order[b.ID] })
	return slices.DeleteFunc(links, func(l link.Link) bool { return l.Workspace != workspace }), err
}
