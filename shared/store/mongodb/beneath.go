package mongodb

import (
	"context"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"waypost/shared/link"
	"waypost/shared/store"
	"waypost/shared/store/internal/keyrow"
)

func (k keys) Beneath(ctx context.Context, names []link.Name, except string, limit int) ([]store.Holder, error) {
	if len(names) == 0 {
		return nil, nil
	}
	within := func(field string, span keyrow.Span) bson.E {
		return is(field, doc(is("$gte", span.From), is("$lt", span.To)))
	}
	var branches []bson.D
	for _, name := range names {
		keys, folds := keyrow.Beneath(name)
		branches = append(branches, doc(within("key", keys[0]), is("domain", name.Domain)), doc(within("fold", folds)))
		if keys[1] != keys[0] {
			branches = append(branches, doc(within("key", keys[1]), is("domain", name.Domain)))
		}
	}
	// $expr keeps the planner from reading all other workspaces' links through the index of ages.
	foreign := doc(is("$ne", bson.A{"$workspace", doc(is("$literal", except))}))
	return holdersIn(k.find(ctx, doc(is("$or", branches), is("$expr", foreign)), options.Find(), limit))
}
