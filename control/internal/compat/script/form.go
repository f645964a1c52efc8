package script

import (
	"bytes"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"unicode/utf8"

	"waypost/shared/fault"
)

const maxBody = 64 << 10

// ReadBody returns a request's body, within the size that Waypost's own API allows.
func ReadBody(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	if _, large := errors.AsType[*http.MaxBytesError](err); large {
		return nil, fault.New(fault.TooLarge, "The body of a request may be %d KiB at most.", maxBody>>10)
	} else if err != nil {
		return nil, fault.New(fault.InvalidRequest, "The body broke off before its end. Send the request again.")
	}
	return body, nil
}

var percentEscape = regexp.MustCompile(`%[0-9A-Fa-f]{2}|[%;]`)

// ParseQuery reads a query as PHP does: a semicolon and a stray % are text. Scripts that do not encode their URLs rely on that.
func ParseQuery(query string) (url.Values, error) {
	values, err := url.ParseQuery(percentEscape.ReplaceAllStringFunc(query, func(match string) string {
		if len(match) == 1 {
			return url.QueryEscape(match)
		}
		return match
	}))
	if err != nil {
		return nil, fault.New(fault.InvalidRequest, "The request has too many parameters.")
	}
	return values, checkText(values)
}

// ParseForm reads a URL-encoded or multipart body. Any other has no fields.
func ParseForm(body []byte, contentType string) (url.Values, error) {
	switch media, params, _ := mime.ParseMediaType(contentType); media {
	case "application/x-www-form-urlencoded":
		return ParseQuery(string(body))
	case "multipart/form-data":
		form, err := multipart.NewReader(bytes.NewReader(body), params["boundary"]).ReadForm(maxBody)
		if err != nil {
			return nil, fault.New(fault.InvalidRequest, "The multipart form cannot be read.")
		}
		return form.Value, checkText(form.Value)
	}
	return nil, nil
}

func checkText(values url.Values) error {
	for name, given := range values {
		if !utf8.ValidString(strings.Join(given, " ")) {
			return fault.Invalid(name, "The value of %.40q must be UTF-8 text.", name)
		}
	}
	return nil
}

// Last returns the value that PHP takes for a name that is given more than once, or "".
func Last(values url.Values, name string) string {
	if given := values[name]; len(given) > 0 {
		return given[len(given)-1]
	}
	return ""
}
