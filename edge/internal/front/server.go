// Package front is the edge's HTTP server: its connections, limits, timeouts and request metrics.
package front

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"runtime/debug"
	"time"

	"github.com/valyala/fasthttp"
	"golang.org/x/time/rate"

	"waypost/edge/internal/reply"
	"waypost/shared/fault"
	"waypost/shared/ops"
)

const maxHeaderBytes = 32 << 10

// Handler answers a request, and says which kind it was.
type Handler func(*fasthttp.RequestCtx) Route

// Options are the server's settings.
type Options struct {
	MaxConnections int
	AccessLog      bool
}

// Server serves one handler.
type Server struct {
	http    *fasthttp.Server
	handler Handler
	replies *reply.Writer
	metrics *metrics
	options Options
	env     ops.Env
}

// New returns a server for env's listener.
func New(handler Handler, replies *reply.Writer, options Options, env ops.Env) *Server {
	s := &Server{handler: handler, replies: replies, options: options, env: env}
	s.http = &fasthttp.Server{
		Handler: s.Handle, ErrorHandler: s.refuse, Logger: slog.NewLogLogger(env.Log.Handler(), slog.LevelDebug),
		Concurrency: options.MaxConnections, ReadBufferSize: maxHeaderBytes,
		StreamRequestBody: true, MaxRequestBodySize: 8 << 10, DisablePreParseMultipartForm: true,
		NoDefaultServerHeader: true, NoDefaultContentType: true, SecureErrorLogMessage: true, CloseOnShutdown: true,
	}
	s.metrics = newMetrics(env.Metrics, s.http)
	return s
}

// Serve answers requests until Shutdown.
func (s *Server) Serve() error {
	tcp, ok := s.env.Listener.(*net.TCPListener)
	if !ok {
		return fmt.Errorf("the edge serves TCP, not %s", s.env.Listener.Addr().Network())
	}
	return s.http.Serve(&listener{TCPListener: tcp, log: s.env.Log, warnings: rate.Sometimes{Interval: time.Minute}})
}

// Shutdown stops listening, and waits for the requests under way until ctx ends.
func (s *Server) Shutdown(ctx context.Context) error {
	defer func() { _ = s.env.Listener.Close() }() // Serve may not have got to it yet
	return s.http.ShutdownWithContext(ctx)
}

// Handle answers one request.
func (s *Server) Handle(ctx *fasthttp.RequestCtx) {
	defer func() {
		if cause := recover(); cause != nil {
			ctx.Response.Reset()
			Abandon(ctx)
			s.replies.Error(ctx, fmt.Errorf("panic: %v\n%s", cause, debug.Stack()))
			s.finish(Other, ctx)
		}
	}()
	route := s.handler(ctx)
	s.finish(route, ctx)
	if s.options.AccessLog && route != Forwarded { // control logs those, and knows which of their paths hold a token
		s.env.Log.Info("request", "method", string(ctx.Method()), "host", string(ctx.Host()), "path", string(ctx.Path()),
			"status", ctx.Response.StatusCode(), "duration", time.Since(ctx.Time()))
	}
}

// finish counts a request and renews its connection's deadlines.
func (s *Server) finish(route Route, ctx *fasthttp.RequestCtx) {
	now := s.metrics.count(route, ctx)
	if c, ok := ctx.Conn().(*conn); ok {
		c.answering(now)
	}
}

// refuse answers a request that could not be read.
func (s *Server) refuse(ctx *fasthttp.RequestCtx, err error) {
	// A browser or a proxy that connected ahead of need would take a refusal for the answer to its next request.
	if errors.Is(err, os.ErrDeadlineExceeded) {
		_ = ctx.Conn().Close()
		return
	}
	_ = ctx.Conn().SetWriteDeadline(time.Now().Add(writeTimeout)) // if the connection is gone, the write will say so
	refusal := fault.New(fault.InvalidRequest, "This is not a complete HTTP/1.1 request.")
	if _, ok := errors.AsType[*fasthttp.ErrSmallBuffer](err); ok {
		refusal = fault.New(fault.TooLarge, "The headers of a request may have at most %d KiB.", maxHeaderBytes>>10)
		Abandon(ctx)
	}
	s.replies.Error(ctx, refusal)
}
