package cluster_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"waypost/deploy/local"
	"waypost/deploy/local/enginetest"
	"waypost/shared/link"
	"waypost/shared/store"
	"waypost/shared/store/storetest"
)

func TestTheLiveStoreKeepsItsContractOnSeveralServers(t *testing.T) {
	for name, start := range map[string]func(context.Context, local.Options) (*local.Topology, error){
		"redis cluster":  local.StartRedisCluster,
		"redis sentinel": local.StartRedisSentinel,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			engines := storetest.Engines(t)
			engines.RedisURL = enginetest.Start(t, start).URL
			stores := storetest.Cluster(t, engines)
			storetest.Live(t, stores.Live)
			storetest.Tallies(t, stores.Tallies)
		})
	}
}

func TestTheCatalogKeepsItsContractOnTwoShards(t *testing.T) {
	t.Parallel()
	sharded, engines := enginetest.Start(t, local.StartMongoSharded), storetest.Engines(t)
	engines.MongoURL = sharded.URL + "waypost"
	stores := storetest.Cluster(t, engines)
	router := waypostDatabase(t, sharded.URL)

	// The suite's keys fall on both sides of "M", and it renames a link from one side to the other.
	bound := func(key any) bson.D { return bson.D{{Key: "key", Value: key}, {Key: "domain", Value: bson.MinKey{}}} }
	for i, limits := range [][2]any{{bson.MinKey{}, "M"}, {"M", "\U0010ffff"}} {
		enginetest.Check(t, router.Client().Database("admin").RunCommand(t.Context(), bson.D{
			{Key: "moveRange", Value: "waypost.keys"}, {Key: "toShard", Value: fmt.Sprint("set", i)},
			{Key: "min", Value: bound(limits[0])}, {Key: "max", Value: bound(limits[1])},
		}).Err())
	}
	t.Run("a key lookup reaches one shard", func(t *testing.T) { checkLookups(t, stores, router, sharded.Members) })
	storetest.Catalog(t, stores.Catalog)

	for i, shard := range sharded.Members {
		if held, err := waypostDatabase(t, shard.URL).Collection("keys").EstimatedDocumentCount(t.Context()); held == 0 {
			t.Errorf("the suite put nothing on shard %d (%v)", i, err)
		}
	}
}

// checkLookups takes the store's own queries from the shards' profilers, and has mongos explain them.
func checkLookups(t *testing.T, stores store.Stores, router *mongo.Database, members []*local.Engine) {
	keys := []string{"Alpha", "Zulu"} // one for each shard
	var shards []*mongo.Database
	for _, member := range members {
		shards = append(shards, waypostDatabase(t, member.URL))
	}
	profile := func(level int) {
		for _, shard := range shards {
			enginetest.Check(t, shard.RunCommand(t.Context(), bson.D{{Key: "profile", Value: level}}).Err())
		}
	}
	profile(2)
	for _, key := range keys {
		_, err := stores.Keys.Resolve(t.Context(), []link.Name{{Key: key}})
		enginetest.Check(t, err)
	}
	profile(0)

	for i, shard := range shards {
		var finds []struct{ Command struct{ Filter bson.Raw } }
		cursor, err := shard.Collection("system.profile").Find(t.Context(), bson.M{"command.find": "keys", "errCode": nil})
		enginetest.Check(t, err)
		enginetest.Check(t, cursor.All(t.Context(), &finds))
		if len(finds) != 1 || !strings.Contains(finds[0].Command.Filter.String(), keys[i]) {
			t.Fatalf("shard %d was asked %v, want only the lookup of %s", i, finds, keys[i])
		}
		find := bson.D{{Key: "find", Value: "keys"}, {Key: "filter", Value: finds[0].Command.Filter}}
		explained, err := router.RunCommand(t.Context(), bson.D{{Key: "explain", Value: find}}).Raw()
		enginetest.Check(t, err)
		plan := explained.Lookup("queryPlanner", "winningPlan").Document()
		if plan.Lookup("stage").StringValue() != "SINGLE_SHARD" || !strings.Contains(plan.String(), "IXSCAN") {
			t.Errorf("the lookup of %s is not an index scan on one shard: %s", keys[i], plan)
		}
	}
}

func waypostDatabase(t *testing.T, url string) *mongo.Database {
	client, err := mongo.Connect(options.Client().ApplyURI(url))
	enginetest.Check(t, err)
	t.Cleanup(func() { _ = client.Disconnect(context.Background()) })
	return client.Database("waypost")
}
