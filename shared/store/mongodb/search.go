package mongodb

import (
	"cmp"
	"context"
	"regexp"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"waypost/shared/store"
	"waypost/shared/store/internal/keyrow"
)

const (
	// firstBudget is how many links a step of a search may look at at first.
	firstBudget = 500
	// From siftBudget on, a search whose words are all common sifts one list to its end.
	siftBudget = 16 * firstBudget
	// A term is common when it fills one part in commonShare of a probe.
	commonShare = 20
	// mostCommon stays below the 200 index ranges that MongoDB merges without sorting.
	mostCommon = 150
)

// search finds one page of links. The term index lists each term's links by age, so a whole word costs a page
// however common it is. But a word is also the start of terms that are not known beforehand. So a search probes
// the terms under each word, and then reads, by age, the list that reaches furthest back within a budget.
// The budget grows until that fills the page, which costs a small multiple of the cheapest way there.
// Where common words seldom meet, it ends with one pass over the sketches of one list.
type search struct {
	keys keys
	store.LinkQuery
}

// lead is what is known of the terms that start with one word.
type lead struct {
	word string
	// common terms are read by age. The links under all others have to be sorted.
	common []string
}

// trail is a set of links that holds every match.
type trail struct {
	// byAge selects those that the index has in order. The lead, if there is one, has a few more.
	index string
	byAge bson.E
	lead  *lead
	// floor is the place at which the budget runs out, or empty if the trail ends before that.
	floor string
}

func (s search) run(ctx context.Context) ([]keyDocument, error) {
	ctx, cancel := bounded(ctx, s.keys.collection.Database())
	defer cancel()
	switch marks := keyrow.WantedMarks(s.LinkQuery); {
	case s.Key != "":
		return s.newest(ctx, byName, is("key", s.Key))
	case len(s.Words) > 0:
		return s.byWords(ctx)
	case marks != nil:
		return s.newest(ctx, byTerm, is("terms", marks[0]))
	}
	return s.newest(ctx, byAge)
}

// newest returns the page of matches among the links that the bounds select from the index.
func (s search) newest(ctx context.Context, index string, bounds ...bson.E) ([]keyDocument, error) {
	all := append(s.conditions(), listed(s.Workspace, s.Page, is("kind", keyrow.Link)))
	for _, bound := range bounds {
		all = append(all, doc(bound))
	}
	return s.keys.find(ctx, doc(is("$and", all)), options.Find().SetHint(index).SetSort(doc(is("place", -1))).SetSkip(int64(s.Skip)), s.Limit)
}

// conditions tests a link for the words and the marks, in a form that no index serves.
func (s search) conditions() (all []bson.D) {
	for _, word := range s.Words {
		all = append(all, doc(is("words", bson.Regex{Pattern: " " + regexp.QuoteMeta(word)})))
	}
	for field, value := range map[string]string{"body.tags": s.Tag, "body.domain": s.Domain, "body.url": s.URL} {
		if value != "" {
			all = append(all, doc(is(field, value)))
		}
	}
	return all
}

func (s search) byWords(ctx context.Context) ([]keyDocument, error) {
	leads := make([]lead, len(s.Words))
	for i, word := range s.Words {
		leads[i].word = word
	}
	for budget := max(firstBudget, s.Limit); ; budget *= 4 {
		var trails []trail
		for _, mark := range keyrow.WantedMarks(s.LinkQuery) {
			trails = append(trails, trail{index: byTerm, byAge: is("terms", mark)})
		}
		allCommon := true
		for i := range leads {
			l := &leads[i]
			few, err := s.probe(ctx, l, budget)
			switch {
			case err != nil:
				return nil, err
			case few && len(l.common) == 0:
				return s.newest(ctx, byTerm, l.uncommon())
			case few:
				trails = append(trails, trail{index: byTerm, byAge: is("terms", doc(is("$in", l.common))), lead: l})
			default:
				allCommon = false
			}
		}
		if trails == nil {
			trails = []trail{{index: byAge, byAge: is("kind", keyrow.Link)}}
		}
		best, err := s.furthest(ctx, trails, budget)
		if err != nil {
			return nil, err
		}
		if allCommon && budget >= siftBudget {
			return s.followToEnd(ctx, best)
		}
		if page, err := s.follow(ctx, best); err != nil || best.floor == "" || len(page) == s.Limit {
			return page, err
		}
	}
}

