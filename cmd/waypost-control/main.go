// Waypost-control is the control plane of a cluster: accounts, links, polls, statistics and the dashboard.
package main

import (
	"context"
	"errors"
	"os"

	"github.com/alecthomas/kong"

	"waypost/control"
	"waypost/shared/ops"
	"waypost/shared/setting"
	"waypost/shared/store/cluster"
)

var version = "dev" // set by the linker

type command struct {
	Server  setting.Server  `embed:""`
	Engines setting.Engines `embed:""`
	Control control.Config  `embed:""`
	setting.Version
}

func main() {
	var c command
	parser := kong.Must(&c, setting.Options("waypost-control", "The control plane of a Waypost cluster: the API and the dashboard.", version, "127.0.0.1:8081", "127.0.0.1:9181")...)
	_, err := parser.Parse(os.Args[1:])
	parser.FatalIfErrorf(err)
	if c.Server.BaseURL == nil {
		err = errors.New("--base-url: missing; give the address at which people reach the edge")
	}
	parser.FatalIfErrorf(errors.Join(err, c.Engines.Check(), c.Control.Check(), c.Server.Check()))
	parser.FatalIfErrorf(ops.Run(context.Background(), c.Server, version, c.serve))
}

func (c *command) serve(ctx context.Context, env ops.Env) (err error) {
	engines, err := cluster.Open(c.Engines, env.Log)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, engines.Close()) }()
	return engines.WhileMigrating(ctx, func(ctx context.Context) error { return control.Run(ctx, c.Control, env, engines.Stores) })
}
