package upgrade

import (
	"context"
	"encoding/json"
	"net/url"
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	mongooptions "go.mongodb.org/mongo-driver/v2/mongo/options"

	"waypost/e2e/stack"
)

func openMongo(t *testing.T, address string) *mongo.Database {
	parsed, err := url.Parse(address)
	stack.Must(t, err)
	client, err := mongo.Connect(mongooptions.Client().ApplyURI(address))
	stack.Must(t, err)
	t.Cleanup(func() { stack.Must(t, client.Disconnect(context.Background())) })
	return client.Database(parsed.Path[1:])
}

// dumpMongo writes the commands that make the database again, in canonical Extended JSON, which keeps every type.
func dumpMongo(t *testing.T, address, file string) {
	db := openMongo(t, address)
	var commands []json.RawMessage
	add := func(verb, collection, list string, cursor *mongo.Cursor) {
		var items []bson.D
		stack.Must(t, cursor.All(t.Context(), &items))
		if len(items) > 0 {
			command, err := bson.MarshalExtJSON(bson.D{{Key: verb, Value: collection}, {Key: list, Value: items}}, true, false)
			stack.Must(t, err)
			commands = append(commands, command)
		}
	}
	collections, err := db.ListCollectionNames(t.Context(), bson.D{})
	stack.Must(t, err)
	for _, name := range collections {
		indexes, err := db.Collection(name).Indexes().List(t.Context())
		stack.Must(t, err)
		add("createIndexes", name, "indexes", indexes)
		documents, err := db.Collection(name).Find(t.Context(), bson.D{})
		stack.Must(t, err)
		add("insert", name, "documents", documents)
	}
	writeLines(t, file, commands)
}

func loadMongo(t *testing.T, address, file string) {
	db := openMongo(t, address)
	for _, line := range readLines[json.RawMessage](t, file) {
		var command bson.D
		stack.Must(t, bson.UnmarshalExtJSON(line, true, &command))
		stack.Must(t, db.RunCommand(t.Context(), command).Err())
	}
}
