// Package shlink answers version 3 of Shlink's REST API.
package shlink

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"regexp"
	"strings"
	"unicode/utf8"

	"waypost/control/internal/app"
	"waypost/control/internal/compat/script"
	"waypost/shared/fault"
)

const (
	prefix    = "/rest/v3"
	keyHeader = "X-Api-Key"
)

// versionPrefix also takes the earlier versions, which Shlink answers as it does the third.
var versionPrefix = regexp.MustCompile(`^/rest(/v[123])?`)

// API is the handler of the paths under /rest.
type API struct {
	app     *app.App
	version string
}

// New returns the API of an installation that runs this version of Waypost.
func New(features *app.App, version string) *API { return &API{app: features, version: version} }

// request is one call of a route.
type request struct {
	script.Caller
	*API
	ctx context.Context
	w   http.ResponseWriter
	r   *http.Request
	// subject is the short code, tag or domain in the path.
	subject     string
	query, body *fields
}

func (a *API) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	r.Pattern = prefix
	// Any site may call, as with Shlink. That is safe because no cookie counts here.
	w.Header().Set("Access-Control-Allow-Origin", "*")
	w.Header().Set("Access-Control-Expose-Headers", "Retry-After")
	if err := a.serve(w, r); err != nil {
		refuse(w, r, err)
	}
}

func (a *API) serve(w http.ResponseWriter, r *http.Request) error {
	path := versionPrefix.ReplaceAllString(r.URL.Path, "")
	found, subject, allowed := match(r.Method, path)
	switch {
	case r.Method == http.MethodOptions:
		answerPreflight(w, r, allowed)
		return nil
	case allowed == nil || !utf8.ValidString(path):
		return fault.New(fault.NotFound, "Shlink's API has no such route.")
	case found.handle == nil:
		w.Header().Set("Allow", strings.Join(allowed, ","))
		return fault.New(fault.WrongMethod, "This route takes %s.", strings.Join(allowed, ", "))
	}
	r.Pattern = found.method + " " + prefix + found.path
	query, err := script.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return err
	}
	q := &request{API: a, ctx: r.Context(), w: w, r: r, subject: subject, query: fieldsOf(query)}
	if err := q.authenticate(found.path); err != nil {
		return err
	}
	if q.body, err = readBody(w, r); err != nil {
		return err
	}
	return found.handle(q)
}

func answerPreflight(w http.ResponseWriter, r *http.Request, allowed []string) {
	methods := "GET,POST,PUT,PATCH,DELETE"
	if allowed != nil {
		methods = strings.Join(allowed, ",")
		w.Header().Set("Allow", methods)
	}
	w.Header().Set("Access-Control-Allow-Methods", methods)
	w.Header().Set("Access-Control-Allow-Headers", r.Header.Get("Access-Control-Request-Headers"))
	w.Header().Set("Access-Control-Max-Age", "3600")
	w.WriteHeader(http.StatusNoContent)
}

func (q *request) authenticate(route string) (err error) {
	key, missing := q.r.Header.Get(keyHeader), missingHeader
	switch route {
	case "/health":
		return nil
	case "/short-urls/shorten":
		key, missing = q.query.text("apiKey").Value, missingParameter
	}
	if key == "" {
		return missing()
	}
	q.Caller, err = script.Authenticate(q.app, q.r, key)
	return err
}

// answer sends a body as JSON.
func answer[T any](q *request, body T) error {
	writeJSON(q.w, http.StatusOK, "application/json", body)
	return nil
}

// answerIn sends a body as the one member of an object.
func answerIn[T any](q *request, name string, body T) error {
	return answer(q, map[string]T{name: body})
}

func (q *request) answerText(text string) error {
	q.w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	_, _ = io.WriteString(q.w, text) // the client has gone
	return nil
}

// answerEmpty sends 204, unless there is an error.
func (q *request) answerEmpty(err error) error {
	if err == nil {
		q.w.WriteHeader(http.StatusNoContent)
	}
	return err
}

func writeJSON[T any](w http.ResponseWriter, status int, mediaType string, body T) {
	w.Header().Set("Content-Type", mediaType)
	w.WriteHeader(status)
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(body) // the client has gone
}

// orNull writes a zero value as null.
func orNull[T comparable](value T) *T {
	if zero := new(T); value == *zero {
		return nil
	}
	return &value
}
