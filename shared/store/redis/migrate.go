package redis

import (
	"context"
	"errors"
	"strings"

	goredis "github.com/redis/go-redis/v9"

	"waypost/shared/store"
)

// formatVersion is that of every key and message that this package writes.
const formatVersion = 2

const raiseSource = `
if tonumber(redis.call('GET', KEYS[1]) or 0) < tonumber(ARGV[1]) then redis.call('SET', KEYS[1], ARGV[1]) end
return 1`

// measureSource notes a tally's number of counters. It replies 1 if the tally is large, and then marks it as not archived.
const measureSource = `
local ballots = redis.call('HGET', KEYS[1], 'ballots')
if not ballots then return 0 end
redis.call('HSET', KEYS[1], 'counters', redis.call('HLEN', KEYS[2]) - 1)
if tonumber(ballots) <= tonumber(ARGV[1]) then return 0 end
redis.call('HDEL', KEYS[1], 'archived')
return 1`

// Migrate brings the keys to this release's format, and refuses that of a later release. It may be repeated.
func (c *Client) Migrate(ctx context.Context) error {
	found, err := c.version(ctx)
	if err != nil || found == formatVersion {
		return err
	}
	// Version 0 may hold tallies too: the mark is lost in a wipe, and comes back only when a control starts.
	if err := c.onEachPrimary(ctx, newTallies(c).measureAll); err != nil {
		return failure(err)
	}
	return failure(c.rdb.Eval(ctx, raiseSource, []string{c.prefix + "format"}, formatVersion).Err())
}

// CheckVersion refuses the format of a later release with store.NewerError. It only reads.
func (c *Client) CheckVersion(ctx context.Context) error {
	_, err := c.version(ctx)
	return err
}

func (c *Client) version(ctx context.Context) (int64, error) {
	found, err := c.rdb.Get(ctx, c.prefix+"format").Int64()
	if err != nil && !errors.Is(err, goredis.Nil) {
		return 0, failure(err)
	}
	if found > formatVersion {
		return 0, &store.NewerError{What: "the data in Redis", Found: found, Known: formatVersion}
	}
	return found, nil
}

func (c *Client) onEachPrimary(ctx context.Context, do func(context.Context, goredis.Cmdable) error) error {
	if cluster, ok := c.rdb.(*goredis.ClusterClient); ok {
		return cluster.ForEachMaster(ctx, func(ctx context.Context, node *goredis.Client) error { return do(ctx, node) })
	}
	return do(ctx, c.rdb)
}

// measureAll prepares the tallies of version 1, which had no number of counters, and archived no voters of large tallies.
func (t *tallies) measureAll(ctx context.Context, node goredis.Cmdable) error {
	keys := node.Scan(ctx, 0, "*poll:{*}:info", scanStep).Iterator()
	for key := range keys.Vals(ctx) {
		rest, ours := strings.CutPrefix(key, t.prefix+"poll:{")
		if !ours {
			continue
		}
		pollID := strings.TrimSuffix(rest, "}:info")
		large, err := t.rdb.Eval(ctx, measureSource, tallyKeys(t.stem(pollID)), store.ArchivedVoters).Bool()
		if err == nil && large {
			err = t.list(ctx, pollID)
		}
		if err != nil {
			return err
		}
	}
	return keys.Err()
}
