package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"

	"golang.org/x/sync/errgroup"

	"waypost/control"
	"waypost/edge"
	"waypost/shared/ops"
	"waypost/shared/secret"
	"waypost/shared/setting"
	"waypost/shared/store"
)

type serveCommand struct {
	Server  setting.Server  `embed:""`
	Edge    edge.Config     `embed:""`
	Control control.Config  `embed:""`
	Engines setting.Engines `embed:""`
}

func (c *serveCommand) Run(ctx context.Context) error {
	return c.with(ctx, func(ctx context.Context, env ops.Env, stores store.Stores) error {
		ready := env.Ready
		env.Ready = func() { ready(); c.greet(env) }
		return c.runPlanes(ctx, env, stores)
	})
}

// with checks the settings, opens the listeners and the stores, and calls serve.
func (c *serveCommand) with(ctx context.Context, serve func(context.Context, ops.Env, store.Stores) error) (err error) {
	if err := errors.Join(c.Edge.Check(), c.Control.Check()); err != nil {
		return err
	}
	c.Server.OwnCertificate = c.Edge.TLSCert != ""
	if c.Engines.Given() {
		err = c.Engines.Check()
	} else if c.Server.Secret == "" {
		c.Server.Secret, err = secret.KeyInFolder(c.Edge.DataDir)
	}
	if err != nil {
		return err
	}
	return ops.Run(ctx, c.Server, version, func(ctx context.Context, env ops.Env) error {
		return storage{DataDir: c.Edge.DataDir, Engines: c.Engines}.with(ctx, env.Log, func(stores store.Stores) error { return serve(ctx, env, stores) })
	})
}

// runPlanes runs the edge in front of a control on a loopback port, just as in a cluster.
// Control stops last, so that the edge can finish the requests it has forwarded.
func (c *serveCommand) runPlanes(ctx context.Context, env ops.Env, stores store.Stores) (err error) {
	inner := env
	inner.Ready = func() {}
	if inner.Listener, err = new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0"); err != nil {
		return fmt.Errorf("listening for control: %w", err)
	}
	c.Edge.ControlURL = &url.URL{Scheme: "http", Host: inner.Listener.Addr().String()}

	controlCtx, stopControl := context.WithCancel(context.WithoutCancel(ctx))
	planes, edgeCtx := errgroup.WithContext(ctx)
	planes.Go(func() error { return control.Run(controlCtx, c.Control, inner, stores) })
	planes.Go(func() error {
		defer stopControl()
		return edge.Run(edgeCtx, c.Edge, env, stores)
	})
	return planes.Wait()
}

// greet prints what to try first.
func (c *serveCommand) greet(env ops.Env) {
	try := fmt.Sprintf("Log in at %s/app to shorten links.", env.BaseURL)
	if c.Control.Anonymous == "all" || (c.Control.Anonymous == "" && env.Local()) {
		try = fmt.Sprintf("Shorten a link:\n\n  curl %s/createURL -d url=https://example.com/a/long/page", env.BaseURL)
	}
	_, _ = fmt.Fprintf(env.Out, "\nWaypost is running at %s. Ctrl-C stops it. %s\n\n", env.BaseURL, try)
}
