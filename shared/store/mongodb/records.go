package mongodb

import (
	"context"
	"fmt"
	"sync"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"golang.org/x/sync/singleflight"

	"waypost/shared/store"
)

// records implements store.Records, with one collection for each table.
type records struct {
	db *mongo.Database
	// indexed holds the names of the tables whose indexes are known to exist.
	indexed  sync.Map
	indexing singleflight.Group
}

type recordDocument struct {
	ID        string    `bson:"_id"`
	Unique    string    `bson:"unique,omitempty"`
	Workspace string    `bson:"workspace,omitempty"`
	User      string    `bson:"user,omitempty"`
	ExpiresAt time.Time `bson:"expires_at,omitempty"`
	Revision  int64     `bson:"revision"`
	Body      bson.Raw  `bson:"body"`
}

func recordDocumentOf(r store.Record) (recordDocument, error) {
	body, err := fromJSON(r.Body)
	return recordDocument{r.ID, r.Unique, r.Workspace, r.User, r.ExpiresAt, r.Revision, body}, err
}

// index makes a table's collection, with its indexes, ahead of its first record. So a new table needs no migration.
func (s *records) index(ctx context.Context, table string) error {
	if _, done := s.indexed.Load(table); done {
		return nil
	}
	// The first writes share one request, since many at once would keep MongoDB from other work.
	made := s.indexing.DoChan(table, func() (any, error) { return nil, s.createIndexes(context.WithoutCancel(ctx), table) })
	select {
	case result := <-made:
		return result.Err
	case <-ctx.Done():
		return unavailable(context.Cause(ctx))
	}
}

func (s *records) createIndexes(ctx context.Context, table string) error {
	ctx, cancel := bounded(ctx, s.db)
	defer cancel()
	_, err := s.db.Collection(table).Indexes().CreateMany(ctx, []mongo.IndexModel{
		{Keys: ascending("unique"), Options: options.Index().SetSparse(true).SetUnique(true)},
		{Keys: ascending("workspace", "_id")},
		{Keys: ascending("user", "_id")},
		{Keys: ascending("expires_at"), Options: options.Index().SetSparse(true)},
	})
	if err != nil {
		return unavailable(err)
	}
	s.indexed.Store(table, true)
	return nil
}

func (s *records) Insert(ctx context.Context, table string, r store.Record) error {
	return s.InsertMany(ctx, table, []store.Record{r})
}

func (s *records) InsertMany(ctx context.Context, table string, batch []store.Record) (err error) {
	documents := make([]recordDocument, len(batch))
	for i, r := range batch {
		if documents[i], err = recordDocumentOf(r); err != nil {
			return err
		}
	}
	ctx, cancel := bounded(ctx, s.db)
	defer cancel()
	if err := s.index(ctx, table); err != nil {
		return err
	}
	_, err = s.db.Collection(table).InsertMany(ctx, documents)
	return failure(err)
}

func (s *records) Find(ctx context.Context, table string, where store.Where, after string, limit int) ([]store.Record, error) {
	later := doc(is("$gt", after))
	filter, how := doc(is("_id", later)), options.Find().SetSort(ascending("_id"))
	switch where.By {
	case "":
	case store.ByID:
		filter = doc(is("_id", append(later, is("$eq", where.Value))))
	case store.ByUnique:
		filter = append(filter, is("unique", where.Value))
		how.SetHint(ascending("unique"))
	case store.ByWorkspace, store.ByUser:
		filter = append(filter, is(string(where.By), where.Value))
		how.SetHint(ascending(string(where.By), "_id"))
	default:
		return nil, fmt.Errorf("records have no index %q", where.By)
	}
	return s.find(ctx, table, filter, how, limit)
}

func (s *records) Due(ctx context.Context, table string, where store.Where, now time.Time, limit int) ([]store.Record, error) {
	filter := doc(is("expires_at", doc(is("$lte", now))))
	switch where.By {
	case "":
	case store.ByID:
		filter = append(filter, is("_id", where.Value))
	default:
		filter = append(filter, is(string(where.By), where.Value))
	}
	return s.find(ctx, table, filter, options.Find().SetSort(ascending("expires_at")).SetHint(ascending("expires_at")), limit)
}

func (s *records) find(ctx context.Context, table string, filter bson.D, how *options.FindOptionsBuilder, limit int) ([]store.Record, error) {
	if limit <= 0 {
		return nil, nil
	}
	documents, err := findAll[recordDocument](ctx, s.db.Collection(table), filter, how.SetLimit(int64(limit)))
	if err != nil {
		return nil, err
	}
	found := make([]store.Record, len(documents))
	for i, d := range documents {
		found[i].RecordKeys = store.RecordKeys{ID: d.ID, Unique: d.Unique, Workspace: d.Workspace, User: d.User, ExpiresAt: d.ExpiresAt}
		found[i].Revision = d.Revision
		if found[i].Body, err = appendJSON(nil, d.Body); err != nil {
			return nil, err
		}
	}
	return found, nil
}

func (s *records) Replace(ctx context.Context, table string, r store.Record) error {
	document, err := recordDocumentOf(r)
	if err != nil {
		return err
	}
	return replaceOne(ctx, s.db.Collection(table), doc(is("_id", r.ID), is("revision", r.Revision-1)), document)
}

func (s *records) Delete(ctx context.Context, table, id string) error {
	return deleteOne(ctx, s.db.Collection(table), doc(is("_id", id)), store.ErrNotFound)
}

func (s *records) Expire(ctx context.Context, table string, now time.Time) error {
	ctx, cancel := bounded(ctx, s.db)
	defer cancel()
	_, err := s.db.Collection(table).DeleteMany(ctx, doc(is("expires_at", doc(is("$lte", now)))))
	return failure(err)
}
