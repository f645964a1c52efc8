package enginetest

import (
	"context"
	"crypto/rand"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/redis/go-redis/v9"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
)

// IsolateMongo is MongoURL on the given server.
func IsolateMongo(t testing.TB, server string) string {
	t.Helper()
	address, name := reserve(t, server, func(ctx context.Context, name string) error {
		client, err := mongo.Connect(options.Client().ApplyURI(server))
		if err != nil {
			return err
		}
		defer func() { _ = client.Disconnect(ctx) }()
		return client.Database(name).Drop(ctx)
	})
	address.Path = "/" + name
	return address.String()
}

func isolateClickHouse(t testing.TB, server string) string {
	t.Helper()
	address, name := reserve(t, server, func(ctx context.Context, name string) error {
		settings, err := clickhouse.ParseDSN(server)
		if err != nil {
			return err
		}
		conn, err := clickhouse.Open(settings)
		if err != nil {
			return err
		}
		defer conn.Close()
		return conn.Exec(ctx, "DROP DATABASE IF EXISTS "+name+" SYNC")
	})
	address.Path = "/" + name
	return address.String()
}

func isolateRedis(t testing.TB, server string) string {
	t.Helper()
	address, name := reserve(t, server, func(ctx context.Context, name string) error {
		settings, err := redis.ParseURL(server)
		if err != nil {
			return err
		}
		client := redis.NewClient(settings)
		defer client.Close()
		deletions := client.Pipeline()
		keys := client.Scan(ctx, 0, name+"*", 5000).Iterator()
		for key := range keys.Vals(ctx) {
			deletions.Unlink(ctx, key)
		}
		if err := keys.Err(); err != nil {
			return err
		}
		_, err = deletions.Exec(ctx)
		return err
	})
	query := address.Query()
	query.Set("key_prefix", name+":")
	address.RawQuery = query.Encode()
	return address.String()
}

// reserve picks a random name on a server, and has drop remove what is stored under it after the test.
func reserve(t testing.TB, server string, drop func(ctx context.Context, name string) error) (*url.URL, string) {
	t.Helper()
	address, err := url.Parse(server)
	if err != nil {
		t.Fatal(err)
	}
	name := "test_" + strings.ToLower(rand.Text()[:12])
	t.Cleanup(func() {
		ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
		defer cancel()
		if err := drop(ctx, name); err != nil {
			t.Errorf("drop %s on %s: %v", name, address.Redacted(), err)
		}
	})
	return address, name
}
