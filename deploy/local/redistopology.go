package local

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/redis/go-redis/v9"
)

const (
	sentinelMaster = "waypost"
	clusterSlots   = 16384
)

// StartRedisSentinel starts a primary, one replica, and three Sentinels that watch them.
func StartRedisSentinel(ctx context.Context, o Options) (*Topology, error) {
	t := &Topology{isPrimary: isRedisPrimary}
	return t.assembled(t.startSentinel(ctx, o))
}

func (t *Topology) startSentinel(ctx context.Context, o Options) (err error) {
	t.Members, err = startEach(o, "member", 2, func(o Options, _ int) (*Engine, error) {
		return startRedis(ctx, o, "--repl-diskless-sync-delay", "0")
	})
	if err != nil {
		return err
	}
	primary, replica := t.Members[0], t.Members[1]
	if err := redisDo(ctx, replica, "replicaof", "127.0.0.1", primary.portText()); err != nil {
		return err
	}
	// A Sentinel looks for replicas when it starts, and then only every ten seconds.
	if err := awaitEach(ctx, t.Members[1:], redisSays("master_link_status:up", "info", "replication")); err != nil {
		return err
	}
	t.Helpers, err = startEach(o, "sentinel", 3, func(o Options, _ int) (*Engine, error) {
		return startSentinelOf(ctx, o, primary)
	})
	if err != nil {
		return err
	}
	t.URL = redisURL("redis+sentinel", t.Helpers, url.Values{"master_name": {sentinelMaster}})
	return awaitEach(ctx, t.Helpers, redisSays("slaves=1,sentinels=3", "info", "sentinel"))
}

func startSentinelOf(ctx context.Context, o Options, primary *Engine) (*Engine, error) {
	e, err := newRedisServer(ctx, o)
	if err != nil {
		return nil, err
	}
	config := filepath.Join(e.Dir, "sentinel.conf")
	text := fmt.Sprintf("bind 127.0.0.1\nport %d\nsentinel monitor %[2]s 127.0.0.1 %[3]d 2\n"+
		"sentinel down-after-milliseconds %[2]s 2000\nsentinel failover-timeout %[2]s 5000\n", e.port, sentinelMaster, primary.port)
	if err := os.WriteFile(config, []byte(text), 0o600); err != nil {
		return nil, err
	}
	e.argv = append(e.argv, config, "--sentinel")
	return e.started(ctx)
}

// StartRedisCluster starts a Redis Cluster of three primaries, which share the slots evenly.
func StartRedisCluster(ctx context.Context, o Options) (*Topology, error) {
	t := &Topology{isPrimary: isRedisPrimary}
	return t.assembled(t.startCluster(ctx, o))
}

func (t *Topology) startCluster(ctx context.Context, o Options) (err error) {
	const nodes = 3
	var busPorts [nodes]string
	t.Members, err = startEach(o, "node", nodes, func(o Options, i int) (*Engine, error) {
		port, err := FreePort()
		if err != nil {
			return nil, err
		}
		busPorts[i] = strconv.Itoa(port)
		return startRedis(ctx, o, "--cluster-enabled", "yes", "--cluster-port", busPorts[i])
	})
	if err != nil {
		return err
	}
	for i, node := range t.Members {
		first, last := strconv.Itoa(i*clusterSlots/nodes), strconv.Itoa((i+1)*clusterSlots/nodes-1)
		if err := redisDo(ctx, node, "cluster", "addslotsrange", first, last); err != nil {
			return err
		}
		next := (i + 1) % nodes
		if err := redisDo(ctx, node, "cluster", "meet", "127.0.0.1", t.Members[next].portText(), busPorts[next]); err != nil {
			return err
		}
	}
	t.URL = redisURL("redis+cluster", t.Members, url.Values{})
	return awaitEach(ctx, t.Members, redisSays("cluster_state:ok", "cluster", "info"))
}

// redisURL names several servers as go-redis does: the first as the host, and the others as addr parameters.
func redisURL(scheme string, servers []*Engine, query url.Values) string {
	query["addr"] = addresses(servers[1:])
	return scheme + "://" + servers[0].Addr + "?" + query.Encode()
}

func isRedisPrimary(ctx context.Context, e *Engine) error {
	return redisSays("role:master", "info", "replication")(ctx, e)
}

// redisSays is a check that the answer to a command contains text.
func redisSays(text string, command ...any) func(context.Context, *Engine) error {
	return func(ctx context.Context, e *Engine) error {
		return withRedis(e, func(c *redis.Client) error {
			answer, err := c.Do(ctx, command...).Text()
			if err == nil && !strings.Contains(answer, text) {
				return fmt.Errorf("%s does not say %s", e.Addr, text)
			}
			return err
		})
	}
}

func redisDo(ctx context.Context, e *Engine, command ...any) error {
	return withRedis(e, func(c *redis.Client) error { return c.Do(ctx, command...).Err() })
}
