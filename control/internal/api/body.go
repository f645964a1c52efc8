package api

import (
	"bytes"
	"encoding/json"
	"errors"
	"mime"
	"mime/multipart"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"waypost/control/internal/linkoption"
	"waypost/shared/fault"
	"waypost/shared/link"
)

// asJSON returns a body as valid JSON. It goes by the content, because curl -d calls JSON a form.
func asJSON(body []byte, contentType string, forms bool) ([]byte, error) {
	body = bytes.TrimSpace(body)
	media, params, _ := mime.ParseMediaType(contentType) // without a usable type, the content decides
	switch {
	case len(body) == 0:
		return nil, fault.New(fault.InvalidRequest, "The request needs a JSON object as its body.")
	case forms && media == "multipart/form-data":
		form, err := multipart.NewReader(bytes.NewReader(body), params["boundary"]).ReadForm(usualBody)
		if err != nil {
			return nil, fault.New(fault.InvalidRequest, "The multipart form cannot be read.")
		}
		return formAsJSON(form.Value)
	case forms && media != jsonType && body[0] != '{' && body[0] != '[':
		// A semicolon is common in a URL that was not encoded, and net/url would refuse it.
		fields, err := url.ParseQuery(strings.ReplaceAll(string(body), ";", "%3B"))
		if err != nil {
			return nil, fault.New(fault.InvalidRequest, "The form is not URL-encoded. With curl, use --data-urlencode.")
		}
		return formAsJSON(fields)
	case !utf8.Valid(body):
		return nil, fault.New(fault.InvalidRequest, "The body must be UTF-8 text.")
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(body, new(json.RawMessage))); ok {
		return nil, fault.New(fault.InvalidRequest, "The body is not valid JSON; the mistake is at byte %d.", syntax.Offset)
	}
	return body, nil
}

// formAsJSON spells a link's form fields as JSON. An empty field counts as left out.
func formAsJSON(fields url.Values) ([]byte, error) {
	object := map[string]json.RawMessage{}
	for name, values := range fields {
		text := strings.Join(values, ",")
		switch {
		case !utf8.ValidString(text):
			return nil, fault.Invalid(name, "The value must be UTF-8 text.")
		case len(values) > 1 && name != "tags":
			return nil, fault.Invalid(name, "Give this field once.")
		case text == "":
			continue
		}
		value, err := formValue(name, text)
		if err != nil {
			return nil, err
		}
		object[name] = value
	}
	return json.Marshal(object)
}

func formValue(name, text string) (json.RawMessage, error) {
	if name == "tags" {
		return json.Marshal(strings.Split(text, ","))
	}
	literal, boolean := name == "expires_at", name == "reuse" // the expiry may be null
	if i := slices.IndexFunc(linkoption.All, func(o linkoption.Option) bool { return o.Name == name }); i >= 0 {
		switch linkoption.All[i].In(new(link.Options)).(type) {
		case *bool:
			boolean = true
		case *string, *time.Time:
		default:
			literal = true
		}
	}
	if on, err := strconv.ParseBool(text); boolean && (err == nil || text == "on") {
		return json.Marshal(on || text == "on")
	}
	if literal && json.Valid([]byte(text)) {
		return json.RawMessage(text), nil
	}
	return json.Marshal(text)
}
