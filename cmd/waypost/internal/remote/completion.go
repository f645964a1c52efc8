package remote

import (
	"io"

	"github.com/alecthomas/kong"
	"github.com/posener/complete"
	"github.com/willabides/kongplete"
)

type completion struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"One of ${enum}."`
}

// Run prints a script by which the shell asks the program itself, so completions never go out of date.
func (c *completion) Run(k *kong.Context) error {
	script := "complete -o default -C waypost waypost\n"
	switch c.Shell {
	case "zsh":
		script = "autoload -U +X bashcompinit && bashcompinit\n" + script
	case "fish":
		script = "complete -c waypost -f -a '(env COMP_LINE=(commandline -cp) waypost)'\n"
	}
	_, err := io.WriteString(k.Stdout, script)
	return err
}

// Complete answers a shell that asks for completions, and then exits. In any other run it does nothing.
func Complete(parser *kong.Kong) {
	kongplete.Complete(parser, kongplete.WithPredictor("file", complete.PredictFiles("*")))
}
