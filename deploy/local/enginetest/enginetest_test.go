package enginetest_test

import (
	"context"
	"net/url"
	"slices"
	"testing"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/redis/go-redis/v9"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"waypost/deploy/local/enginetest"
)

// database is what one test was given: a way to store something there, and to see whether it is still there.
type database struct {
	write  func() error
	exists func() (bool, error)
}

func TestWhatATestStoresIsItsOwnAndEndsWithIt(t *testing.T) {
	engines := []struct {
		name string
		url  func(testing.TB) string
		open func(*testing.T, *url.URL) database
	}{
		{"mongodb", enginetest.MongoURL, openMongo},
		{"redis", enginetest.RedisURL, openRedis},
		{"clickhouse", enginetest.ClickHouseURL, openClickHouse},
	}
	for _, engine := range engines {
		t.Run(engine.name, func(t *testing.T) {
			open := func(owner *testing.T) database {
				address, err := url.Parse(engine.url(owner))
				enginetest.Check(owner, err)
				return engine.open(t, address)
			}
			expect := func(when string, db database, want bool) {
				if got, err := db.exists(); err != nil || got != want {
					t.Errorf("%s: exists = %v, %v; want %v", when, got, err, want)
				}
			}
			neighbour := open(t)
			var db database
			t.Run("owner", func(owner *testing.T) {
				db = open(owner)
				enginetest.Check(owner, db.write())
				expect("after a write", db, true)
				expect("after a neighbour's write", neighbour, false)
				enginetest.Check(owner, neighbour.write())
			})
			expect("after its test", db, false)
			expect("after a neighbour's test", neighbour, true)
		})
	}
}

func openMongo(t *testing.T, address *url.URL) database {
	client, err := mongo.Connect(options.Client().ApplyURI(address.String()))
	enginetest.Check(t, err)
	t.Cleanup(func() { _ = client.Disconnect(context.Background()) })
	db := client.Database(address.Path[1:])
	return database{
		write: func() error { return db.CreateCollection(t.Context(), "things") },
		exists: func() (bool, error) {
			names, err := db.ListCollectionNames(t.Context(), bson.D{})
			return slices.Contains(names, "things"), err
		},
	}
}

func openRedis(t *testing.T, address *url.URL) database {
	key := address.Query().Get("key_prefix") + "thing"
	address.RawQuery = ""
	settings, err := redis.ParseURL(address.String())
	enginetest.Check(t, err)
	client := redis.NewClient(settings)
	t.Cleanup(func() { _ = client.Close() })
	return database{
		write: func() error { return client.Set(t.Context(), key, 1, 0).Err() },
		exists: func() (bool, error) {
			count, err := client.Exists(t.Context(), key).Result()
			return count == 1, err
		},
	}
}

func openClickHouse(t *testing.T, address *url.URL) database {
	name := address.Path[1:]
	address.Path = ""
	settings, err := clickhouse.ParseDSN(address.String())
	enginetest.Check(t, err)
	db := clickhouse.OpenDB(settings)
	t.Cleanup(func() { _ = db.Close() })
	return database{
		write: func() error {
			_, err := db.ExecContext(t.Context(), "CREATE DATABASE "+name)
			return err
		},
		exists: func() (exists bool, err error) {
			err = db.QueryRowContext(t.Context(), "EXISTS DATABASE "+name).Scan(&exists)
			return exists, err
		},
	}
}
