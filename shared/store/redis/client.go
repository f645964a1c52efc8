// Package redis is the live store of a cluster, on one Redis server, on Sentinel or on Redis Cluster.
package redis

import (
	"errors"
	"fmt"

	goredis "github.com/redis/go-redis/v9"

	"waypost/shared/fault"
	"waypost/shared/store"
)

// Client is a pool of connections to one Redis. It does not repeat a script whose reply was lost.
// A pipeline may be repeated on Redis Cluster, so it holds only what is safe to run twice.
type Client struct {
	rdb goredis.UniversalClient
	// prefix begins every key and channel. It holds no braces, so it does not choose a cluster slot.
	prefix string
	layout layout
}

// Open reads a URL in one of the forms that docs/engines.md lists. It does not connect.
func Open(address string) (*Client, error) {
	target, err := parseTarget(address)
	if err != nil {
		return nil, err
	}
	rdb, err := target.client()
	if err != nil {
		return nil, err
	}
	return &Client{rdb: rdb, prefix: target.prefix, layout: target.layout}, nil
}

// Live returns the stores that this Redis holds.
func (c *Client) Live() store.Live {
	return store.Live{
		Cache:     cache{c},
		Sessions:  sessions{c},
		Visits:    newVisits(c),
		Limits:    newLimits(c),
		Tallies:   newTallies(c),
		Answers:   answers{c},
		Misses:    newMisses(c),
		Audiences: newAudiences(c),
	}
}

// Close closes the connections.
func (c *Client) Close() error { return c.rdb.Close() }

// failure turns the driver's errors into the store's. A missing key is ErrNotFound. Whatever else
// went wrong, from a timeout to a full disk, Redis has not answered the question: that is fault.Away.
func failure(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, goredis.Nil):
		return store.ErrNotFound
	}
	return fault.Away(fmt.Errorf("asking Redis: %w", err))
}
