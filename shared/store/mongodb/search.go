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
	// firstBudget is how many links a step of a search may look at before another way is tried.
	firstBudget = 500
	// A term is common when it fills one part in commonShare of a probe.
	commonShare = 20
	// mostCommon stays below the 200 index ranges that MongoDB merges without sorting.
	mostCommon = 150
)

// search finds one page of links. The term index lists each term's links by age, so a whole word costs a page
// however common it is. But a word is also a prefix of terms not known beforehand. A search therefore takes turns,
// with a growing budget, at probing the terms under each word and at walking the newest links, until one way is
// seen to be cheap. It costs a small multiple of the cheaper way.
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

func (s search) run(ctx context.Context) ([]keyDocument, error) {
	ctx, cancel := bounded(ctx)
	defer cancel()
	switch {
	case s.Key != "":
		return s.newest(ctx, byName, is("key", s.Key))
	case len(s.Words) > 0:
		return s.byWords(ctx)
	case s.Tag != "":
		return s.newest(ctx, byTerm, is("terms", tagTerm(s.Tag)))
	}
	return s.newest(ctx, byAge)
}

// newest returns the page of matches among the links that the bounds select from the index.
func (s search) newest(ctx context.Context, index string, bounds ...bson.E) ([]keyDocument, error) {
	filter := listed(s.Workspace, s.Page, slices.Concat(bounds, s.conditions(), doc(is("kind", keyrow.Link)))...)
	return s.keys.newest(ctx, index, filter, s.Limit)
}

// conditions tests a link for the words and the tag, in a form that no index serves.
func (s search) conditions() bson.D {
	var all []bson.D
	for _, word := range s.Words {
		all = append(all, doc(is("words", bson.Regex{Pattern: " " + regexp.QuoteMeta(word)})))
	}
	if s.Tag != "" {
		all = append(all, doc(is("body.tags", s.Tag)))
	}
	if all == nil {
		return nil
	}
	return doc(is("$and", all))
}

func (s search) byWords(ctx context.Context) ([]keyDocument, error) {
	leads := make([]lead, len(s.Words))
	for i, word := range s.Words {
		leads[i].word = word
	}
	for budget := max(firstBudget, s.Limit); ; budget *= 4 {
		var best *lead
		for i := range leads {
			few, err := s.probe(ctx, &leads[i], budget)
			if err != nil {
				return nil, err
			}
			if few && len(leads[i].common) == 0 {
				return s.follow(ctx, leads[i])
			}
			if few && best == nil {
				best = &leads[i]
			}
		}
		if best != nil && len(leads) == 1 && s.Tag == "" {
			return s.follow(ctx, *best)
		}
		if page, complete, err := s.walk(ctx, budget); complete || err != nil {
			return page, err
		}
		// Another word may yet prove rarer, so a common one leads only after a second look.
		if best != nil && budget > firstBudget {
			return s.follow(ctx, *best)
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

// follow returns the page from the links under one word.
func (s search) follow(ctx context.Context, l lead) ([]keyDocument, error) {
	page, err := s.newest(ctx, byTerm, l.uncommon())
	if err != nil || len(l.common) == 0 {
		return page, err
	}
	more, err := s.newest(ctx, byTerm, is("terms", doc(is("$in", l.common))))
	if err != nil {
		return nil, err
	}
	page = append(page, more...)
	slices.SortFunc(page, func(a, b keyDocument) int { return cmp.Compare(b.Place, a.Place) })
	page = slices.CompactFunc(page, func(a, b keyDocument) bool { return a.Place == b.Place })
	return page[:min(len(page), s.Limit)], nil
}

// walk looks for the page among the newest links, of the tag if there is one, and reports whether they sufficed.
func (s search) walk(ctx context.Context, budget int) (page []keyDocument, complete bool, err error) {
	index, bound := byAge, is("kind", keyrow.Link)
	if s.Tag != "" {
		index, bound = byTerm, is("terms", tagTerm(s.Tag))
	}
	last, err := findAll[keyDocument](ctx, s.keys.collection, listed(s.Workspace, s.Page, bound), options.Find().
		SetHint(index).SetSort(doc(is("place", -1))).SetSkip(int64(budget)).SetLimit(1).SetProjection(doc(is("place", 1), is("_id", 0))))
	if err != nil {
		return nil, false, err
	}
	within := append(s.conditions(), bound)
	if len(last) > 0 {
		within = doc(is("$and", []bson.D{within, doc(is("place", doc(is("$gt", last[0].Place))))}))
	}
	page, err = s.keys.newest(ctx, index, listed(s.Workspace, s.Page, within...), s.Limit)
	return page, len(last) == 0 || len(page) == s.Limit, err
}
