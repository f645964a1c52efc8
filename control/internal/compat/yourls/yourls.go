// Package yourls answers the API of YOURLS.
package yourls

import (
	"context"
	"maps"
	"net/http"
	"net/url"
	"strconv"

	"waypost/control/internal/app"
	"waypost/control/internal/caller"
	"waypost/control/internal/compat/script"
	"waypost/shared/fault"
)

// Path is where the API is.
const Path = "/yourls-api.php"

// API is the handler of Path.
type API struct{ app *app.App }

// New returns the API of an installation.
func New(features *app.App) *API { return &API{app: features} }

// request is one call of an action.
type request struct {
	script.Caller
	app    *app.App
	values url.Values
}

func (q *request) get(name string) string { return script.Last(q.values, name) }

// actions answer the failures that YOURLS knows themselves, and return the others.
var actions = map[string]func(*request, context.Context) (answer, error){
	"shorturl":  (*request).shorten,
	"expand":    (*request).expand,
	"url-stats": (*request).linkStats,
	"stats":     (*request).stats,
	"db-stats":  (*request).totals,
	"version":   (*request).version,
}

func (a *API) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	r.Pattern = Path
	q := &request{app: a.app, values: url.Values{}}
	err := q.read(w, r)
	if err == nil {
		q.Caller, err = script.Authenticate(a.app, r, q.signature())
	}
	format := "xml"
	if q.values.Has("format") {
		format = q.get("format")
	}
	if fault.Is(err, fault.Unauthorized) {
		q.loginRefusal().write(w, format, q.get("callback"), true)
		return
	}
	callback, hasCallback := q.callback()
	var result answer
	// With a bad callback the action's outcome could not be told, so it does not run.
	if err == nil && (format != "jsonp" || !hasCallback || validCallback(callback)) {
		result, err = q.run(r)
	}
	if err != nil {
		result = q.failure(caller.BeginError(w, r, err))
	}
	result.write(w, format, callback, hasCallback)
}

// read takes the parameters from the query and then the body, whose fields win.
func (q *request) read(w http.ResponseWriter, r *http.Request) error {
	query, err := script.ParseQuery(r.URL.RawQuery)
	if maps.Copy(q.values, query); err != nil {
		return err
	}
	body, err := script.ReadBody(w, r)
	if err != nil {
		return err
	}
	form, err := script.ParseForm(body, r.Header.Get("Content-Type"))
	maps.Copy(q.values, form)
	return err
}

// signature returns the API key. One with a timestamp is a hash of the key, which cannot be checked because the key itself is not stored.
func (q *request) signature() string {
	if q.values.Has("timestamp") {
		return ""
	}
	return q.get("signature")
}

func (q *request) callback() (name string, given bool) {
	if q.values.Has("callback") {
		return q.get("callback"), true
	}
	return q.get("jsonp"), q.values.Has("jsonp")
}

func (q *request) run(r *http.Request) (answer, error) {
	name := q.get("action")
	action, known := actions[name]
	if !known {
		return refusal(http.StatusBadRequest, `Unknown or missing "action" parameter`), nil
	}
	r.Pattern = Path + "?action=" + name
	return action(q, r.Context())
}

func (q *request) loginRefusal() answer {
	message := "Please log in"
	if q.values.Has("username") || q.values.Has("password") {
		message = "Invalid username or password"
	}
	return answer{status: http.StatusForbidden, simple: message, fields: []field{text("message", message), text("errorCode", "403")}}
}

// failure gives one of Waypost's errors the shape that the action's own errors have.
func (q *request) failure(shown *fault.Error) answer {
	status := shown.Code.Status()
	if q.get("action") != "shorturl" {
		return refusal(status, shown.Message)
	}
	if status >= http.StatusInternalServerError {
		return notShortened(status, "db", shown.Message)
	}
	return notShortened(status, string(shown.Code), shown.Message)
}

func refusal(status int, message string) answer {
	return answer{status: status, simple: message, fields: []field{text("errorCode", strconv.Itoa(status)), text("message", message)}}
}

// version names the release of YOURLS whose API this is, because clients compare it to decide what they may call.
func (q *request) version(context.Context) (answer, error) {
	const release, schema = "1.10.5", "507"
	result := answer{status: http.StatusOK, simple: release, fields: []field{text("version", release)}}
	if q.get("db") == "1" {
		result.fields = append(result.fields, text("db_version", schema))
	}
	return result, nil
}
