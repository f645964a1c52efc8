package shlink

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"waypost/control/internal/caller"
	"waypost/shared/fault"
)

// problem is an error as RFC 9457 and Shlink write it.
type problem struct {
	Title  string `json:"title"`
	Type   string `json:"type"`
	Status int    `json:"status"`
	Detail string `json:"detail"`

	InvalidElements []string `json:"invalidElements,omitempty"`
	ExpectedHeaders []string `json:"expectedHeaders,omitempty"`
	Param           string   `json:"param,omitempty"`
	ShortCode       string   `json:"shortCode,omitempty"`
	CustomSlug      string   `json:"customSlug,omitempty"`
	Domain          string   `json:"domain,omitempty"`
	Authority       string   `json:"authority,omitempty"`
	Tag             string   `json:"tag,omitempty"`
	OldName         string   `json:"oldName,omitempty"`
	NewName         string   `json:"newName,omitempty"`
}

func (p *problem) Error() string { return p.Detail }

func newProblem(status int, kind, title, format string, args ...any) *problem {
	return &problem{Title: title, Type: "https://shlink.io/api/error/" + kind, Status: status, Detail: fmt.Sprintf(format, args...)}
}

func refuse(w http.ResponseWriter, r *http.Request, err error) {
	p, ok := errors.AsType[*problem](err)
	if !ok {
		p = problemOf(caller.BeginError(w, r, err))
	}
	writeJSON(w, p.Status, "application/problem+json", p)
}

// elements has Shlink's name for each of Waypost's fields that has another.
var elements = map[string]string{
	"url": "longUrl", "alias": "customSlug", "starts_at": "validSince", "expires_at": "validUntil", "max_visits": "maxVisits",
	"rules": "redirectRules", "forward_path": "longUrl", "name": "newName",
}

func problemOf(shown *fault.Error) *problem {
	switch status := shown.Code.Status(); status {
	case http.StatusUnauthorized:
		return newProblem(status, "invalid-api-key", "Invalid API key", "Provided API key does not exist or is invalid.")
	case http.StatusBadRequest:
		field, _, _ := strings.Cut(shown.Field, "[")
		if field == "" {
			return invalid(shown.Message)
		}
		return invalid(shown.Message, cmp.Or(elements[field], field))
	default:
		title := http.StatusText(status)
		return newProblem(status, strings.ReplaceAll(strings.ToLower(title), " ", "-"), title, "%s", shown.Message)
	}
}

// invalid gives the reason as the detail, where Shlink says only that the data is not valid.
func invalid(reason string, names ...string) *problem {
	p := newProblem(http.StatusBadRequest, "invalid-data", "Invalid data", "%s", reason)
	p.InvalidElements = names
	return p
}

// unsupported is the handler of a route that Waypost cannot honour. Its status is not 501, which clients retry and operators are alerted to.
func unsupported(reason string) func(*request) error {
	return func(*request) error {
		return newProblem(http.StatusForbidden, "not-supported", "Not supported", "%s", reason)
	}
}

func malformedBody() *problem {
	return newProblem(http.StatusBadRequest, "malformed-request-body", "Malformed request body", "Provided request does not contain a valid JSON body.")
}

func missingHeader() *problem {
	p := newProblem(http.StatusUnauthorized, "missing-authentication", "Invalid authorization",
		"Expected one of the following authentication headers, [%q], but none were provided", keyHeader)
	p.ExpectedHeaders = []string{keyHeader}
	return p
}

func missingParameter() *problem {
	p := newProblem(http.StatusUnauthorized, "missing-authentication", "Invalid authorization", `Expected authentication to be provided in "apiKey" query param`)
	p.Param = "apiKey"
	return p
}

func noMercure() *problem {
	return newProblem(http.StatusNotImplemented, "mercure-not-configured", "Mercure integration not configured", "This Shlink instance is not integrated with a mercure hub.")
}

func linkNotFound(code, domain string) *problem {
	p := newProblem(http.StatusNotFound, "short-url-not-found", "Short URL not found", "No URL found with short code %q%s", code, forDomain(domain))
	p.ShortCode, p.Domain = code, domain
	return p
}

func slugTaken(slug, domain string) *problem {
	p := newProblem(http.StatusBadRequest, "non-unique-slug", "Invalid custom slug", "Provided slug %q is already in use%s.", slug, forDomain(domain))
	p.CustomSlug, p.Domain = slug, domain
	return p
}

func forDomain(domain string) string {
	if domain == "" {
		return ""
	}
	return fmt.Sprintf(" for domain %q", domain)
}

func domainNotFound(authority string) *problem {
	p := newProblem(http.StatusNotFound, "domain-not-found", "Domain not found", "Domain with authority %q could not be found", authority)
	p.Authority = authority
	return p
}

func tagNotFound(tag string) *problem {
	p := newProblem(http.StatusNotFound, "tag-not-found", "Tag not found", "Tag with name %q could not be found", tag)
	p.Tag = tag
	return p
}

func tagConflict(oldName, newName string) *problem {
	p := newProblem(http.StatusConflict, "tag-conflict", "Tag conflict", "You cannot rename tag %s to %s, because it already exists", oldName, newName)
	p.OldName, p.NewName = oldName, newName
	return p
}

func tagsForbidden(verb string) *problem {
	return newProblem(http.StatusForbidden, "forbidden-tag-operation", "Forbidden tag operation", "You are not allowed to %s tags", verb)
}
