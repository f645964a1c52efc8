package local

import (
	"context"
	"errors"
	"path/filepath"

	"waypost/deploy/local/tool"
)

// Mailpit is a mail server that keeps what it is sent. Its URL is that of SMTP, where it takes any login.
type Mailpit struct {
	*Engine
	// API is the base URL of its HTTP API, which lists the messages and can make it refuse them.
	API string
}

// StartMailpit starts Mailpit without TLS.
func StartMailpit(ctx context.Context, o Options) (*Mailpit, error) {
	return StartMailpitWith(ctx, o, "--smtp-auth-allow-insecure")
}

// StartMailpitWith starts Mailpit with further flags.
func StartMailpitWith(ctx context.Context, o Options, args ...string) (*Mailpit, error) {
	path, err := tool.Mailpit().Path(ctx)
	if err != nil {
		return nil, err
	}
	e, err := newEngine(o)
	if err != nil {
		return nil, err
	}
	port, err := FreePort()
	if err != nil {
		return nil, err
	}
	api := loopback(port)
	e.URL, e.argv = "smtp://"+e.Addr, append([]string{
		path, "--smtp", e.Addr, "--listen", api, "--database", filepath.Join(e.Dir, "mail.db"),
		"--smtp-auth-accept-any", "--smtp-disable-rdns", "--disable-version-check", "--enable-chaos",
	}, args...)
	e.ready = func(context.Context) error { return errors.Join(accepts(e.Addr), accepts(api)) }
	return &Mailpit{e, "http://" + api}, e.Start(ctx)
}
