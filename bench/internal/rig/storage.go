package rig

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	driver "github.com/ClickHouse/clickhouse-go/v2"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"waypost/shared/store"
	"waypost/shared/store/clickhouse"
	"waypost/shared/store/mongodb"
	"waypost/shared/store/sqlite"
)

// database is the one that Waypost uses when a URL names none.
const database = "waypost"

// OpenAnalytics opens the installation's clicks, to store more of them than HTTP could bring in the time.
func (in *Installation) OpenAnalytics(ctx context.Context) (store.Analytics, io.Closer, error) {
	if in.clickHouse != nil {
		analytics, err := clickhouse.Open(in.ClickHouseURL)
		return analytics, analytics, err
	}
	folder, err := sqlite.Open(ctx, in.Edge.DataDir)
	if err != nil {
		return nil, nil, err
	}
	return folder.Stores.Analytics, folder, nil
}

// OpenLinks opens the installation's links, to store more of them than an import could bring in the time.
func (in *Installation) OpenLinks(ctx context.Context) (store.Links, io.Closer, error) {
	if in.mongo != nil {
		client, err := mongodb.Open(in.MongoURL)
		if err != nil {
			return nil, nil, err
		}
		return client.Catalog().Links, client, nil
	}
	folder, err := sqlite.Open(ctx, in.Edge.DataDir)
	if err != nil {
		return nil, nil, err
	}
	return folder.Stores.Links, folder, nil
}

// AnalyticsBytes is the disk space of the clicks and their totals.
func (in *Installation) AnalyticsBytes(ctx context.Context) (bytes float64, err error) {
	if in.clickHouse == nil {
		return in.sqliteBytes(ctx, "analytics.db")
	}
	conn, err := driver.Open(&driver.Options{Addr: []string{in.clickHouse.Addr}})
	if err != nil {
		return 0, err
	}
	defer conn.Close()
	err = conn.QueryRow(ctx, "SELECT toFloat64(sum(bytes_on_disk)) FROM system.parts WHERE active AND database = ?", database).Scan(&bytes)
	return bytes, err
}

// CatalogBytes is the disk space of the catalog with its indexes, without journals.
func (in *Installation) CatalogBytes(ctx context.Context) (float64, error) {
	if in.mongo == nil {
		return in.sqliteBytes(ctx, sqlite.CatalogFile)
	}
	client, err := mongo.Connect(options.Client().ApplyURI(in.MongoURL))
	if err != nil {
		return 0, err
	}
	defer func() { _ = client.Disconnect(ctx) }()
	var stats struct {
		Bytes float64 `bson:"totalSize"`
	}
	err = errors.Join(
		client.Database("admin").RunCommand(ctx, bson.M{"fsync": 1}).Err(),
		client.Database(database).RunCommand(ctx, bson.M{"dbStats": 1}).Decode(&stats))
	return stats.Bytes, err
}

func (in *Installation) sqliteBytes(ctx context.Context, file string) (bytes float64, err error) {
	db, err := sql.Open("sqlite", filepath.Join(in.Edge.DataDir, file))
	if err != nil {
		return 0, err
	}
	defer db.Close()
	err = db.QueryRowContext(ctx, "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size").Scan(&bytes)
	return bytes, err
}

// RedisBytes is the memory that Redis has allocated.
func (in *Installation) RedisBytes(ctx context.Context) (bytes float64, err error) {
	info, err := in.AskRedis(ctx, "INFO", "memory")
	if err != nil {
		return 0, err
	}
	_, rest, _ := strings.Cut(fmt.Sprint(info), "used_memory:")
	_, err = fmt.Sscan(rest, &bytes)
	return bytes, err
}
