package rig

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
)

// StoreOperations is the commands that a cluster's Redis has run so far, and the reads and writes of its MongoDB.
func (in *Installation) StoreOperations(ctx context.Context) (commands float64, err error) {
	info, err := in.AskRedis(ctx, "INFO", "stats")
	if err != nil {
		return 0, err
	}
	_, rest, _ := strings.Cut(fmt.Sprint(info), "total_commands_processed:")
	_, err = fmt.Sscan(rest, &commands)
	client, connectErr := mongo.Connect(options.Client().ApplyURI(in.MongoURL))
	if err := errors.Join(err, connectErr); err != nil {
		return 0, err
	}
	defer func() { _ = client.Disconnect(ctx) }()
	var status struct {
		Counts struct{ Insert, Query, Update, Delete float64 } `bson:"opcounters"`
	}
	err = client.Database("admin").RunCommand(ctx, bson.M{"serverStatus": 1}).Decode(&status)
	n := status.Counts
	return commands + n.Insert + n.Query + n.Update + n.Delete, err
}
