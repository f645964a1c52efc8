package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"waypost/deploy/local"
	"waypost/deploy/local/tool"
)

type withEnginesCommand struct {
	Dir         string   `help:"Keep the engines' data here, not in temporary folders."`
	AppendFsync string   `help:"Redis's appendfsync." enum:"always,everysec,no" default:"always"`
	Command     []string `arg:"" passthrough:"partial"`
}

func (c withEnginesCommand) Run(ctx context.Context) (err error) {
	leftOut, err := os.CreateTemp("", "waypost-left-out-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, leftOut.Close(), os.Remove(leftOut.Name())) }()

	attempts := startEngines(ctx, local.Options{Dir: c.Dir, AppendFsync: c.AppendFsync})
	end := (*local.Engine).Stop
	if c.Dir == "" {
		end = (*local.Engine).Kill
	}
	defer func() { err = errors.Join(err, errors.Join(eachEngine(attempts, end)...)) }()

	// What could not be fetched now is not tried again by each test, and the large optional tools wait for `make tools`.
	env := append(os.Environ(), local.LeftOutVariable+"="+leftOut.Name(), tool.FetchVariable+"=false")
	for _, a := range attempts {
		switch {
		case a.err == nil:
			env = append(env, a.kind.Variable+"="+a.url)
		case errors.Is(a.err, tool.ErrMissing):
			fmt.Fprintln(os.Stderr, a.err)
		default:
			return a.err
		}
	}
	for _, small := range []tool.Tool{tool.AxeCore(), tool.CrawlerList(), tool.BrowserList()} {
		if _, err := small.Path(ctx); err != nil {
			fmt.Fprintln(os.Stderr, err)
		}
	}
	err = c.execute(ctx, env)
	if ended := errors.Join(eachEngine(attempts, (*local.Engine).Alive)...); ended != nil {
		return ended // which explains the command's failure, if it had one
	}
	return errors.Join(err, printLeftOut(leftOut.Name()))
}

func (c withEnginesCommand) execute(ctx context.Context, env []string) error {
	cmd := exec.CommandContext(ctx, c.Command[0], c.Command[1:]...)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = env, os.Stdin, os.Stdout, os.Stderr
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	return cmd.Run()
}

func printLeftOut(path string) error {
	notes, err := os.ReadFile(path)
	if err != nil || len(notes) == 0 {
		return err
	}
	fmt.Println("\nSome tests were left out:")
	for _, reason := range slices.Compact(slices.Sorted(strings.Lines(string(notes)))) {
		fmt.Print("  ", reason)
	}
	return nil
}
