// Package proxy passes what the edge does not serve to control, and streams both ways.
package proxy

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/valyala/fasthttp"
	"golang.org/x/net/http/httpguts"
	"golang.org/x/sync/semaphore"
	"golang.org/x/sync/singleflight"

	"waypost/edge/internal/server"
	"waypost/shared/fault"
	"waypost/shared/pulse"
)

const (
	maxRequests = 2048
	// maxUploads is how many of those may have a body that is still arriving, so that slow senders leave room for others.
	maxUploads = 256
	// stallTimeout is how long a client may take over one piece of a long answer.
	stallTimeout = 30 * time.Second
)

var (
	errNoControl   = fault.New(fault.NotFound, "This address serves short links and polls only.")
	errBusy        = fault.Away(errors.New("too many requests are waiting for control"))
	errManyUploads = fault.Away(errors.New("too many large bodies are arriving"))
	errClientGone  = fault.New(fault.InvalidRequest, "The connection was closed before the answer was ready.")
)

// Proxy is safe for concurrent use.
type Proxy struct {
	control        *url.URL
	transport      *http.Transport
	addrs          *server.AddrResolver
	replies        *server.Replies
	slots, uploads *semaphore.Weighted
	probes         singleflight.Group
	// stopping ends event streams, which would otherwise hold up a shutdown.
	stopping context.Context
}

// New returns a proxy to control, which answers 404 if control is nil.
func New(stopping context.Context, control *url.URL, addrs *server.AddrResolver, replies *server.Replies) *Proxy {
	return &Proxy{
		control: control, addrs: addrs, replies: replies, stopping: stopping,
		slots: semaphore.NewWeighted(maxRequests), uploads: semaphore.NewWeighted(maxUploads),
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
		return errNoControl
	}
	request, err := p.newRequest(ctx)
	if err != nil {
		return err
	}
	if !p.slots.TryAcquire(1) {
		if _, unread := request.Body.(*upload); unread {
			server.CloseAfterReply(ctx)
		}
		return errBusy
	}
	requestCtx, cancel := pulse.Watch(context.Background(), p.probe)
	end := func() { cancel(); p.slots.Release(1) }
	response, err := p.roundTrip(requestCtx, ctx, request, cancel) //nolint:bodyclose // the download closes it
	if err != nil {
		end()
		return err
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
	server.Stream(ctx, body, int(response.ContentLength))
	return nil
}

// roundTrip waits for the start of control's answer. Its error is a 4xx if the client caused the failure.
func (p *Proxy) roundTrip(requestCtx context.Context, ctx *fasthttp.RequestCtx, request *http.Request, cancel func()) (*http.Response, error) {
	var left atomic.Bool
	body, uploading := request.Body.(*upload)
	switch {
	case uploading:
		defer body.release()
		if !p.uploads.TryAcquire(1) {
			return nil, errManyUploads
		}
		defer p.uploads.Release(1)
	case ctx.IsGet() || ctx.IsHead(): // a change runs to its end, whether or not its sender waits
		defer server.OnHangUp(ctx, func() { left.Store(true); cancel() })()
	}
	response, err := p.transport.RoundTrip(request.WithContext(requestCtx))
	switch {
	case err == nil:
		return response, nil
	case left.Load():
		return nil, errClientGone
	case uploading && body.failure() != nil:
		return nil, server.BodyError(body.failure())
	}
	return nil, fault.Away(fmt.Errorf("forwarding to control: %w", err))
}

func (p *Proxy) newRequest(ctx *fasthttp.RequestCtx) (*http.Request, error) {
	target, err := url.ParseRequestURI(string(ctx.RequestURI()))
	if err != nil {
		return nil, fault.New(fault.InvalidRequest, "The address is not a valid URL. Write a %% sign as %%25.")
	}
	target.Scheme, target.Host, target.User = p.control.Scheme, p.control.Host, nil
	request := &http.Request{Method: string(ctx.Method()), URL: target, Host: string(ctx.Host()), Header: http.Header{"User-Agent": nil}}
	for name, value := range ctx.Request.Header.All() {
		name, value := string(name), string(value)
		// fasthttp reads headers that net/http refuses to send.
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return nil, fault.New(fault.InvalidRequest, "The header %q has a character that HTTP does not allow.", name)
		}
		if !hopByHop(name) {
			request.Header.Add(name, value)
		}
	}
	request.Header.Set(fasthttp.HeaderXForwardedFor, p.addrs.Addr(ctx).String())
	return request, attachBody(ctx, request)
}

// hopByHop reports whether a header describes one connection, and so is not passed on.
func hopByHop(name string) bool {
	switch name {
	case "Connection", "Keep-Alive", "Proxy-Connection", "Te", "Trailer", "Transfer-Encoding", "Upgrade", "Expect", "Content-Length", "Host":
		return true
	}
	return false
}
