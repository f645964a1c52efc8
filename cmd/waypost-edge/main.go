// Waypost-edge is the edge of a cluster: it answers redirects and votes, and forwards the rest to control.
package main

import (
	"context"
	"errors"
	"net/url"
	"os"

	"github.com/alecthomas/kong"

	"waypost/edge"
	"waypost/shared/ops"
	"waypost/shared/setting"
	"waypost/shared/store/cluster"
)

var version = "dev" // set by the linker

type command struct {
	Server     setting.Server  `embed:""`
	Engines    setting.Engines `embed:""`
	Edge       edge.Config     `embed:""`
	ControlURL *url.URL        `placeholder:"URL" help:"Where to forward what the edge does not serve itself. Without it, control stays private."`
	setting.Version
}

func main() {
	var c command
	options := setting.Options("waypost-edge", "The edge of a Waypost cluster: redirects, votes and poll pages.", version, "127.0.0.1:8080", "127.0.0.1:9180")
	parser := kong.Must(&c, append(options, setting.PublicListen())...)
	_, err := parser.Parse(os.Args[1:])
	parser.FatalIfErrorf(err)
	c.Edge.ControlURL, c.Server.OwnCertificate = c.ControlURL, c.Edge.TLSCert != ""
	parser.FatalIfErrorf(errors.Join(c.Engines.Check(), c.Edge.Check(), c.Server.Check()))
	parser.FatalIfErrorf(ops.Run(context.Background(), c.Server, version, c.serve))
}

func (c *command) serve(ctx context.Context, env ops.Env) (err error) {
	engines, err := cluster.Open(c.Engines, env.Log)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, engines.Close()) }()
	return engines.WhileKnown(ctx, func(ctx context.Context) error { return edge.Run(ctx, c.Edge, env, engines.Stores) })
}
