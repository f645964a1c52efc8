// Package caller is the HTTP code that the API and the pages share: a request's client address,
// its session cookie, its deadlines, and the error to log for it.
package caller

import (
	"context"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"time"

	"waypost/shared/fault"
	"waypost/shared/page"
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

// BeginError is Fault for an error that is the whole answer. It sets Retry-After, and cancels a download.
func BeginError(w http.ResponseWriter, r *http.Request, err error) *fault.Error {
	shown := Fault(r, err)
	w.Header().Del("Content-Disposition")
	if seconds := shown.RetrySeconds(); seconds > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(seconds))
	}
	return shown
}

// SetHeaders sets the headers of a page or an asset.
func SetHeaders(w http.ResponseWriter, headers []page.Header) {
	for _, h := range headers {
		w.Header().Set(h.Name, h.Value)
	}
}

// OriginCheck returns the protection against cross-site requests. It trusts the base URL, since a proxy may rewrite Host.
func OriginCheck(base *url.URL) (*http.CrossOriginProtection, error) {
	check := http.NewCrossOriginProtection()
	if err := check.AddTrustedOrigin(base.String()); err != nil {
		return nil, fmt.Errorf("--base-url: %w", err)
	}
	return check, nil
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
	// Secure follows the base URL, because browsers drop a secure cookie that came over plain HTTP.
	cookie := &http.Cookie{
		Name: CookieName, Value: token, Path: "/", MaxAge: int(cookieLife.Seconds()),
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: base.Scheme == "https",
	}
	if token == "" {
		cookie.MaxAge = -1
	}
	return cookie
}
