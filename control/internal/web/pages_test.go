package web

import (
	"net/http"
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
