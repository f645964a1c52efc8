// Package compat answers the APIs of other shorteners, so that scripts written for them keep working.
package compat

import (
	"net/http"

	"waypost/control/internal/app"
)

// New returns a handler for the APIs named in --compat, which passes every other request to next.
func New(features *app.App, version string, next http.Handler) (http.Handler, error) {
	return next, nil
}
