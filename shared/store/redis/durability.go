package redis

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	goredis "github.com/redis/go-redis/v9"
)

// DurabilityWarnings lists, as sentences, the settings under which this Redis can lose an answered vote.
func (c *Client) DurabilityWarnings(ctx context.Context) ([]string, error) {
	cluster, ok := c.rdb.(*goredis.ClusterClient)
	if !ok {
		return durabilityWarnings(ctx, c.rdb)
	}
	var mu sync.Mutex
	var all []string
	err := cluster.ForEachMaster(ctx, func(ctx context.Context, node *goredis.Client) error {
		warnings, err := durabilityWarnings(ctx, node)
		mu.Lock()
		defer mu.Unlock()
		all = append(all, warnings...)
		return err
	})
	slices.Sort(all)
	return slices.Compact(all), failure(err)
}

func durabilityWarnings(ctx context.Context, server goredis.Cmdable) (warnings []string, err error) {
	for _, want := range []struct{ setting, value, otherwise string }{
		{"appendonly", "yes", "a restart loses recent votes and visit counts"},
		{"appendfsync", "always", "a crash can lose the last seconds of votes and visit counts"},
		{"maxmemory-policy", "noeviction", "tallies and logins are dropped when memory runs short"},
	} {
		config, err := server.ConfigGet(ctx, want.setting).Result()
		if _, refused := errors.AsType[goredis.Error](err); refused {
			return []string{"Redis does not allow CONFIG GET. See to it that it runs with appendonly yes, appendfsync always and maxmemory-policy noeviction."}, nil
		}
		if err != nil {
			return nil, failure(err)
		}
		if got := config[want.setting]; got != want.value {
			warnings = append(warnings, fmt.Sprintf("Redis runs with %s %s. Set it to %s, or %s.", want.setting, got, want.value, want.otherwise))
		}
	}
	return warnings, nil
}
