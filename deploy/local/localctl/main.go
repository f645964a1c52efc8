// Command localctl is the Makefile's helper: it runs the cluster set-up on this machine, runs the tests with
// the engines up, and fetches tools.
package main

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"
)

type commands struct {
	Cluster     clusterCommand     `cmd:"" help:"Run the three engines, control and the edge until Ctrl-C."`
	WithEngines withEnginesCommand `cmd:"" help:"Run a command with the engines up and WAYPOST_TEST_*_URL set."`
	Fetch       fetchCommand       `cmd:"" help:"Fetch tools and print their paths."`
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	parsed := kong.Parse(&commands{}, kong.BindTo(ctx, (*context.Context)(nil)))
	err := parsed.Run()
	stop()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && parsed.Selected().Name == "with-engines" {
		os.Exit(exit.ExitCode()) // The command has said why.
	}
	parsed.FatalIfErrorf(err)
}
