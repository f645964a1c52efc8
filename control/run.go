// Package control is the control plane: accounts, the making and editing of links and polls,
// statistics and the dashboard. The edge forwards to it whatever it does not serve itself.
package control

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"waypost/control/internal/api"
	"waypost/control/internal/app"
	"waypost/control/internal/compat"
	"waypost/control/internal/web"
	"waypost/shared/ops"
	"waypost/shared/store"
)

// maxHeaderBytes leaves room, above the edge's limit, for the headers that the edge adds.
const maxHeaderBytes = 32<<10 + 1<<10

// Run serves on env.Listener until ctx ends, then finishes the requests under way. The stores must be migrated.
func Run(ctx context.Context, cfg Config, env ops.Env, stores store.Stores) error {
	if err := cfg.Check(); err != nil {
		return err
	}
	if env.AutoTLS() && cfg.ACMEURL == "" {
		return errors.New("--acme-url: missing; --tls=auto needs a certificate authority")
	}
	features := app.New(cfg.settings(env.Server), stores, env.Log)
	handler, err := newHandler(features, env)
	if err != nil {
		return err
	}
	env.Log.Info("control is serving", "anonymous", features.Anonymous, "signup", features.Signup)
	offerSetup(ctx, features, env)

	env.Metrics.MustRegister(features.Jobs.Metrics()...)
	var jobs sync.WaitGroup
	defer jobs.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	jobs.Go(func() { features.Jobs.Run(ctx) })
	if env.AutoTLS() {
		jobs.Go(func() { features.Certificates.Run(ctx) })
	}
	return serve(ctx, env, handler)
}

// offerSetup prints the link that makes the first administrator, at each start until there is one.
func offerSetup(ctx context.Context, features *app.App, env ops.Env) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	url, err := features.Tickets.SetupLink(ctx)
	if err == nil && url != "" {
		_, err = fmt.Fprintf(env.Out, "There is no administrator yet. To become one, open this link within a day:\n\n  %s\n\n", url)
	}
	if err != nil {
		env.Log.Warn("cannot offer the link for the first administrator; `waypost admin promote` also makes one", "error", err)
	}
}

func newHandler(features *app.App, env ops.Env) (http.Handler, error) {
	jsonAPI, err := api.New(features, env.Version)
	if err != nil {
		return nil, err
	}
	pages, err := web.New(features)
	if err != nil {
		return nil, err
	}
	all, err := compat.New(features, env.Version, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if api.Serves(r) {
			jsonAPI.ServeHTTP(w, r)
		} else {
			pages.ServeHTTP(w, r)
		}
	}))
	return newMiddleware(env, jsonAPI.Refuse, all), err
}

func serve(ctx context.Context, env ops.Env, handler http.Handler) error {
	// A handler that moves a large file extends its own deadlines.
	server := &http.Server{
		Handler: handler, MaxHeaderBytes: maxHeaderBytes, ErrorLog: slog.NewLogLogger(env.Log.Handler(), slog.LevelWarn),
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: time.Minute, WriteTimeout: 2 * time.Minute, IdleTimeout: 2 * time.Minute,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(env.Listener) }()
	env.Ready()
	select {
	case err := <-failed:
		return fmt.Errorf("serving control: %w", err)
	case <-ctx.Done():
	}
	drain, cancel := context.WithTimeout(context.WithoutCancel(ctx), env.ShutdownTimeout)
	defer cancel()
	if err := server.Shutdown(drain); err != nil {
		env.Log.Warn("requests were cut off at the end of --shutdown-timeout", "error", err)
		return server.Close()
	}
	return nil
}
