// Waypost is the standalone server and the command line.
package main

import (
	"context"
	"os"

	"github.com/alecthomas/kong"

	"waypost/cmd/waypost/internal/remote"
	"waypost/shared/setting"
)

var version = "dev" // set by the linker

// commands is the command line. A command that needs no running server is in the file of its name.
type commands struct {
	setting.Version

	Serve   serveCommand   `cmd:"" group:"Server" help:"Serve short links and polls from one process."`
	Demo    demoCommand    `cmd:"" group:"Server" help:"Start a throwaway server filled with made-up links, polls and clicks."`
	Admin   adminCommands  `cmd:"" group:"Server" help:"Manage accounts on the stores themselves, without logging in."`
	Backup  backupCommand  `cmd:"" group:"Server" help:"Write all data to one archive, while the service runs."`
	Restore restoreCommand `cmd:"" group:"Server" help:"Read an archive into an empty folder or cluster."`

	remote.Commands
}

func main() {
	options := setting.Options("waypost", "Self-hosted short links and polls.", version, "127.0.0.1:8080", "127.0.0.1:9180")
	parser := kong.Must(&commands{}, append(options, setting.PublicListen(), remote.NarrowEnvironment(), kong.BindTo(context.Background(), (*context.Context)(nil)))...)
	remote.Complete(parser)
	args := os.Args[1:]
	if len(args) == 0 {
		args = []string{"--help"}
	}
	command, err := parser.Parse(args)
	parser.FatalIfErrorf(err)
	parser.FatalIfErrorf(command.Run())
}
