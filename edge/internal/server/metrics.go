package server

import (
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/valyala/fasthttp"
)

// Route is a kind of request, for metrics.
type Route int

// The kinds of request.
const (
	Redirect Route = iota
	Poll
	Forwarded
	Other
	routes
)

func (r Route) String() string { return [routes]string{"redirect", "poll", "forwarded", "other"}[r] }

// sampleOneIn is the share of redirects that are timed, which takes a clock reading and a histogram that all cores write to.
// The sample is random, because every eighth request could match a pattern in a client's requests.
const sampleOneIn = 8

// metrics holds every series ready, because finding one by its labels would cost more than a redirect does.
type metrics struct {
	requests [routes][600]prometheus.Counter
	duration [routes]prometheus.Observer
}

func newMetrics(registry prometheus.Registerer, connections func() float64) *metrics {
	with := promauto.With(registry)
	with.NewGaugeFunc(prometheus.GaugeOpts{Name: "waypost_edge_connections", Help: "Open connections."}, connections)
	requests := with.NewCounterVec(prometheus.CounterOpts{
		Name: "waypost_edge_requests_total", Help: "Requests by kind and status. A rare status counts under its class, such as 4xx.",
	}, []string{"route", "status"})
	duration := with.NewHistogramVec(prometheus.HistogramOpts{
		Name: "waypost_edge_request_duration_seconds", Help: "Time from a request's headers to the start of its answer. One redirect in eight is timed.",
		Buckets: prometheus.ExponentialBuckets(4e-6, 4, 11),
	}, []string{"route"})

	m := &metrics{}
	for route := range routes {
		m.duration[route] = duration.WithLabelValues(route.String())
		for status := range m.requests[route] {
			m.requests[route][status] = requests.WithLabelValues(route.String(), strconv.Itoa(max(status/100, 2))+"xx")
		}
		for _, status := range []int{200, 302, 404, 410, 429, 503} {
			m.requests[route][status] = requests.WithLabelValues(route.String(), strconv.Itoa(status))
		}
	}
	return m
}

// count records a request. It returns when the request ended or, if it was not timed, when it began.
func (m *metrics) count(route Route, ctx *fasthttp.RequestCtx) time.Time {
	m.requests[route][min(ctx.Response.StatusCode(), len(m.requests[route])-1)].Inc()
	if route == Redirect && rand.Uint32()%sampleOneIn != 0 {
		return ctx.Time()
	}
	took := time.Since(ctx.Time())
	m.duration[route].Observe(took.Seconds())
	return ctx.Time().Add(took)
}
