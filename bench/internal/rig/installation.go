package rig

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"

	"waypost/deploy/local"
	"waypost/e2e/stack"
)

// Installation is a Waypost on this machine, with engines of its own.
type Installation struct {
	*stack.Stack
	// Edge is the whole server in standalone.
	Edge  *stack.Server
	Cores Cores
	// Redis is nil in standalone, as are the other engines.
	Redis             *local.Engine
	mongo, clickHouse *local.Engine

	edgeArgs []string
}

// Install starts a set-up from the programs in bin. The caller ends it with Kill, also after an error.
func Install(ctx context.Context, setup stack.Setup, bin, dir string, cores Cores) (*Installation, error) {
	in := &Installation{Cores: cores}
	options := stack.Options{
		Setup: setup, Bin: bin, Dir: dir, EdgeCPUs: cores.Server, ControlCPUs: cores.All,
		Flags: []string{"--no-rate-limits", "--trusted-proxies", "127.0.0.1/32"},
	}
	if setup == stack.Cluster {
		if err := in.startEngines(ctx, dir); err != nil {
			return in, err
		}
		options.MongoURL, options.RedisURL, options.ClickHouseURL = in.mongo.URL, in.Redis.URL, in.clickHouse.URL
	}
	var err error
	if in.Stack, err = stack.Launch(ctx, options); err != nil {
		return in, err
	}
	in.Edge = in.Edges[0]
	in.edgeArgs = in.Edge.Args
	return in, nil
}

func (in *Installation) startEngines(ctx context.Context, dir string) (err error) {
	// They start on every core, because they size their thread pools then.
	at := func(name string) local.Options {
		return local.Options{Dir: filepath.Join(dir, name), CPUs: in.Cores.All}
	}
	if in.mongo, err = local.StartMongo(ctx, at("mongodb")); err != nil {
		return err
	}
	if in.Redis, err = local.StartRedis(ctx, at("redis")); err != nil {
		return err
	}
	if in.clickHouse, err = local.StartClickHouse(ctx, at("clickhouse")); err != nil {
		return err
	}
	// Where ClickHouse shares the generator's core, it must not delay requests that are due.
	return exec.CommandContext(ctx, "renice", "-n", "10", "-g", strconv.Itoa(in.clickHouse.PID())).Run()
}

func (in *Installation) engines() []*local.Engine {
	return slices.DeleteFunc([]*local.Engine{in.mongo, in.Redis, in.clickHouse}, func(e *local.Engine) bool { return e == nil })
}

// Kill ends the servers and the engines.
func (in *Installation) Kill() (err error) {
	if in.Stack != nil {
		err = in.Stack.Kill()
	}
	for _, engine := range in.engines() {
		err = errors.Join(err, engine.Kill())
	}
	return err
}

// Confine pins the edge to a core of its own, and this program to another.
func (in *Installation) Confine(ctx context.Context) error { return in.place(ctx, in.Cores) }

// Spread lets every process use every core, for work whose time is not compared with the floor's.
func (in *Installation) Spread(ctx context.Context) error {
	return in.place(ctx, Cores{Server: in.Cores.All, Load: in.Cores.All, Rest: in.Cores.All})
}

func (in *Installation) place(ctx context.Context, cores Cores) error {
	err := errors.Join(Pin(ctx, os.Getpid(), cores.Load), Pin(ctx, in.Control.PID(), cores.Rest), Pin(ctx, in.Edge.PID(), cores.Server))
	for _, engine := range in.engines() {
		err = errors.Join(err, Pin(ctx, engine.PID(), cores.Rest))
	}
	return err
}

// RestartEdge starts the edge again on its core, with an empty cache, and with these flags beside the usual ones.
func (in *Installation) RestartEdge(ctx context.Context, flags ...string) error {
	if err := in.Edge.Stop(); err != nil {
		return err
	}
	in.Edge.Args = slices.Concat(in.edgeArgs, flags)
	return in.Edge.Start(ctx)
}

// AskRedis runs a command on the installation's own Redis.
func (in *Installation) AskRedis(ctx context.Context, command ...any) (any, error) {
	client := redis.NewClient(&redis.Options{Addr: in.Redis.Addr})
	defer client.Close()
	return client.Do(ctx, command...).Result()
}

// AwaitShipped waits until the edge's spool is empty, and fails if the edge has dropped a click.
func (in *Installation) AwaitShipped(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Minute)
	defer cancel()
	for {
		pending, err := in.Edge.Metric(ctx, "waypost_spool_pending_clicks")
		if err != nil {
			return fmt.Errorf("waiting for the spool to be shipped: %w", err)
		}
		if pending == 0 {
			break
		}
		time.Sleep(250 * time.Millisecond) // each look costs the edge CPU time that is being counted
	}
	dropped, err := in.Edge.Metric(ctx, "waypost_clicks_dropped_total")
	if dropped > 0 {
		return fmt.Errorf("the edge dropped %.0f clicks", dropped)
	}
	return err
}

// SaveProfile records the edge's CPU profile for whole seconds.
func (in *Installation) SaveProfile(ctx context.Context, path string, duration time.Duration) error {
	url := fmt.Sprintf("%s/debug/pprof/profile?seconds=%.0f", in.Edge.OpsURL, duration.Seconds())
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, http.NoBody)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	profile, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		return errors.Join(fmt.Errorf("fetching a profile: %s", response.Status), err)
	}
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, profile, 0o644))
}
