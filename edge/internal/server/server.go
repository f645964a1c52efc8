// Package server is the edge's HTTP server: its connections, limits, timeouts, error replies and request metrics.
package server

import (
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/valyala/fasthttp"

	"waypost/shared/fault"
	"waypost/shared/ops"
)

const (
	maxHeaderBytes = 32 << 10
	// maxFileBytes is the largest body of any route, which is an import. A form adds formBytes around it.
	maxFileBytes, formBytes = 256 << 20, 64 << 10
)

// Handler answers a request, and says which kind it was.
type Handler func(*fasthttp.RequestCtx) Route

// Options are the server's settings.
type Options struct {
	MaxConnections int
	AccessLog      bool
	// ShortWay reports whether a request may take the short way. The handler must then answer
	// from memory that it puts in ctx.Response: it may wait, but it cannot stream, hijack or read the connection.
	ShortWay func(*fasthttp.RequestCtx) bool
	// TLS, if set, is spoken on the main listener. Plain may then be a second one without it.
	TLS   *tls.Config
	Plain net.Listener
}

// Server serves one handler.
type Server struct {
	http    *fasthttp.Server
	handler Handler
	replies *Replies
	metrics *metrics
	options Options
	env     ops.Env

	conns     connSet
	toSpare   chan *conn
	spares    atomic.Int32
	exchanges sync.Pool
	stopping  atomic.Bool
}

// connectionLog takes fasthttp's messages. It leaves out their arguments but for addresses and
// network errors, because the others quote the request, whose query may hold an API key.
type connectionLog struct{ log *slog.Logger }

func (l connectionLog) Printf(format string, args ...any) {
	var safe []string
	for _, arg := range args {
		if addr, ok := arg.(net.Addr); ok {
			safe = append(safe, addr.String())
		} else if err, ok := arg.(error); ok {
			if failure, ok := errors.AsType[*net.OpError](err); ok {
				safe = append(safe, failure.Error())
			}
		}
	}
	l.log.Debug("a connection failed", "cause", format, "details", safe)
}

// New returns a server for env's listener.
func New(handler Handler, replies *Replies, options Options, env ops.Env) *Server {
	s := &Server{handler: handler, replies: replies, options: options, env: env, conns: connSet{open: map[*conn]struct{}{}}, toSpare: make(chan *conn)}
	s.http = &fasthttp.Server{
		Handler: s.Handle, ErrorHandler: s.refuse, ExpectHandler: s.expect, ConnState: noteState,
		Logger:      connectionLog{env.Log},
		Concurrency: options.MaxConnections, ReadBufferSize: maxHeaderBytes,
		StreamRequestBody: true, MaxRequestBodySize: 8 << 10, DisablePreParseMultipartForm: true,
		NoDefaultServerHeader: true, NoDefaultContentType: true, SecureErrorLogMessage: true,
	}
	s.metrics = newMetrics(env.Metrics, s.conns.count)
	for _, listener := range s.listeners() {
		if err := tuneListener(listener); err != nil {
			env.Log.Debug("requests will cost more system calls", "error", err)
		}
	}
	return s
}

func (s *Server) listeners() []net.Listener {
	if s.options.Plain == nil {
		return []net.Listener{s.env.Listener}
	}
	return []net.Listener{s.env.Listener, s.options.Plain}
}

// Handle answers one request.
func (s *Server) Handle(ctx *fasthttp.RequestCtx) {
	defer func() {
		if cause := recover(); cause != nil {
			ctx.Response.Reset()
			CloseAfterReply(ctx)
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

// finish counts a request, and renews its connection's deadlines or, if the server is stopping, makes it the last.
func (s *Server) finish(route Route, ctx *fasthttp.RequestCtx) {
	if s.stopping.Load() {
		ctx.SetConnectionClose()
	}
	now := s.metrics.count(route, ctx)
	if c, ok := ctx.Conn().(*conn); ok {
		c.renewDeadlines(now)
	}
}

// expect answers "Expect: 100-continue", so that a body which no route would take is never sent.
func (s *Server) expect(ctx *fasthttp.RequestCtx) int {
	if ctx.Request.Header.ContentLength() <= maxFileBytes+formBytes {
		return fasthttp.StatusContinue
	}
	s.refuseWith(ctx, fault.New(fault.TooLarge, "A body may have at most %d MiB for an import, and less elsewhere.", maxFileBytes>>20))
	return ctx.Response.StatusCode()
}

// refuse answers a request that could not be read.
func (s *Server) refuse(ctx *fasthttp.RequestCtx, err error) {
	_, tooLong := errors.AsType[*fasthttp.ErrSmallBuffer](err)
	timedOut := errors.Is(err, os.ErrDeadlineExceeded)
	switch c, _ := ctx.Conn().(*conn); {
	case timedOut && (c == nil || !c.midRequest()):
		// A browser or a proxy that connected ahead of need would take a refusal for the answer to its next request.
		_ = ctx.Conn().Close()
	case timedOut:
		s.refuseWith(ctx, errSlow)
	case tooLong:
		s.refuseWith(ctx, fault.New(fault.TooLarge, "The headers of a request may have at most %d KiB.", maxHeaderBytes>>10))
	default:
		s.refuseWith(ctx, fault.New(fault.InvalidRequest, "This is not a complete HTTP/1.1 request."))
	}
}

// refuseWith answers a request that does not reach the handler, and may still be arriving.
func (s *Server) refuseWith(ctx *fasthttp.RequestCtx, refusal error) {
	_ = ctx.Conn().SetWriteDeadline(time.Now().Add(writeTimeout)) // if the connection is gone, the write will say so
	CloseAfterReply(ctx)
	s.replies.Error(ctx, refusal)
}
