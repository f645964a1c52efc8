package mongodb

import (
	"context"
	"errors"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"waypost/shared/store/internal/keyrow"
)

const reindexPage = 500

// foldKeys is the step to version 2, which folds the search terms and adds folded names and sketches.
func (c *Client) foldKeys(ctx context.Context) error {
	if err := c.reindex(ctx, "reindexed_to", func(f format) string { return f.ReindexedTo }); err != nil {
		return err
	}
	indexes := c.db.Collection(keysCollection).Indexes()
	_, err := indexes.CreateMany(ctx, []mongo.IndexModel{
		{Keys: ascending("fold"), Options: options.Index().SetName(byFold).SetSparse(true)},
		{Keys: ascending("workspace", "terms", "place", "sketch0", "sketch1"), Options: options.Index().SetName(byTerm)},
	})
	if err != nil {
		return err
	}
	const indexNotFound = 27
	err = indexes.DropOne(ctx, "by_term") // version 1's, which had no sketches
	if refusal, ok := errors.AsType[mongo.ServerError](err); ok && refusal.HasErrorCode(indexNotFound) {
		return nil
	}
	return err
}

// markLinks is the step to version 3, which adds each link's destination and domain to its terms.
func (c *Client) markLinks(ctx context.Context) error {
	return c.reindex(ctx, "marked_to", func(f format) string { return f.MarkedTo })
}

// reindex rewrites the indexed fields of every link, a page at a time. It records how far it has come
// in a field of the format, which progress reads, so a control that starts later or again goes on from there.
func (c *Client) reindex(ctx context.Context, field string, progress func(format) string) error {
	collection := c.db.Collection(keysCollection)
	for {
		stored, err := c.format(ctx)
		if err != nil {
			return err
		}
		page, err := findAll[keyDocument](ctx, collection, doc(is("id", doc(is("$gt", progress(stored))))),
			options.Find().SetSort(ascending("id")).SetLimit(reindexPage))
		if err != nil || len(page) == 0 {
			return err
		}
		updates, err := outdated(page)
		if err == nil && len(updates) > 0 {
			err = updateAll(ctx, collection, updates)
		}
		if err == nil {
			err = c.raiseFormat(ctx, is(field, page[len(page)-1].ID))
		}
		if err != nil {
			return err
		}
	}
}

func updateAll(ctx context.Context, in *mongo.Collection, updates []mongo.WriteModel) error {
	ctx, cancel := bounded(ctx, in.Database())
	defer cancel()
	_, err := in.BulkWrite(ctx, updates, options.BulkWrite().SetOrdered(false))
	return err
}

// outdated returns an update for each document whose indexed fields differ from what would be written now.
// An update misses a link that was edited meanwhile, which has the new fields already.
func outdated(page []keyDocument) (updates []mongo.WriteModel, _ error) {
	holders, err := holdersIn(page, nil)
	if err != nil {
		return nil, err
	}
	for i, h := range holders {
		row := keyrow.Of(h)
		was, next := page[i], indexedFields(row)
		var changes bson.D
		if next.Fold != was.Fold {
			changes = append(changes, is("fold", next.Fold))
		}
		if !slices.Equal(next.Terms, was.Terms) {
			changes = append(changes, is("terms", append([]string{}, next.Terms...)), is("words", next.Words))
		}
		if next.Sketch != was.Sketch {
			changes = append(changes, is("sketch0", next.Sketch.Low), is("sketch1", next.Sketch.High))
		}
		if changes != nil {
			updates = append(updates, mongo.NewUpdateOneModel().SetFilter(unchanged(row)).SetUpdate(doc(is("$set", changes))))
		}
	}
	return updates, nil
}
