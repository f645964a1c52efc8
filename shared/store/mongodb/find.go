package mongodb

import (
	"context"
	"slices"

	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"waypost/shared/link"
	"waypost/shared/store"
	"waypost/shared/store/internal/keyrow"
)

// alikePage is how many links one query reads by their folded names. One name can be shared by any number.
const alikePage = 8 * keyrow.MostAlike

// layout is what a lookup has to know of the database.
type layout struct {
	// folded is false until control has made the index of folded names, without which a query would scan every link.
	folded  bool
	sharded bool
}

// Find takes one query for names and folded names together. Folded names are not part of the
// shard key, so behind mongos they are asked for afterwards, and only where nothing has the name.
func (k keys) Find(ctx context.Context, names []link.Name) ([]store.Holder, error) {
	db, err := k.client.layout(ctx)
	if err != nil {
		return nil, err
	}
	folds := keyrow.Folds(names)
	if db.folded && !db.sharded && len(folds) > 0 {
		limit := len(names) + alikePage
		found, err := k.find(ctx, doc(is("$or", append(named(names), doc(is("fold", doc(is("$in", folds))))))), options.Find(), limit)
		if err != nil || len(found) < limit {
			holders, err := holdersIn(found, err)
			return keyrow.Fitting(names, holders), err
		}
	}
	holders, err := k.Resolve(ctx, names)
	if err != nil {
		return nil, err
	}
	var missed []link.Name
	for i, h := range holders {
		if db.folded && !keyrow.Live(h) {
			missed = append(missed, names[i])
		}
	}
	alike, err := holdersIn(k.withFolds(ctx, keyrow.Folds(missed)))
	holders = slices.DeleteFunc(holders, func(h store.Holder) bool { return h == store.Holder{} })
	return keyrow.Fitting(names, append(holders, alike...)), err
}

// withFolds returns all documents with each folded name, or else more than keyrow.MostAlike of them.
func (k keys) withFolds(ctx context.Context, folds []string) (found []keyDocument, _ error) {
	for len(folds) > 0 {
		page, err := k.find(ctx, doc(is("fold", doc(is("$in", folds)))), options.Find().SetSort(ascending("fold")), alikePage)
		if found = append(found, page...); err != nil || len(page) < alikePage {
			return found, err
		}
		last := page[len(page)-1].Fold
		enough := page[len(page)-1-keyrow.MostAlike].Fold == last
		folds = slices.DeleteFunc(folds, func(fold string) bool { return fold < last || fold == last && enough })
	}
	return found, nil
}

// layout asks the database until it has seen the index, since an edge may start before control has migrated.
func (c *Client) layout(ctx context.Context) (layout, error) {
	if known := c.knownLayout.Load(); known != nil {
		return *known, nil
	}
	stored, err := c.format(ctx)
	if err != nil || stored.Version < foldedSince {
		return layout{}, err
	}
	ctx, cancel := bounded(ctx, c.db)
	defer cancel()
	sharded, err := c.behindMongos(ctx)
	if err != nil {
		return layout{}, failure(err)
	}
	known := layout{folded: true, sharded: sharded}
	c.knownLayout.Store(&known)
	return known, nil
}
