package mongodb

import (
	"context"
	"errors"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"waypost/shared/link"
	"waypost/shared/store"
	"waypost/shared/store/internal/keyrow"
)

const eachPage = 1000

// keys implements store.Keys, and what links and polls have in common.
type keys struct {
	client     *Client
	collection *mongo.Collection
}

// Resolve names the whole shard key of each name, so mongos asks only the shards that could hold one.
func (k keys) Resolve(ctx context.Context, names []link.Name) ([]store.Holder, error) {
	if len(names) == 0 {
		return nil, nil
	}
	found, err := holdersIn(k.find(ctx, doc(is("$or", named(names))), options.Find(), len(names)))
	if err != nil {
		return nil, err
	}
	return keyrow.InOrder(names, found), nil
}

// named returns the branches of an $or that selects the names.
func named(names []link.Name) (branches []bson.D) {
	keysOn := map[string][]string{}
	for _, name := range names {
		keysOn[name.Domain] = append(keysOn[name.Domain], name.Key)
	}
	for domain, keys := range keysOn {
		branches = append(branches, doc(is("key", doc(is("$in", keys))), is("domain", domain)))
	}
	return branches
}

func (k keys) Releasable(ctx context.Context, now time.Time, limit int) ([]store.Holder, error) {
	return holdersIn(k.find(ctx, doc(is("release_at", doc(is("$lte", now)))), options.Find(), limit))
}

func (k keys) Release(ctx context.Context, now time.Time, limit int) ([]store.Holder, error) {
	due, err := k.Releasable(ctx, now, limit)
	if err != nil {
		return nil, err
	}
	var released []store.Holder
	for _, holder := range due {
		switch err := k.remove(ctx, keyrow.Of(holder)); {
		case err == nil:
			released = append(released, holder)
		case !errors.Is(err, store.ErrStale): // stale is renewed, or released by another caller
			return released, err
		}
	}
	return released, nil
}

// Each goes by id, which an edit leaves alone, so a link that is renamed meanwhile is still visited once.
func (k keys) Each(ctx context.Context, visit func(store.Holder) error) error {
	for after := ""; ; {
		page, err := k.find(ctx, doc(is("id", doc(is("$gt", after)))), options.Find().SetSort(ascending("id")), eachPage)
		if err != nil || len(page) == 0 {
			return err
		}
		after = page[len(page)-1].ID
		holders, err := holdersIn(page, nil)
		for i := 0; err == nil && i < len(holders); i++ {
			err = visit(holders[i])
		}
		if err != nil {
			return err
		}
	}
}

// find returns up to limit documents in one round trip, without the fields that only searches need.
func (k keys) find(ctx context.Context, filter bson.D, how *options.FindOptionsBuilder, limit int) ([]keyDocument, error) {
	if limit <= 0 { // which MongoDB would read as no limit
		return nil, nil
	}
	how.SetProjection(ascending("kind", "id", "place", "fold", "body")).SetLimit(int64(limit)).SetBatchSize(int32(min(limit, eachPage)) + 1)
	return findAll[keyDocument](ctx, k.collection, filter, how)
}

func (k keys) newest(ctx context.Context, index string, filter bson.D, limit int) ([]keyDocument, error) {
	return k.find(ctx, filter, options.Find().SetHint(index).SetSort(doc(is("place", -1))), limit)
}

// listed selects what a workspace has after the page before, and meets the other conditions.
func listed(workspace string, page store.Page, others ...bson.E) bson.D {
	filter := append(doc(is("workspace", workspace)), others...)
	if page.After.ID != "" {
		filter = append(filter, is("place", doc(is("$lt", placeOf(page.After)))))
	}
	return filter
}

func (k keys) create(ctx context.Context, rows []keyrow.Row) (taken []bool, err error) {
	taken = make([]bool, len(rows))
	if len(rows) == 0 {
		return taken, nil
	}
	documents := make([]keyDocument, len(rows))
	for i, row := range rows {
		if documents[i], err = documentOf(row); err != nil {
			return nil, err
		}
	}
	ctx, cancel := bounded(ctx, k.collection.Database())
	defer cancel()
	_, err = k.collection.InsertMany(ctx, documents, options.InsertMany().SetOrdered(false))
	if err == nil {
		return taken, nil
	}
	partly, ok := errors.AsType[mongo.BulkWriteException](err)
	if !ok {
		return nil, unavailable(err)
	}
	if partly.WriteConcernError != nil {
		return nil, unavailable(partly.WriteConcernError)
	}
	for _, refusal := range partly.WriteErrors {
		if !mongo.IsDuplicateKeyError(refusal.WriteError) {
			return nil, unavailable(refusal)
		}
		taken[refusal.Index] = true
	}
	return taken, nil
}

// replace relies on retryable writes to move a renamed link to another shard in one step.
func (k keys) replace(ctx context.Context, was, next keyrow.Row) error {
	document, err := documentOf(next)
	if err != nil {
		return err
	}
	return replaceOne(ctx, k.collection, unchanged(was), document)
}

func (k keys) remove(ctx context.Context, was keyrow.Row) error {
	return deleteOne(ctx, k.collection, unchanged(was), store.ErrStale)
}

func unchanged(was keyrow.Row) bson.D {
	return doc(is("key", was.Key), is("domain", was.Domain), is("id", was.ID), is("revision", was.Revision))
}
