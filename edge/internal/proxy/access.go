package proxy

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/valyala/fasthttp"

	"waypost/shared/fault"
	"waypost/shared/pulse"
)

// sessionCookie is the cookie that control's login sets.
const sessionCookie = "waypost_session"

// Credentials returns a copy of the request's API key or login with its address, or nil if it has neither.
func (p *Proxy) Credentials(ctx *fasthttp.RequestCtx) http.Header {
	header := http.Header{}
	if token := ctx.Request.Header.Peek(fasthttp.HeaderAuthorization); len(token) > 0 {
		header.Set(fasthttp.HeaderAuthorization, string(token))
	}
	if session := ctx.Request.Header.Cookie(sessionCookie); len(session) > 0 {
		header.Set(fasthttp.HeaderCookie, sessionCookie+"="+string(session))
	}
	if len(header) == 0 {
		return nil
	}
	header.Set(fasthttp.HeaderXForwardedFor, p.addrs.Addr(ctx).String())
	return header
}

// Grants reports whether control lets the Credentials read path. The edge knows no accounts itself.
func (p *Proxy) Grants(credentials http.Header, path string) (bool, error) {
	if p.control == nil || credentials == nil {
		return false, nil
	}
	if !p.slots.TryAcquire(1) {
		return false, errBusy
	}
	defer p.slots.Release(1)
	asking, cancel := context.WithTimeout(context.Background(), pulse.Limit)
	defer cancel()
	target := *p.control
	target.Path = path
	response, err := p.transport.RoundTrip((&http.Request{Method: http.MethodGet, URL: &target, Header: credentials}).WithContext(asking))
	if err != nil {
		return false, fault.Away(fmt.Errorf("asking control: %w", err))
	}
	_, err = io.Copy(io.Discard, response.Body) // so that the connection can be used again
	if err = errors.Join(err, response.Body.Close()); err != nil || response.StatusCode >= http.StatusInternalServerError {
		return false, fault.Away(errors.Join(fmt.Errorf("control answered %s", response.Status), err))
	}
	return response.StatusCode == http.StatusOK, nil
}
