package mongodb

import (
	"context"
	"hash/crc32"
	"math"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
)

const (
	// halfBits keeps each half of a sketch a positive number, as $bitsAllSet requires.
	halfBits = 62
	// sketchPage is how many links whose sketches fit are fetched at a time.
	sketchPage = 200
)

// sketch is a Bloom filter of the starts of a link's terms. A search's sketch has no bit that a matching link's lacks.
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

// sift returns a page or more of the newest matches under the terms. It tests
// the sketches in the index, and so fetches few links that do not match.
func (s search) sift(ctx context.Context, terms bson.E) (page []keyDocument, _ error) {
	within := listed(s.Workspace, s.Page, terms)
	for len(page) < s.Limit {
		places, err := s.fitting(ctx, within)
		if err != nil || len(places) == 0 {
			return page, err
		}
		matches, err := s.newest(ctx, byAge, is("place", doc(is("$in", places))))
		if page = append(page, matches...); err != nil || len(places) < sketchPage {
			return page, err
		}
		within = doc(is("workspace", s.Workspace), terms, is("place", doc(is("$lt", places[len(places)-1]))))
	}
	return page, nil
}

// fitting returns the places of the newest links that the filter selects and whose sketches fit the search.
func (s search) fitting(ctx context.Context, filter bson.D) (places []string, _ error) {
	terms := slices.Clone(s.Words)
	if s.Tag != "" {
		terms = append(terms, tagTerm(s.Tag))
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
