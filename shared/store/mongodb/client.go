// Package mongodb is the catalog of a cluster, on a MongoDB server, replica set or sharded cluster.
package mongodb

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"time"

	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/mongo/readconcern"
	"go.mongodb.org/mongo-driver/v2/mongo/readpref"
	"go.mongodb.org/mongo-driver/v2/mongo/writeconcern"
	"go.mongodb.org/mongo-driver/v2/x/mongo/driver/connstring"

	"waypost/shared/store"
)

const (
	// The URL's serverSelectionTimeoutMS and connectTimeoutMS replace these two.
	selectionTimeout = 2 * time.Second
	connectTimeout   = 5 * time.Second
)

// Client is a pool of connections to one database.
type Client struct {
	db          *mongo.Database
	knownLayout atomic.Pointer[layout]
}

// Open reads a MongoDB URL, whose path names the database. It waits for no server,
// though the driver looks up the DNS records of a mongodb+srv URL.
func Open(address string) (*Client, error) {
	parsed, err := connstring.ParseAndValidate(address)
	if err != nil {
		return nil, withoutPassword(err, address)
	}
	// Whatever the URL says, an answered write is on the disks of a majority, and a read sees it.
	client, err := mongo.Connect(options.Client().
		SetAppName("waypost").SetServerSelectionTimeout(selectionTimeout).SetConnectTimeout(connectTimeout).
		ApplyURI(address).
		SetWriteConcern(&writeconcern.WriteConcern{W: "majority", Journal: new(true)}).
		SetReadConcern(readconcern.Majority()).SetReadPreference(readpref.Primary()).SetRetryWrites(true))
	if err != nil {
		return nil, withoutPassword(err, address)
	}
	return &Client{db: client.Database(cmp.Or(parsed.Database, "waypost"))}, nil
}

// withoutPassword replaces the driver's error where it could quote a piece of the credentials.
func withoutPassword(err error, address string) error {
	if at := strings.LastIndex(address, "@"); at >= 0 {
		if _, credentials, _ := strings.Cut(address[:at], "://"); strings.ContainsAny(credentials, "/?@") || strings.Contains(err.Error(), "escape") {
			return errors.New("the URL is malformed; percent-encode special characters in the password")
		}
	}
	return err
}

// Catalog returns the stores that this database holds.
func (c *Client) Catalog() store.Catalog {
	k := keys{c, c.db.Collection(keysCollection)}
	return store.Catalog{Keys: k, Links: links{k}, Polls: polls{k}, Rooms: rooms{k}, Aliases: aliases{k}, Tables: store.NewTables(&records{db: c.db})}
}

// Close closes the connections.
func (c *Client) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), selectionTimeout)
	defer cancel()
	return c.db.Client().Disconnect(ctx)
}
