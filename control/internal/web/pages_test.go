package web

import (
	"net/http"
	"strings"
	"testing"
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
