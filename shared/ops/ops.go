// Package ops runs a server process, the edge or control: its log, its listeners, the
// operations port, and the order in which it stops.
package ops

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/prometheus/client_golang/prometheus"

	"waypost/shared/setting"
)

// Env is what Run provides to the edge or to control.
type Env struct {
	// Server has passed its Check, and its BaseURL is set.
	setting.Server
	Version  string
	Listener net.Listener
	Log      *slog.Logger
	Metrics  prometheus.Registerer
	// Out takes what is meant for the person who started the server, and must stay out of the log.
	Out io.Writer
	// Ready is called by the plane once it serves.
	Ready func()
}

// Run opens the listeners and calls serve. The context that serve gets ends
// --drain-delay after ctx does or a stop signal comes; /readyz fails from the start of that delay.
func Run(ctx context.Context, settings setting.Server, version string, serve func(context.Context, Env) error) error {
	if err := settings.Check(); err != nil {
		return err
	}
	listener, err := Listen(ctx, settings.Listen)
	if err != nil {
		return fmt.Errorf("--listen: %w", err)
	}
	defer func() { _ = listener.Close() }() // the plane may have closed it
	if settings.BaseURL == nil {
		settings.BaseURL = settings.DefaultBaseURL(listener.Addr().(*net.TCPAddr).AddrPort())
	}
	log := newLog(settings)
	limitMemory(memlimit.FromCgroup, log)
	pacing, stopPacing := context.WithCancel(context.WithoutCancel(ctx))
	defer stopPacing()
	go paceCollector(pacing)
	port, err := openPort(ctx, settings.OpsListen, version, log)
	if err != nil {
		return err
	}
	defer port.close()

	signalled, restoreSignals := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer restoreSignals()
	serving, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	cancelDrain := context.AfterFunc(signalled, func() {
		restoreSignals() // a second Ctrl-C ends the process at once
		port.stopping.Store(true)
		log.Info("stopping", "drain_delay", settings.DrainDelay)
		time.AfterFunc(settings.DrainDelay, stop)
	})
	defer cancelDrain()

	log.Info("starting", "version", version, "listen", listener.Addr().String(), "ops_listen", port.address, "base_url", settings.BaseURL.String())
	return serve(serving, Env{
		Server: settings, Version: version, Listener: listener, Log: log, Metrics: port.metrics, Out: os.Stdout,
		Ready: func() { port.ready.Store(true) },
	})
}

// Listen opens a port for a plane. Both time idle connections out themselves, so
// keep-alive probes and Multipath TCP would only make each new one more expensive.
func Listen(ctx context.Context, address string) (net.Listener, error) {
	config := net.ListenConfig{KeepAlive: -1}
	config.SetMultipathTCP(false)
	return config.Listen(ctx, "tcp", address)
}

func newLog(s setting.Server) *slog.Logger {
	options := &slog.HandlerOptions{Level: s.LogLevel}
	if s.LogFormat == "json" {
		return slog.New(slog.NewJSONHandler(os.Stderr, options))
	}
	return slog.New(slog.NewTextHandler(os.Stderr, options))
}
