package web

import (
	"net/http"
	"strings"

	"waypost/control/internal/abuse"
	"waypost/control/internal/caller"
	"waypost/shared/fault"
	"waypost/shared/i18n"
	"waypost/shared/page"
)

// forVisitors reports whether a request is for a page that people see who neither make nor manage anything.
func forVisitors(r *http.Request) bool {
	switch r.URL.Path {
	case "/", "/_/shorten", joinPath, "/_/report", "/_/reported":
		return true
	}
	// An address that no route takes, outside the dashboard, is a visitor's mistake.
	return r.Pattern == "/" && !strings.HasPrefix(r.URL.Path, "/app/")
}

// negotiateLanguage makes the answer follow Accept-Language.
func (x *request) negotiateLanguage() {
	x.language = i18n.Negotiate(x.r.Header.Get("Accept-Language"))
	headers := page.LanguageHeaders(x.language)
	caller.SetHeaders(x.w, headers[:])
}

// translateReportError adds a visitor's words to the refusals that a report shares with other forms.
func translateReportError(err *fault.Error) error {
	switch {
	case err.Field == "reason":
		return err.WithText(i18n.N(abuse.MaxReason, "Give a reason of up to %d character.", "Give a reason of up to %d characters."))
	case err.Code == fault.NotFound:
		return err.WithText(i18n.M("There is no such link or poll."))
	}
	return err
}
