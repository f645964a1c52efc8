package edge

import (
	"context"
	"errors"
	"fmt"
	"net"
	"path/filepath"
	"sync"

	"waypost/edge/internal/clicks"
	"waypost/edge/internal/clicks/spool"
	"waypost/edge/internal/lookup"
	"waypost/edge/internal/misses"
	"waypost/edge/internal/polls/api"
	"waypost/edge/internal/polls/pages"
	"waypost/edge/internal/polls/results"
	"waypost/edge/internal/polls/voting"
	"waypost/edge/internal/proxy"
	"waypost/edge/internal/redirect"
	"waypost/edge/internal/rooms"
	"waypost/edge/internal/server"
	"waypost/edge/internal/sse"
	"waypost/shared/click/classify"
	"waypost/shared/ops"
	"waypost/shared/page"
	"waypost/shared/store"
)

// plane is an assembled edge.
type plane struct {
	server  *server.Server
	shipper *clicks.Shipper
	sites   *lookup.SitesCache
	// tasks run for as long as requests may come.
	tasks []func(context.Context)
}

// Run serves until ctx ends. Then it finishes the requests under way and ships the spool,
// and returns an error if clicks remain in it.
func Run(ctx context.Context, cfg Config, env ops.Env, stores store.Stores) (err error) {
	if err := cfg.Check(); err != nil {
		return err
	}
	// First, since a control beside this edge may already have the certificate authority connect.
	plain, err := listenPlain(ctx, cfg, env)
	if err != nil {
		return err
	}
	if plain != nil {
		defer func() { _ = plain.Close() }() // the server may have closed it
	}
	clickSpool, err := spool.Open(filepath.Join(cfg.DataDir, "spool"), int64(cfg.SpoolSize))
	if err != nil {
		return fmt.Errorf("--data-dir: %w", err)
	}
	defer func() { err = errors.Join(err, clickSpool.Close()) }()
	p, err := assemble(ctx, cfg, env, stores, clickSpool, plain)
	if err != nil {
		return err
	}
	stopTasks := p.start(ctx)
	env.Ready()

	served := make(chan error, 1)
	go func() { served <- p.server.Serve() }()
	select {
	case <-ctx.Done():
	case err = <-served:
	}

	// Requests get half the time at most, so that a slow client cannot keep clicks in the spool.
	stopping, cancel := context.WithTimeout(context.WithoutCancel(ctx), env.ShutdownTimeout)
	defer cancel()
	draining, cancel := context.WithTimeout(stopping, env.ShutdownTimeout/2)
	defer cancel()
	if err := p.server.Shutdown(draining); err != nil {
		env.Log.Warn("stopping with requests unfinished", "error", err)
	}
	stopTasks()
	return errors.Join(err, p.shipper.Drain(stopping))
}

// start runs the background tasks until the returned function is called, which waits for them.
func (p *plane) start(ctx context.Context) (stop func()) {
	_ = p.sites.Read(ctx) // so that the first visitors get no 503; on failure its task retries and logs
	running, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var tasks sync.WaitGroup
	for _, task := range p.tasks {
		tasks.Go(func() { task(running) })
	}
	return func() { cancel(); tasks.Wait() }
}

// assemble builds the parts. Event streams end when stopping does. plain is the port beside TLS, or nil.
func assemble(stopping context.Context, cfg Config, env ops.Env, stores store.Stores, clickSpool *spool.Spool, plain net.Listener) (*plane, error) {
	p := &plane{sites: lookup.NewSitesCache(stores.Tables, env.Log)}
	p.sites.DefaultHost = env.BaseURL.Hostname()
	addrs := server.NewAddrResolver(env.TrustedProxies, env.Log)
	classifier, err := classify.New(cfg.GeoIPDB)
	if err != nil {
		return nil, err
	}
	if p.shipper, err = clicks.NewShipper(clickSpool, stores.Analytics, classifier, env); err != nil {
		return nil, err
	}
	cache, err := lookup.NewCache(stores, int64(cfg.CacheSize), p.sites.Changed, env)
	if err != nil {
		return nil, err
	}

	r := &routes{sites: p.sites, cache: cache, baseURL: env.BaseURL, compat: env.Compat}
	if r.certificates, err = openCertificates(stopping, cfg, env, stores, p.sites); err != nil {
		return nil, err
	}
	missed := misses.New(stores.Misses, env)
	p.tasks = []func(context.Context){missed.Run, p.sites.Run, cache.Run, p.shipper.Run, r.certificates.Run}
	if r.replies, err = server.NewReplies(page.Source{}, env.Log); err != nil {
		return nil, err
	}
	r.control = proxy.New(stopping, cfg.ControlURL, addrs, r.replies)
	main, err := defaultDomain(cfg, env.Server)
	if err != nil {
		return nil, err
	}
	r.redirects, err = redirect.New(redirect.Parts{
		Cache: cache, Sites: p.sites, Spool: clickSpool, Misses: missed, Classifier: classifier, Addrs: addrs, Stores: stores, Default: main,
	}, env)
	if err != nil {
		return nil, err
	}
	votes, err := voting.New(stores, addrs, r.control, env)
	if err != nil {
		return nil, err
	}
	streams := sse.NewServer(stopping, cfg.MaxViewers, env)
	board, err := results.New(streams, stores, cache.Poll)
	if err != nil {
		return nil, err
	}
	r.pollAPI = api.New(cache, votes, board, r.replies)
	if r.pollPages, err = pages.New(votes, board, env); err != nil {
		return nil, err
	}
	if r.rooms, err = rooms.New(rooms.Parts{Cache: cache, Votes: votes, Results: board, Streams: streams, Control: r.control, Stores: stores}, env); err != nil {
		return nil, err
	}
	r.addFixed()
	handler := r.serve
	options := server.Options{MaxConnections: cfg.MaxConnections, AccessLog: cfg.AccessLog, ShortWay: r.mayTakeShortWay, TLS: r.certificates.Config()}
	if plain != nil {
		handler, options.Plain = r.serveBesideTLS, plain
	}
	p.server = server.New(handler, r.replies, options, env)
	return p, nil
}
