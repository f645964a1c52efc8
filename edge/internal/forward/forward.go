// Package forward passes what the edge does not serve to control, and streams both ways.
package forward

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/valyala/fasthttp"
	"golang.org/x/sync/singleflight"

	"waypost/edge/internal/front"
	"waypost/edge/internal/origin"
	"waypost/edge/internal/reply"
	"waypost/shared/fault"
	"waypost/shared/pulse"
)

const (
	maxRequests = 2048
	// smallBody is the most that is read whole before it is passed on. Control then never waits for a slow client.
	smallBody = 64 << 10
	// stall is how long a long transfer may make no progress.
	stall = 30 * time.Second
)

var (
	errPrivate = fault.New(fault.NotFound, "This address serves short links and polls only.")
	errBusy    = fault.Away(errors.New("too many requests are waiting for control"))
)

// Proxy is safe for concurrent use.
type Proxy struct {
	control   *url.URL
	transport *http.Transport
	origins   *origin.Resolver
	replies   *reply.Writer
	slots     chan struct{}
	probes    singleflight.Group
	// stopping ends event streams, which would otherwise hold up a shutdown.
	stopping context.Context
}

// New returns a proxy to control, which answers 404 if control is nil.
func New(stopping context.Context, control *url.URL, origins *origin.Resolver, replies *reply.Writer) *Proxy {
	return &Proxy{
		control: control, origins: origins, replies: replies, slots: make(chan struct{}, maxRequests), stopping: stopping,
		transport: &http.Transport{
			DialContext: (&net.Dialer{Timeout: pulse.Timeout}).DialContext, TLSHandshakeTimeout: pulse.Timeout,
			MaxIdleConnsPerHost: 256, IdleConnTimeout: 30 * time.Second, DisableCompression: true,
			// For a control that answers probes and not the request. An import reports only when it is done.
			ResponseHeaderTimeout: 15 * time.Minute,
		},
	}
}

// Serve answers the request with control's answer.
func (p *Proxy) Serve(ctx *fasthttp.RequestCtx) {
	if err := p.serve(ctx); err != nil {
		p.replies.Error(ctx, err)
	}
}

func (p *Proxy) serve(ctx *fasthttp.RequestCtx) error {
	if p.control == nil {
		return errPrivate
	}
	request, err := p.newRequest(ctx)
	if err != nil {
		return err
	}
	if body, ok := request.Body.(*upload); ok {
		defer body.release()
	}
	select {
	case p.slots <- struct{}{}:
	default:
		return errBusy
	}
	exchange, cancel := pulse.Watch(context.Background(), p.probe)
	end := func() { cancel(); <-p.slots }
	response, err := p.transport.RoundTrip(request.WithContext(exchange)) //nolint:bodyclose // fasthttp closes the download
	if err != nil {
		end()
		return fault.Away(fmt.Errorf("forwarding to control: %w", err))
	}
	body := &download{body: response.Body, conn: ctx.Conn(), end: end}
	if strings.HasPrefix(response.Header.Get(fasthttp.HeaderContentType), "text/event-stream") {
		forget := context.AfterFunc(p.stopping, cancel)
		body.end = func() { forget(); end() }
	}
	ctx.SetStatusCode(response.StatusCode)
	for name, values := range response.Header {
		for _, value := range values {
			if !hopByHop(name) {
				ctx.Response.Header.Add(name, value)
			}
		}
	}
	ctx.SetBodyStream(body, int(response.ContentLength))
	return nil
}

func (p *Proxy) newRequest(ctx *fasthttp.RequestCtx) (*http.Request, error) {
	target, err := url.ParseRequestURI(string(ctx.RequestURI()))
	if err != nil {
		return nil, fault.New(fault.InvalidRequest, "The address is not a valid URL. Write a %% sign as %%25.")
	}
	target.Scheme, target.Host, target.User = p.control.Scheme, p.control.Host, nil
	request := &http.Request{Method: string(ctx.Method()), URL: target, Host: string(ctx.Host()), Header: http.Header{"User-Agent": nil}}
	for name, value := range ctx.Request.Header.All() {
		if name := string(name); !hopByHop(name) {
			request.Header.Add(name, string(value))
		}
	}
	request.Header.Set(fasthttp.HeaderXForwardedFor, p.origins.Addr(ctx).String())

	const chunked = -1
	if length := ctx.Request.Header.ContentLength(); length > smallBody || length == chunked {
		request.Body, request.ContentLength = &upload{ctx: ctx, left: length}, int64(length)
		return request, nil
	}
	body, err := front.Body(ctx, nil, smallBody)
	if len(body) > 0 {
		request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
		request.Body, _ = request.GetBody()
		request.ContentLength = int64(len(body))
	}
	return request, err
}

// hopByHop reports whether a header describes one connection, and so is not passed on.
func hopByHop(name string) bool {
	switch name {
	case "Connection", "Keep-Alive", "Proxy-Connection", "Te", "Trailer", "Transfer-Encoding", "Upgrade", "Expect", "Content-Length", "Host":
		return true
	}
	return false
}
