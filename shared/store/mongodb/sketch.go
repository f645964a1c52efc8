package mongodb

import (
	"context"
	"fmt"
	"hash/crc32"
	"math"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"golang.org/x/sync/errgroup"

	"waypost/shared/store/internal/keyrow"
)

const (
	// halfBits keeps each half of a sketch a positive number, as $bitsAllSet requires.
	halfBits = 62
	// sketchPage is how many links whose sketches fit are fetched at a time.
	sketchPage = 200
	// siftSpans is how many queries one search runs at once.
	siftSpans = 4
)

// sketch is a Bloom filter of the starts of a link's words and tags. A search's sketch has no bit that a matching link's lacks.
type sketch struct {
	Low  int64 `bson:"sketch0"`
	High int64 `bson:"sketch1"`
}

// sketchOf makes sketches that are stored, so a change here needs a migration.
func sketchOf(terms []string) sketch {
	var halves [2]int64
	for _, term := range terms {
		runes := []rune(term)
		for _, length := range [...]int{1, 2, 3, 4, 6, 8} {
			if length <= len(runes) {
				bit := crc32.ChecksumIEEE([]byte(string(runes[:length]))) % (2 * halfBits)
				halves[bit/halfBits] |= 1 << (bit % halfBits)
			}
		}
	}
	return sketch{Low: halves[0], High: halves[1]}
}

// sift returns a page or more of the newest matches under the terms. A query runs
// on one of MongoDB's cores, so spans of time are sifted side by side.
func (s search) sift(ctx context.Context, terms bson.E) ([]keyDocument, error) {
	bounds, err := s.spans(ctx, terms)
	if err != nil || bounds == nil {
		return nil, err
	}
	pages := make([][]keyDocument, siftSpans)
	spans, ctx := errgroup.WithContext(ctx)
	for i := range pages {
		spans.Go(func() (err error) {
			pages[i], err = s.siftSpan(ctx, terms, bounds[i], bounds[i+1])
			return err
		})
	}
	err = spans.Wait()
	return slices.Concat(pages...), err
}

// spans returns the places that cut the links under the terms into equal spans of time, oldest first, or nil if there are none.
func (s search) spans(ctx context.Context, terms bson.E) (bounds []string, _ error) {
	var ends [2]int64 // the times with which placeOf begins a place
	for i, order := range [...]int{1, -1} {
		end, err := findAll[keyDocument](ctx, s.keys.collection, listed(s.Workspace, s.Page, terms),
			options.Find().SetHint(byTerm).SetSort(doc(is("place", order))).SetLimit(1).SetProjection(doc(is("place", 1), is("_id", 0))))
		if err != nil || len(end) == 0 {
			return nil, err
		}
		if _, err := fmt.Sscanf(end[0].Place, "%13x", &ends[i]); err != nil {
			return nil, err
		}
	}
	for i := range int64(siftSpans + 1) {
		bounds = append(bounds, fmt.Sprintf("%013x", ends[0]+(ends[1]+1-ends[0])*i/siftSpans))
	}
	return bounds, nil
}

// siftSpan returns a page or more of the newest matches from one place up to another.
// It tests the sketches in the index, and so fetches few links that do not match.
func (s search) siftSpan(ctx context.Context, terms bson.E, from, before string) (page []keyDocument, _ error) {
	if s.After.ID != "" {
		before = min(before, placeOf(s.After))
	}
	for len(page) < s.Limit {
		places, err := s.fitting(ctx, doc(is("workspace", s.Workspace), terms, is("place", doc(is("$gte", from), is("$lt", before)))))
		if err != nil || len(places) == 0 {
			return page, err
		}
		matches, err := s.newest(ctx, byAge, is("place", doc(is("$in", places))))
		if page = append(page, matches...); err != nil || len(places) < sketchPage {
			return page, err
		}
		before = places[len(places)-1]
	}
	return page, nil
}

// fitting returns the places of the newest links that the filter selects and whose sketches fit the search.
func (s search) fitting(ctx context.Context, filter bson.D) (places []string, _ error) {
	terms := slices.Clone(s.Words)
	if s.Tag != "" {
		terms = append(terms, keyrow.TagMark(s.Tag))
	}
	wanted := sketchOf(terms)
	cursor, err := s.keys.collection.Aggregate(ctx, []bson.D{
		doc(is("$match", filter)),
		doc(is("$sort", doc(is("place", -1)))),
		doc(is("$project", doc(is("_id", 0), is("place", 1), is("sketch0", 1), is("sketch1", 1)))),
		// Without a limit between them, MongoDB merges the two matches and fetches every link to test it.
		doc(is("$limit", math.MaxInt32)),
		doc(is("$match", doc(is("sketch0", doc(is("$bitsAllSet", wanted.Low))), is("sketch1", doc(is("$bitsAllSet", wanted.High)))))),
		doc(is("$limit", sketchPage)),
	}, options.Aggregate().SetHint(byTerm).SetBatchSize(sketchPage+1))
	var entries []keyDocument
	if err == nil {
		err = cursor.All(ctx, &entries)
	}
	for _, e := range entries {
		places = append(places, e.Place)
	}
	return places, failure(err)
}
