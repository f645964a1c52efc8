package local

import (
	"context"
	"errors"
	"fmt"
	"os/exec"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"waypost/deploy/local/tool"
)

const (
	replicaSetName     = "waypost"
	alreadyInitialized = 23 // MongoDB's error code
)

// StartMongo starts MongoDB as a replica set of one member. Its URL asks for a direct connection, so it still
// holds with a proxy's address in place of Addr.
func StartMongo(ctx context.Context, o Options) (*Engine, error) {
	return startLoneMember(ctx, o, replicaSetName)
}

func startLoneMember(ctx context.Context, o Options, set string, args ...string) (*Engine, error) {
	e, err := newMongod(ctx, o, set, args...)
	if err != nil {
		return nil, err
	}
	e.ready = func(ctx context.Context) error {
		if err := initiate(ctx, set, e); err != nil {
			return err
		}
		return isMongoPrimary(ctx, e)
	}
	return e.started(ctx)
}

func newMongod(ctx context.Context, o Options, set string, args ...string) (*Engine, error) {
	e, err := newMongoServer(ctx, o, tool.Mongod())
	if err != nil {
		return nil, err
	}
	// The cache is a limit that tests never reach. It has room for the indexes of a million links.
	e.argv = append(e.argv, "--dbpath", e.Dir, "--replSet", set, "--wiredTigerCacheSizeGB", "2", "--oplogSize", "256",
		"--setParameter", "shutdownTimeoutMillisForSignaledShutdown=0",
		// A dropped database's files stay open for as long as this history reaches back.
		"--setParameter", "minSnapshotHistoryWindowInSeconds=5",
		// Left to itself it admits so few operations at once that some tests' index builds would hold up the others' writes.
		"--setParameter", "storageEngineConcurrencyAdjustmentAlgorithm=fixedConcurrentTransactions")
	e.argv = append(e.argv, args...)
	// Data that is thrown away need not reach the disk. On a busy one, a sync can outlast the time that Waypost gives a write.
	if unsynced, err := exec.LookPath("eatmydata"); err == nil && o.Dir == "" {
		e.argv = append([]string{unsynced}, e.argv...)
	}
	return e, nil
}

// newMongoServer prepares what mongod and mongos have in common.
func newMongoServer(ctx context.Context, o Options, program tool.Tool) (*Engine, error) {
	path, err := program.Path(ctx)
	if err != nil {
		return nil, err
	}
	e, err := newEngine(o)
	if err != nil {
		return nil, err
	}
	e.URL = "mongodb://" + e.Addr + "/?directConnection=true"
	e.argv = []string{path, "--bind_ip", "127.0.0.1", "--port", e.portText(), "--nounixsocket", "--quiet",
		"--setParameter", "diagnosticDataCollectionEnabled=false"}
	e.ready = func(ctx context.Context) error { return mongoCommand(ctx, e, bson.D{{Key: "ping", Value: 1}}).Err() }
	return e, nil
}

// initiate makes a replica set of members, unless they are one already.
func initiate(ctx context.Context, set string, members ...*Engine) error {
	var hosts bson.A
	for id, member := range members {
		hosts = append(hosts, bson.M{"_id": id, "host": member.Addr})
	}
	// A test of a failover should not have to wait the default ten seconds.
	settings := bson.M{"electionTimeoutMillis": 3000, "heartbeatIntervalMillis": 500}
	config := bson.M{"_id": set, "members": hosts, "settings": settings}
	err := mongoCommand(ctx, members[0], bson.D{{Key: "replSetInitiate", Value: config}}).Err()
	if refusal, ok := errors.AsType[mongo.CommandError](err); ok && refusal.Code == alreadyInitialized {
		return nil
	}
	return err
}

func isMongoPrimary(ctx context.Context, e *Engine) error {
	var hello struct {
		Primary bool `bson:"isWritablePrimary"`
	}
	if err := mongoCommand(ctx, e, bson.D{{Key: "hello", Value: 1}}).Decode(&hello); err != nil {
		return err
	}
	if !hello.Primary {
		return fmt.Errorf("%s is not the primary", e.Addr)
	}
	return nil
}

func mongoCommand(ctx context.Context, e *Engine, command bson.D) *mongo.SingleResult {
	if err := accepts(e.Addr); err != nil {
		return mongo.NewSingleResultFromDocument(bson.D{}, err, nil)
	}
	client, err := mongo.Connect(options.Client().ApplyURI(e.URL))
	if err != nil {
		return mongo.NewSingleResultFromDocument(bson.D{}, err, nil)
	}
	defer func() { _ = client.Disconnect(ctx) }()
	return client.Database("admin").RunCommand(ctx, command)
}