// probe reports whether fewer than budget links stand under the lead's uncommon terms. Where
// there are more, it notes the terms that most of them share, and looks once more without those.
func (s search) probe(ctx context.Context, l *lead, budget int) (few bool, err error) {
	type indexEntry struct {
		Term string `bson:"terms"`
	}
	for range 2 {
		// The cursor is left out: under many terms, it would have the index pass over entries that no limit counts.
		entries, err := findAll[indexEntry](ctx, s.keys.collection, doc(is("workspace", s.Workspace), l.uncommon()),
			options.Find().SetHint(byTerm).SetReturnKey(true).SetLimit(int64(budget)))
		if err != nil || len(entries) < budget {
			return err == nil, err
		}
		known := len(l.common)
		counts := map[string]int{}
		for _, e := range entries {
			if counts[e.Term]++; counts[e.Term] == budget/commonShare && len(l.common) < mostCommon {
				l.common = append(l.common, e.Term)
			}
		}
		if len(l.common) == known {
			break
		}
	}
	return false, nil
}

func (l lead) uncommon() bson.E {
	within := doc(is("$gte", l.word), is("$lt", l.word+"\U0010FFFF"))
	if len(l.common) > 0 {
		within = append(within, is("$nin", l.common))
	}
	return is("terms", doc(is("$elemMatch", within)))
}

// furthest sets each trail's floor, and returns the trail with the lowest.
func (s search) furthest(ctx context.Context, trails []trail, budget int) (trail, error) {
	for i, t := range trails {
		beyond, err := findAll[keyDocument](ctx, s.keys.collection, listed(s.Workspace, s.Page, t.byAge), options.Find().
			SetHint(t.index).SetSort(doc(is("place", -1))).SetSkip(int64(budget)).SetLimit(1).SetProjection(doc(is("place", 1), is("_id", 0))))
		if err != nil || len(beyond) == 0 {
			return t, err
		}
		trails[i].floor = beyond[0].Place
	}
	return slices.MinFunc(trails, func(a, b trail) int { return cmp.Compare(a.floor, b.floor) }), nil
}

// follow returns the newest matches above the trail's floor.
func (s search) follow(ctx context.Context, t trail) ([]keyDocument, error) {
	above := is("place", doc(is("$gt", t.floor)))
	page, err := s.newest(ctx, t.index, t.byAge, above)
	if err != nil {
		return nil, err
	}
	return s.withUncommon(ctx, page, t.lead, above)
}

// followToEnd returns the newest matches on a trail of the term index.
func (s search) followToEnd(ctx context.Context, t trail) ([]keyDocument, error) {
	page, err := s.sift(ctx, t.byAge)
	if err != nil {
		return nil, err
	}
	return s.withUncommon(ctx, page, t.lead)
}

// withUncommon returns one page of the matches found and those under the lead's uncommon terms, if there is a lead.
func (s search) withUncommon(ctx context.Context, page []keyDocument, l *lead, bounds ...bson.E) ([]keyDocument, error) {
	if l != nil {
		more, err := s.newest(ctx, byTerm, append(bounds, l.uncommon())...)
		if err != nil {
			return nil, err
		}
		page = append(page, more...)
	}
	slices.SortFunc(page, func(a, b keyDocument) int { return cmp.Compare(b.Place, a.Place) })
	page = slices.CompactFunc(page, func(a, b keyDocument) bool { return a.Place == b.Place })
	return page[:min(len(page), s.Limit)], nil
}
