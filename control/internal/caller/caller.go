// Package caller is what the API and the pages both know about a request: its
// client's address, its session cookie, and what the log is to say of it.
package caller

import (
	"context"
	"net/http"
	"net/netip"
	"net/url"
	"time"

	"waypost/shared/fault"
)

// Trace is filled in while a request is handled, and logged at its end.
type Trace struct {
	Address netip.Addr
	// Cause is what went wrong on our side.
	Cause error
}

type traceKey struct{}

// Begin returns the request with a new Trace in its context.
func Begin(r *http.Request, address netip.Addr) (*http.Request, *Trace) {
	trace := &Trace{Address: address}
	return r.WithContext(context.WithValue(r.Context(), traceKey{}, trace)), trace
}

// Of returns the request's Trace, or an empty one for a request that did not pass through Begin.
func Of(r *http.Request) *Trace {
	if trace, ok := r.Context().Value(traceKey{}).(*Trace); ok {
		return trace
	}
	return &Trace{}
}

// Fault returns the part of err that may be shown, and keeps its cause for the log.
func Fault(r *http.Request, err error) *fault.Error {
	shown := fault.From(err)
	if shown.Cause != nil {
		Of(r).Cause = err
	}
	return shown
}

// CookieName is the name of the session cookie.
const CookieName = "waypost_session"

// cookieLife is the longest that browsers allow. The server ends an idle session much sooner.
const cookieLife = 400 * 24 * time.Hour

// Session returns the token in the request's session cookie, or "".
func Session(r *http.Request) string {
	cookie, err := r.Cookie(CookieName)
	if err != nil {
		return ""
	}
	return cookie.Value
}

// Cookie returns the cookie that holds a session token or, for "", the one that removes it.
func Cookie(base *url.URL, token string) *http.Cookie {
	//nolint:gosec // Secure follows the base URL, because browsers drop a secure cookie that came over plain HTTP.
	cookie := &http.Cookie{
		Name: CookieName, Value: token, Path: "/", MaxAge: int(cookieLife.Seconds()),
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: base.Scheme == "https",
	}
	if token == "" {
		cookie.MaxAge = -1
	}
	return cookie
}
