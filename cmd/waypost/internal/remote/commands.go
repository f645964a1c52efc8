// Package remote holds the commands that work on a running server, through its API.
package remote

import (
	"slices"

	"github.com/alecthomas/kong"
)

// Commands is embedded in the program's command line.
type Commands struct {
	Shorten    shorten      `cmd:"" group:"Links" help:"Make a short link."`
	List       listLinks    `cmd:"" group:"Links" help:"List, search and sort links."`
	Edit       edit         `cmd:"" group:"Links" help:"Change links. An empty value clears a field."`
	Move       moveLinks    `cmd:"" group:"Links" help:"Move links with their clicks to another workspace."`
	Tags       listTags     `cmd:"" group:"Links" help:"List the tags in use."`
	UTM        utm          `cmd:"" group:"Links" name:"utm" help:"Keep templates of campaign parameters."`
	Logo       logo         `cmd:"" group:"Links" help:"Keep the workspace's logo for QR codes."`
	Delete     deleteLinks  `cmd:"" group:"Links" help:"Delete links."`
	Stats      stats        `cmd:"" group:"Links" help:"Chart the clicks of a link or of the workspace."`
	Clicks     singleClicks `cmd:"" group:"Links" help:"Download single clicks, newest first."`
	Convert    convert      `cmd:"" group:"Links" help:"Report a conversion that followed a click."`
	SplitTest  splitTest    `cmd:"" group:"Links" help:"Show which of a link's variants converts best, or keep one."`
	Shares     shares       `cmd:"" group:"Links" help:"Share statistics with people who have no account."`
	QR         qrCode       `cmd:"" group:"Links" name:"qr" help:"Show a link's QR code, or save it."`
	Import     importFile   `cmd:"" group:"Links" help:"Import a file from Waypost, Bitly, Dub, golink, Kutt, Shlink, Sink, YOURLS or a spreadsheet, or read a running Shlink."`
	Export     export       `cmd:"" group:"Links" help:"Export the workspace's links."`
	Polls      polls        `cmd:"" group:"Polls" help:"Make polls, vote and see results."`
	Rooms      rooms        `cmd:"" group:"Polls" help:"Make rooms, present them and export their results."`
	Completion completion   `cmd:"" help:"Print the script that makes a shell complete waypost's commands."`
}

// NarrowEnvironment must follow kong.DefaultEnvars. It limits these commands' environment variables to
// the connections: a stray WAYPOST_PASSWORD or WAYPOST_TITLE must not change every link that is edited.
func NarrowEnvironment() kong.Option {
	return kong.PostBuild(func(k *kong.Kong) error {
		for _, command := range k.Model.Leaves(false) {
			if !slices.ContainsFunc(command.Flags, func(f *kong.Flag) bool { return f.Name == "server" }) {
				continue
			}
			for _, f := range command.Flags {
				if !slices.Contains([]string{"server", "key", "workspace", "from-key"}, f.Name) {
					f.Envs, f.Tag.Envs = nil, nil
				}
			}
		}
		return nil
	})
}
