package mongodb

import (
	"context"
	"math"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"waypost/shared/click"
	"waypost/shared/store/internal/keyrow"
)

const (
	// byCarried indexes the few links that carry clicks from an import.
	byCarried    = "by_carried"
	carriedField = "body.carried_clicks"
)

// indexCarried is the step to version 4.
func (c *Client) indexCarried(ctx context.Context) error {
	_, err := c.db.Collection(keysCollection).Indexes().CreateOne(ctx, mongo.IndexModel{
		Keys:    ascending("workspace", "kind", carriedField, "id"),
		Options: options.Index().SetName(byCarried).SetPartialFilterExpression(doc(is(carriedField, doc(is("$gt", 0))))),
	})
	return err
}

func (s links) MostCarried(ctx context.Context, workspace string, after *click.Total, limit int) ([]click.Total, error) {
	if after == nil {
		after = &click.Total{Clicks: math.MaxInt64}
	}
	type carrier struct {
		ID   string `bson:"id"`
		Body struct {
			Clicks int64 `bson:"carried_clicks"`
		} `bson:"body"`
	}
	found, err := findAll[carrier](ctx, s.keys.collection, doc(
		is("workspace", workspace), is("kind", keyrow.Link), is(carriedField, doc(is("$gt", 0), is("$lte", after.Clicks))),
		is("$or", []bson.D{doc(is(carriedField, doc(is("$lt", after.Clicks)))), doc(is("id", doc(is("$lt", after.Link))))}),
	), options.Find().SetHint(byCarried).SetSort(doc(is(carriedField, -1), is("id", -1))).SetLimit(int64(limit)).
		SetProjection(doc(is("_id", 0), is("id", 1), is(carriedField, 1))))
	totals := make([]click.Total, len(found))
	for i, c := range found {
		totals[i] = click.Total{Link: c.ID, Clicks: c.Body.Clicks}
	}
	return totals, err
}
