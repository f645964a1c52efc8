package local

import (
	"cmp"
	"context"

	"github.com/redis/go-redis/v9"

	"waypost/deploy/local/tool"
)

// StartRedis starts Redis with the settings under which it loses no vote.
func StartRedis(ctx context.Context, o Options) (*Engine, error) {
	return startRedis(ctx, o)
}

func startRedis(ctx context.Context, o Options, args ...string) (*Engine, error) {
	e, err := newRedisServer(ctx, o)
	if err != nil {
		return nil, err
	}
	e.argv = append(e.argv, "--bind", "127.0.0.1", "--port", e.portText(), "--dir", e.Dir, "--save", "",
		"--appendonly", "yes", "--appendfsync", cmp.Or(o.AppendFsync, "always"), "--maxmemory-policy", "noeviction")
	e.argv = append(e.argv, args...)
	return e.started(ctx)
}

// newRedisServer prepares what Redis and Sentinel have in common.
func newRedisServer(ctx context.Context, o Options) (*Engine, error) {
	path, err := tool.Redis().Path(ctx)
	if err != nil {
		return nil, err
	}
	e, err := newEngine(o)
	if err != nil {
		return nil, err
	}
	e.URL, e.argv = "redis://"+e.Addr, []string{path}
	e.ready = func(ctx context.Context) error {
		return withRedis(e, func(c *redis.Client) error { return c.Ping(ctx).Err() })
	}
	return e, nil
}

func withRedis(e *Engine, use func(*redis.Client) error) error {
	if err := accepts(e.Addr); err != nil {
		return err
	}
	client := redis.NewClient(&redis.Options{Addr: e.Addr, Protocol: 2})
	defer client.Close()
	return use(client)
}
