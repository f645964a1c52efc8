package web

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"waypost/control/internal/config"
)

func TestTheDashboardOpensInTheLastWorkspace(t *testing.T) {
	in := install(t)
	left := in.answer(in.request("GET /app/w/{workspace}/polls", in.workspace, in.viewer.Token)).Result().Cookies()
	for session, want := range map[string]string{in.viewer.Token: in.workspace, in.outsider.Token: in.outsider.User.Workspace} {
		r := in.request("GET /app", "", session)
		for _, cookie := range left {
			r.AddCookie(cookie)
		}
		if w := in.answer(r); w.Code != http.StatusSeeOther || w.Header().Get("Location") != workspacePath(want)+"/links" {
			t.Errorf("got %d to %q, want the workspace %s", w.Code, w.Header().Get("Location"), want)
		}
	}
}

// expectPage fails the test unless the answer to a request holds the text.
func (in installation) expectPage(t *testing.T, r *http.Request, text string) {
	t.Helper()
	if w := in.answer(r); !strings.Contains(w.Body.String(), text) {
		t.Errorf("%s answers %d without %q:\n%s", r.URL, w.Code, text, w.Body)
	}
}

func TestAFilterNamesALinkThatHasNoClicks(t *testing.T) {
	in := install(t)
	in.expectPage(t, in.request("GET /app/w/{workspace}/overview?link="+in.ids["links"], in.workspace, in.viewer.Token), "Link: short.example/")
}

func TestListsSayWhatEndsAndWhoMadeAKey(t *testing.T) {
	in := install(t)
	in.app.LinkTTL = 365 * day
	in.answer(in.request("POST /app/w/{workspace}/links/new", in.workspace, in.owner.Token))
	key := in.request("POST /app/w/{workspace}/keys", in.workspace, in.viewer.Token)
	key.PostForm = url.Values{"name": {"reports"}, "scopes": {"read"}, "expires_in": {"90d"}}
	in.answer(key)

	in.app.Clock = func() time.Time { return time.Now().Add(358 * day) }
	for _, want := range [][2]string{
		{"links", "It expires after 1 year"}, {"links", "Expires in 7 days"}, {"keys", ">Expired<"}, {"keys", "by viewer@example.com"},
	} {
		in.expectPage(t, in.request("GET /app/w/{workspace}/"+want[0], in.workspace, in.owner.Token), want[1])
	}
}

func TestAnInvitationSaysWhenItMakesNoAccount(t *testing.T) {
	in := install(t)
	in.app.Signup = config.SignupInvite
	in.expectPage(t, in.request("POST /app/w/{workspace}/members", in.workspace, in.owner.Token), "only someone who has an account")
}

func TestNoRefusalOnAPageSpeaksOfTheAPI(t *testing.T) {
	in := install(t)
	in.app.Anonymous = config.AnonymousNone
	apiWords := regexp.MustCompile(`Authorization: Bearer\.|scopes? (read|write)|an API key|\b[a-z]+_[a-z]+\b`)
	markup := regexp.MustCompile(`(?s)<[^>]*>`)
	for _, pattern := range in.patterns {
		for _, session := range []string{"", in.viewer.Token} {
			w := in.answer(in.request(pattern, in.workspace, session))
			if word := apiWords.FindString(markup.ReplaceAllString(w.Body.String(), " ")); w.Code >= http.StatusBadRequest && word != "" {
				t.Errorf("%s is refused with the words %q", pattern, word)
			}
		}
	}
}

func TestOnlyAnErrorInTheDatesOpensTheirForm(t *testing.T) {
	in := install(t)
	for query, want := range map[string]string{"country=Germany": `period">`, "from=expiryWarning": `period" open>`} {
		r := in.request("GET /app/w/{workspace}/overview?"+query, in.workspace, in.viewer.Token)
		in.expectPage(t, r, want)
		in.expectPage(t, r, `role="alert"`)
	}
}

func TestTheStatisticsPageRefusesADateInItsOwnWords(t *testing.T) {
	in := install(t)
	for query, want := range map[string]string{
		"from=yesterday":  "Choose a date, such as 2026-01-05.",
		"to=2026-02-30":   "Choose a date, such as 2026-01-05.",
		"from=0202-01-01": "Choose a date in the years 1970 to 2199.",
		"tz=Mars/Olympus": "Write a time zone such as Europe/Berlin or UTC.",
	} {
		in.expectPage(t, in.request("GET /app/w/{workspace}/overview?"+query, in.workspace, in.viewer.Token), want)
	}
}
