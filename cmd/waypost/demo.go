package main

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"time"

	"github.com/alecthomas/kong"

	"waypost/cmd/waypost/internal/demo"
	"waypost/shared/ops"
	"waypost/shared/setting"
	"waypost/shared/store"
)

type demoCommand struct {
	Listen  string   `default:"${listen}" placeholder:"HOST:PORT" help:"Where to serve (default: ${default})."`
	BaseURL *url.URL `env:"-" placeholder:"URL" help:"The address at which others reach it, such as a phone that scans a QR code. It follows --listen."`
}

const demoGreeting = `
The Waypost demo is running. Its links, polls and clicks are made up, and Ctrl-C deletes them.

  Open       %[1]s/app
  Email      %[2]s
  Password   %[3]s

A shared page, as a client would see it:

  %[1]s%[5]s

To try a room, open its projector under Rooms, and %[1]s/lecture in another window.

Or try the command line in another terminal:

  export WAYPOST_SERVER=%[1]s WAYPOST_KEY=%[4]s
  waypost list
  waypost stats launch

`

func (c *demoCommand) Run(ctx context.Context) (err error) {
	// The settings of serve come from their defaults alone. The environment may name a real installation's stores.
	var serve serveCommand
	defaults, err := kong.New(&serve, setting.Durations(), kong.Vars{"listen": c.Listen, "ops_listen": "127.0.0.1:0"})
	if err != nil {
		return err
	}
	if _, err := defaults.Parse([]string{"--log-level=warn"}); err != nil {
		return err
	}
	serve.Server.BaseURL = c.BaseURL
	if serve.Edge.DataDir, err = os.MkdirTemp("", "waypost-demo-"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(serve.Edge.DataDir)) }()

	return serve.with(ctx, func(ctx context.Context, env ops.Env, stores store.Stores) error {
		login, err := demo.Fill(ctx, stores, time.Now())
		if err != nil {
			return fmt.Errorf("making up the demo's data: %w", err)
		}
		env.Ready = func() {
			_, _ = fmt.Fprintf(env.Out, demoGreeting, env.BaseURL, login.Email, login.Password, login.Key, login.Shared)
		}
		return serve.runPlanes(ctx, env, stores)
	})
}
