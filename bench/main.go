// Command bench measures Waypost over HTTP and holds the figures to their targets. See README.md beside it.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"

	"waypost/bench/internal/scenario"
)

func main() {
	var options scenario.Options
	command := kong.Parse(&options, kong.Name("bench"), kong.Vars{"scenarios": scenario.Names()},
		kong.Description("Measure Waypost. It fails on a wrong answer or a lost click or vote, not on a missed target."))
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := scenario.Run(ctx, options, os.Stdout)
	stop()
	command.FatalIfErrorf(err)
}
