// Waypost is the standalone server and the command line.
package main

import (
	"context"
	"os"

	"github.com/alecthomas/kong"

	"waypost/shared/setting"
)

var version = "dev" // set by the linker

// commands is the command line. Each command is in the file of its name.
type commands struct {
	setting.Version

	Serve serveCommand `cmd:"" group:"Server" help:"Serve short links and polls from one process."`
}

func main() {
	options := setting.Options("waypost", "Self-hosted short links and polls.", version, "127.0.0.1:8080", "127.0.0.1:9180")
	parser := kong.Must(&commands{}, append(options, kong.BindTo(context.Background(), (*context.Context)(nil)))...)
	args := os.Args[1:]
	if len(args) == 0 {
		args = []string{"--help"}
	}
	command, err := parser.Parse(args)
	parser.FatalIfErrorf(err)
	parser.FatalIfErrorf(command.Run())
}
