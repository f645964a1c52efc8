// Package sse sends server-sent events to many viewers. All the viewers of a subject share one feed, and each is one goroutine on a bare connection.
package sse

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"runtime/debug"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/valyala/fasthttp"

	"waypost/edge/internal/server"
	"waypost/shared/fault"
	"waypost/shared/ops"
)

const (
	// heartbeatInterval keeps proxies from closing a quiet stream.
	heartbeatInterval = 15 * time.Second
	// writeTimeout is how long a viewer may take to receive one event before it is disconnected.
	writeTimeout = 30 * time.Second
)

// streamHead needs no chunks, since the stream ends with its connection.
const streamHead = "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nCache-Control: no-store, no-transform\r\n" +
	"X-Accel-Buffering: no\r\nX-Content-Type-Options: nosniff\r\nConnection: close\r\n"

const refusalHead = "HTTP/1.1 503 Service Unavailable\r\nContent-Type: application/json\r\nCache-Control: private, no-store\r\n" +
	"Retry-After: %d\r\nContent-Length: %d\r\nConnection: close\r\n\r\n"

var errTooManyViewers = &fault.Error{
	Code: fault.Unavailable, Message: "This server has all the live viewers that it can take. Try again shortly.",
	RetryAfter: 5 * time.Second, Cause: errors.New("--max-viewers is reached"),
}

// Server holds what all of an edge's streams share.
type Server struct {
	// stopping ends the streams.
	stopping   context.Context
	log        *slog.Logger
	maxViewers int64
	viewers    atomic.Int64
}

// NewServer returns a server whose streams end when stopping does.
func NewServer(stopping context.Context, maxViewers int, env ops.Env) *Server {
	s := &Server{stopping: stopping, log: env.Log, maxViewers: int64(maxViewers)}
	promauto.With(env.Metrics).NewGaugeFunc(prometheus.GaugeOpts{Name: "waypost_live_viewers", Help: "Open streams of live results and of rooms."},
		func() float64 { return float64(s.viewers.Load()) })
	return s
}

// CheckPlace returns an error if there is no place for another viewer.
func (s *Server) CheckPlace() error {
	if s.viewers.Load() >= s.maxViewers {
		return errTooManyViewers
	}
	return nil
}

// Event returns data as one event.
func Event(data []byte) (text []byte) {
	for line := range bytes.Lines(data) {
		text = append(append(append(text, "data: "...), bytes.TrimRight(line, "\r\n")...), '\n')
	}
	return append(text, '\n')
}

// Viewer describes one stream.
type Viewer[S any] struct {
	Subject string
	// Headers are further lines of the answer's head, each with its line end.
	Headers string
	// First is the state to begin with.
	First *S
	// Follows reports whether a viewer who has seen one state should be shown the next.
	Follows func(next, seen *S) bool
	// Event returns a state's event. Allowed, unless it is nil, is asked before each event and heartbeat, and can end the stream.
	Event   func(*S) []byte
	Allowed func(*S) bool
}

// Stream answers with the viewer's events.
func (h *Hub[S]) Stream(ctx *fasthttp.RequestCtx, v Viewer[S]) {
	if ctx.IsHead() {
		ctx.SetContentType("text/event-stream")
		return
	}
	s := h.server
	// A detached viewer costs one small goroutine, and none of the server's buffers.
	server.Detach(ctx, func(conn net.Conn) {
		defer conn.Close()
		// The place is taken only here, because Detach may never call this function.
		if s.viewers.Add(1) > s.maxViewers {
			s.viewers.Add(-1)
			refuse(conn)
			return
		}
		defer s.viewers.Add(-1)
		defer func() {
			if cause := recover(); cause != nil {
				s.log.Error("a stream of events failed", "panic", cause, "stack", string(debug.Stack()))
			}
		}()
		if send(conn, []byte(streamHead+v.Headers+"\r\n")) {
			h.serve(conn, &v)
		}
	})
}

// refuse answers a detached viewer who lost the race for the last place.
func refuse(conn net.Conn) {
	body, _ := json.Marshal(errTooManyViewers) // three strings cannot fail
	send(conn, fmt.Appendf(nil, refusalHead+"%s\n", errTooManyViewers.RetrySeconds(), len(body)+1, body))
}

func (h *Hub[S]) serve(conn net.Conn, v *Viewer[S]) {
	shown := v.First
	v.First = nil // or each viewer would keep the state that it joined in
	f, leave := h.watch(v.Subject, shown, conn)
	defer leave()
	var heartbeatAt time.Time
	for text, input := v.Event(shown), make([]byte, 1); ; {
		if text != nil {
			if v.Allowed != nil && !v.Allowed(shown) || !send(conn, text) {
				return
			}
			text, heartbeatAt = nil, time.Now().Add(heartbeatInterval)
		}
		// The deadline is set before the feed is checked, so that it cannot overwrite the feed's wake-up.
		_ = conn.SetReadDeadline(heartbeatAt) // if the connection is gone, the read says so
		switch latest := f.Latest(); {
		case latest == nil || h.server.stopping.Err() != nil:
			return
		case v.Follows(latest, shown):
			shown, text = latest, v.Event(latest)
		case !time.Now().Before(heartbeatAt):
			text = []byte(":\n\n")
		default:
			// A viewer sends nothing more, so anything but a timeout means that it has left.
			if _, err := conn.Read(input); !errors.Is(err, os.ErrDeadlineExceeded) {
				return
			}
		}
	}
}

func send(conn net.Conn, text []byte) bool {
	if conn.SetWriteDeadline(time.Now().Add(writeTimeout)) != nil {
		return false
	}
	_, err := conn.Write(text)
	return err == nil
}
