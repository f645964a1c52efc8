// Package compat answers the APIs of other shorteners, so that scripts written for them keep working.
package compat

import (
	"context"
	"net/http"
	"strings"
	"time"

	"waypost/control/internal/app"
	"waypost/control/internal/compat/shlink"
	"waypost/control/internal/compat/yourls"
)

// timeout is that of Waypost's own statistics, which some of these routes read.
const timeout = time.Minute

// New returns a handler for the APIs named in --compat, which passes every other request to next.
func New(features *app.App, version string, next http.Handler) (http.Handler, error) {
	shlinkAPI, yourlsAPI := shlink.New(features, version), yourls.New(features)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case !features.Compat.Takes([]byte(strings.TrimPrefix(r.URL.Path, "/"))):
			next.ServeHTTP(w, r)
		case r.URL.Path == yourls.Path:
			serve(yourlsAPI, w, r)
		default:
			serve(shlinkAPI, w, r)
		}
	}), nil
}

func serve(api http.Handler, w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), timeout)
	defer cancel()
	bounded := r.WithContext(ctx)
	defer func() { r.Pattern = bounded.Pattern }() // the log and the metrics read it from the original
	w.Header().Set("Cache-Control", "private, no-store")
	api.ServeHTTP(w, bounded)
}
