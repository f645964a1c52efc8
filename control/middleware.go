package control

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/netip"
	"runtime/debug"
	"strconv"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"waypost/control/internal/caller"
	"waypost/shared/fault"
	"waypost/shared/ops"
	"waypost/shared/peer"
)

// statusClientLeft is nginx's status for a request that failed because its client had gone. It is never sent.
const statusClientLeft = 499

// middleware wraps every request with the client's address, the log line, the metrics and recovery from a panic.
type middleware struct {
	next   http.Handler
	refuse func(http.ResponseWriter, *http.Request, error)

	proxies       peer.Proxies
	warnUntrusted sync.Once
	log           *slog.Logger
	requests      *prometheus.CounterVec
	seconds       *prometheus.HistogramVec
}

func newMiddleware(env ops.Env, refuse func(http.ResponseWriter, *http.Request, error), next http.Handler) *middleware {
	metrics := promauto.With(env.Metrics)
	return &middleware{
		next: next, refuse: refuse, proxies: env.TrustedProxies.WithLoopback(), log: env.Log,
		requests: metrics.NewCounterVec(prometheus.CounterOpts{
			Name: "waypost_control_requests_total", Help: "Requests that control answered.",
		}, []string{"route", "status"}),
		seconds: metrics.NewHistogramVec(prometheus.HistogramOpts{
			Name: "waypost_control_request_duration_seconds", Help: "How long control took to answer.",
		}, []string{"route"}),
	}
}

func (m *middleware) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	began, answer := time.Now(), &caller.Recorder{ResponseWriter: w}
	r, trace := caller.Begin(r, m.client(r))
	w.Header().Set("X-Content-Type-Options", "nosniff")
	defer func() {
		cut := false
		if p := recover(); p != nil {
			if err, _ := p.(error); !errors.Is(err, http.ErrAbortHandler) {
				trace.Cause = fmt.Errorf("panic: %v\n%s", p, debug.Stack())
			}
			if cut = answer.Status != 0; !cut {
				m.refuse(answer, r, fault.From(trace.Cause))
			}
		}
		m.record(r, trace, cmp.Or(answer.Status, http.StatusOK), time.Since(began))
		if cut {
			panic(http.ErrAbortHandler) // so that the client does not take half an answer for a whole one
		}
	}()
	m.next.ServeHTTP(answer, r)
}

// record names the route and never the path or the query, which may hold a token.
func (m *middleware) record(r *http.Request, trace *caller.Trace, status int, took time.Duration) {
	route, left := cmp.Or(r.Pattern, "unknown"), r.Context().Err() != nil
	if left && status >= http.StatusInternalServerError {
		status = statusClientLeft
	}
	m.requests.WithLabelValues(route, strconv.Itoa(status)).Inc()
	m.seconds.WithLabelValues(route).Observe(took.Seconds())

	level := slog.LevelInfo
	attrs := []slog.Attr{slog.String("route", route), slog.Int("status", status), slog.Duration("took", took), slog.String("client", trace.Address.String())}
	if trace.Cause != nil && !left {
		level, attrs = slog.LevelError, append(attrs, slog.String("error", trace.Cause.Error()))
	}
	m.log.LogAttrs(r.Context(), level, "request", attrs...)
}

func (m *middleware) client(r *http.Request) netip.Addr {
	remote, err := netip.ParseAddrPort(r.RemoteAddr)
	if err != nil { // a listener inside the process
		remote = netip.AddrPortFrom(netip.IPv6Loopback(), 0)
	}
	var forwardedFor [][]byte
	for _, line := range r.Header.Values("X-Forwarded-For") {
		forwardedFor = append(forwardedFor, []byte(line))
	}
	if len(forwardedFor) > 0 && !m.proxies.Trusts(remote.Addr()) {
		m.warnUntrusted.Do(func() {
			m.log.Warn("ignoring X-Forwarded-For; if this peer is an edge or a proxy, add it to --trusted-proxies", "peer", remote.Addr())
		})
	}
	return m.proxies.Client(remote.Addr(), forwardedFor)
}
