package remote

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"

	"waypost/cmd/waypost/internal/client"
	"waypost/cmd/waypost/internal/terminal"
	"waypost/shared/fault"
	"waypost/shared/setting"
	"waypost/shared/wholefile"
)

// The exit codes besides 0 and the parser's 80.
const (
	exitFailed = 1
	// exitPartly means that some rows or links failed and the others were done.
	exitPartly = 3
)

// exitError is an error with an exit code, and with text that is safe to print.
type exitError struct {
	code    int
	message string
}

func (e exitError) Error() string { return terminal.Safe(e.message) }
func (e exitError) ExitCode() int { return e.code }

// Connection holds the flags that every command has.
type Connection struct {
	Server    string `group:"Connection" default:"http://localhost:8080" placeholder:"URL" help:"The server (default: ${default})."`
	Key       string `group:"Connection" placeholder:"KEY" help:"An API key, or the manage token of a link or poll."`
	Workspace string `group:"Connection" placeholder:"ID" help:"The workspace, if the key is a session token and you mean another than your own."`
	JSON      bool   `group:"Connection" help:"Print JSON for programs."`
}

// session is one run of a command. Results go to out, and messages for the user go to remarks.
type session struct {
	*client.Client
	out     *errorKeeper
	remarks io.Writer
	json    bool
	// width is that of the terminal behind out, or 0.
	width int
}

// run calls work, which Ctrl-C cancels.
func (c *Connection) run(k *kong.Context, work func(context.Context, *session) error) error {
	server, err := url.Parse(c.Server)
	if err != nil {
		server = &url.URL{Opaque: c.Server}
	}
	if err := setting.CheckOrigin("--server", server); err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second Ctrl-C also ends a read from the keyboard
	s := &session{
		Client: &client.Client{Server: server, Key: strings.TrimSpace(c.Key), Workspace: c.Workspace},
		out:    &errorKeeper{Writer: k.Stdout}, remarks: k.Stderr, json: c.JSON, width: terminal.Width(k.Stdout),
	}
	if err := work(ctx, s); err != nil {
		return s.explain(err)
	}
	return s.out.err
}

func (s *session) explain(err error) error {
	if _, ok := errors.AsType[exitError](err); ok {
		return err
	}
	message := err.Error()
	if refusal, ok := errors.AsType[*fault.Error](err); ok {
		if s.json {
			_ = json.NewEncoder(s.out).Encode(refusal)
		}
		if refusal.Field != "" {
			message = refusal.Field + ": " + message
		}
		if refusal.Code == fault.Unauthorized && s.Key == "" {
			message += " Give an API key with --key or WAYPOST_KEY."
		}
	}
	return exitError{exitFailed, message}
}

// show prints an answer as JSON, or else for people.
func (s *session) show(raw json.RawMessage, forPeople func()) {
	if !s.json {
		forPeople()
		return
	}
	var text bytes.Buffer
	_ = json.Indent(&text, raw, "", "  ") // raw has been decoded once
	s.print(text.String() + "\n")
}

// print writes text that is already safe.
func (s *session) print(text string) { _, _ = io.WriteString(s.out, text) }

// say writes one line of the result.
func (s *session) say(format string, args ...any) {
	s.print(terminal.Safe(fmt.Sprintf(format, args...)) + "\n")
}

// remark writes one line that is not part of the result.
func (s *session) remark(format string, args ...any) {
	_, _ = fmt.Fprintln(s.remarks, terminal.Safe(fmt.Sprintf(format, args...)))
}

// created prints a new address alone, so that it can be piped.
func (s *session) created(address, id, manageToken string) {
	s.say("%s", address)
	if manageToken != "" {
		s.remark("To manage it later, keep its id %s and this token, which is shown only once: --key %s", id, manageToken)
	}
}

// writeOutput sends what write produces to the file that --output names, or to standard output for "" and "-".
func (s *session) writeOutput(path string, mode os.FileMode, write func(io.Writer) error) error {
	if path == "" || path == "-" {
		return write(s.out)
	}
	return wholefile.Save(path, mode, write)
}

func (s *session) table(columns ...terminal.Column) *terminal.Table {
	return &terminal.Table{Out: s.out, Width: s.width, Columns: columns}
}

// errorKeeper remembers a failed write, so that output lost to a full disk is not success.
type errorKeeper struct {
	io.Writer
	err error
}

func (w *errorKeeper) Write(p []byte) (int, error) {
	n, err := w.Writer.Write(p)
	if err != nil {
		w.err = err
	}
	return n, err
}
