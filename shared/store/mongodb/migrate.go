package mongodb

import (
	"context"
	"fmt"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"waypost/shared/store"
)

const (
	formatCollection = "format"
	keysCollection   = "keys"
)

// The indexes of the keys collection.
const (
	byName    = "by_name"
	byFold    = "by_fold"
	byID      = "by_id"
	byAge     = "by_age"
	byTerm    = "by_term_2"
	byRelease = "by_release"
)

// foldedSince is the first version with the index of folded names.
const foldedSince = 2

// format is the document that says which version the database has.
type format struct {
	Version int64 `bson:"version"`
	// ReindexedTo and MarkedTo are the ids of the last links that the steps to versions 2 and 3 have passed.
	ReindexedTo string `bson:"reindexed_to"`
	MarkedTo    string `bson:"marked_to"`
}

// migrations lists the steps from each format version to the next. Several controls
// may take a step at once, and one may die in it, so each must be safe to repeat.
func (c *Client) migrations() []func(context.Context) error {
	return []func(context.Context) error{c.indexKeys, c.foldKeys, c.markLinks, c.indexCarried}
}

// Migrate brings the database to this release's format, and shards the keys when it is reached through mongos.
func (c *Client) Migrate(ctx context.Context) error {
	found, err := c.version(ctx)
	if err != nil {
		return err
	}
	for i, step := range c.migrations()[found:] {
		version := found + int64(i) + 1
		if err := step(ctx); err != nil {
			return failure(fmt.Errorf("migrating to version %d: %w", version, err))
		}
		if err := c.raiseFormat(ctx, is("version", version)); err != nil {
			return failure(err)
		}
	}
	return failure(c.shardKeys(ctx))
}

// CheckVersion refuses the format of a later release with store.NewerError. It only reads.
func (c *Client) CheckVersion(ctx context.Context) error {
	_, err := c.version(ctx)
	return err
}

// CheckInstalled refuses a database that was never migrated. MongoDB itself reads a mistyped one as empty.
func (c *Client) CheckInstalled(ctx context.Context) error {
	found, err := c.version(ctx)
	if err == nil && found == 0 {
		return fmt.Errorf("there is no installation in the database %q; give the URL that control has", c.db.Name())
	}
	return err
}

func (c *Client) format(ctx context.Context) (format, error) {
	formats, err := findAll[format](ctx, c.db.Collection(formatCollection), doc(is("_id", "catalog")), options.Find())
	if err != nil || len(formats) == 0 {
		return format{}, err
	}
	return formats[0], nil
}

// raiseFormat sets a field of the format, unless another control has set it higher.
func (c *Client) raiseFormat(ctx context.Context, field bson.E) error {
	_, err := c.db.Collection(formatCollection).UpdateByID(ctx, "catalog", doc(is("$max", doc(field))), options.UpdateOne().SetUpsert(true))
	return err
}

func (c *Client) version(ctx context.Context) (int64, error) {
	stored, err := c.format(ctx)
	if err != nil {
		return 0, err
	}
	found, known := stored.Version, int64(len(c.migrations()))
	if found > known {
		return 0, &store.NewerError{What: "the MongoDB catalog", Found: found, Known: known}
	}
	return found, nil
}

func (c *Client) indexKeys(ctx context.Context) error {
	_, err := c.db.Collection(keysCollection).Indexes().CreateMany(ctx, []mongo.IndexModel{
		{Keys: ascending("key", "domain"), Options: options.Index().SetName(byName).SetUnique(true)},
		{Keys: ascending("id"), Options: options.Index().SetName(byID)},
		{Keys: ascending("workspace", "kind", "place"), Options: options.Index().SetName(byAge)},
		{Keys: ascending("release_at"), Options: options.Index().SetName(byRelease).SetSparse(true)},
	})
	return err
}

// shardKeys is no step of a version, since a database can move behind mongos at any time. A repeat changes nothing.
func (c *Client) shardKeys(ctx context.Context) error {
	if sharded, err := c.behindMongos(ctx); err != nil || !sharded {
		return err
	}
	return c.db.Client().Database("admin").RunCommand(ctx, doc(
		is("shardCollection", c.db.Name()+"."+keysCollection), is("key", ascending("key", "domain")), is("unique", true))).Err()
}

func (c *Client) behindMongos(ctx context.Context) (bool, error) {
	var hello struct {
		Msg string `bson:"msg"`
	}
	err := c.db.RunCommand(ctx, doc(is("hello", 1))).Decode(&hello)
	return hello.Msg == "isdbgrid", err
}

func ascending(fields ...string) (index bson.D) {
	for _, field := range fields {
		index = append(index, is(field, 1))
	}
	return index
}
