package mongodb

import (
	"context"
	"fmt"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"waypost/shared/fault"
	"waypost/shared/pulse"
	"waypost/shared/store"
)

// operationTimeout ends an operation whose caller set no deadline.
const operationTimeout = 30 * time.Second

// bounded also ends an operation once the server stops answering, which the driver takes many seconds to notice.
func bounded(ctx context.Context, db *mongo.Database) (context.Context, context.CancelFunc) {
	ctx, done := pulse.Watch(ctx, func(ctx context.Context) error { return db.Client().Ping(ctx, nil) })
	if _, ok := ctx.Deadline(); ok {
		return ctx, done
	}
	ctx, cancel := context.WithTimeout(ctx, operationTimeout)
	return ctx, func() { cancel(); done() }
}

// failure turns the driver's errors into the store's. A broken unique index is ErrExists. Whatever else
// went wrong, from an election to a full disk, MongoDB has not answered the question: that is fault.Away.
func failure(err error) error {
	switch {
	case err == nil:
		return nil
	case mongo.IsDuplicateKeyError(err):
		return store.ErrExists
	}
	return unavailable(err)
}

func unavailable(err error) error { return fault.Away(fmt.Errorf("asking MongoDB: %w", err)) }

// replaceOne returns store.ErrStale when the filter selects nothing.
func replaceOne[T any](ctx context.Context, in *mongo.Collection, filter bson.D, document T) error {
	ctx, cancel := bounded(ctx, in.Database())
	defer cancel()
	result, err := in.ReplaceOne(ctx, filter, document)
	if err == nil && result.MatchedCount == 0 {
		return store.ErrStale
	}
	return failure(err)
}

// deleteOne returns ifAbsent when the filter selects nothing.
func deleteOne(ctx context.Context, in *mongo.Collection, filter bson.D, ifAbsent error) error {
	ctx, cancel := bounded(ctx, in.Database())
	defer cancel()
	result, err := in.DeleteOne(ctx, filter)
	if err == nil && result.DeletedCount == 0 {
		return ifAbsent
	}
	return failure(err)
}

// findAll returns every document that a query selects.
func findAll[T any](ctx context.Context, in *mongo.Collection, filter bson.D, how *options.FindOptionsBuilder) ([]T, error) {
	ctx, cancel := bounded(ctx, in.Database())
	defer cancel()
	cursor, err := in.Find(ctx, filter, how)
	if err != nil {
		return nil, failure(err)
	}
	var found []T
	err = cursor.All(ctx, &found)
	return found, failure(err)
}

// is is one field of a filter, an index or a command.
func is(name string, value any) bson.E { return bson.E{Key: name, Value: value} }

// doc is a filter, an index or a command.
func doc(fields ...bson.E) bson.D { return append(bson.D{}, fields...) }
