package accounts

import (
	"net/http"
	"net/url"
	"testing"

	"waypost/e2e/stack"
)

type record struct{ ID, Status string }

// visitors waits for what a host and a path lead to. "" is 404.
func visitors(t *testing.T, s *stack.Stack, host, path, destination string) {
	t.Helper()
	stack.Eventually(t, func() error {
		answer := s.Client().With("Host", host).Get(t, path)
		if destination == "" {
			return answer.Is(http.StatusNotFound)
		}
		return answer.Leads(destination)
	})
}

func TestADomainsVisitorsFollowItsRights(t *testing.T) {
	t.Parallel()
	stack.Each(t, stack.Options{}, func(t *testing.T, s *stack.Stack) {
		admin, owner := s.Admin(t), s.SignUp(t, "owner@example.com")
		admin.Shorten(t, "url=example.com/stranger&alias=menu")
		// open gives a domain with a root and a link to a new workspace.
		open := func(t *testing.T, host string) (workspace string, menu stack.Link) {
			t.Helper()
			workspace = stack.Decode[record](t, owner.Post(t, "/api/v1/workspaces", `{"name":"Cafe"}`).Expect(t, http.StatusCreated)).ID
			admin.Post(t, "/api/v1/domains", `{"host":"`+host+`","workspace":"`+workspace+`"}`).Expect(t, http.StatusCreated)
			owner.Do(t, "PATCH", "/api/v1/domains/"+host, `{"root_url":"example.com/home","not_found_url":"example.com/lost"}`).Expect(t, http.StatusOK)
			made := owner.Post(t, "/api/v1/links?workspace="+workspace, `{"url":"example.com/menu","alias":"menu","domain":"`+host+`"}`)
			visitors(t, s, host, "/menu", "https://example.com/menu")
			visitors(t, s, host, "/", "https://example.com/home")
			return workspace, stack.Decode[stack.Link](t, made.Expect(t, http.StatusCreated))
		}

		t.Run("its short URLs keep the server's port", func(t *testing.T) {
			base, err := url.Parse(s.URL)
			stack.Must(t, err)
			if _, menu := open(t, "port.example"); menu.ShortURL != "http://port.example:"+base.Port()+"/menu" {
				t.Errorf("the short URL is %s on %s", menu.ShortURL, s.URL)
			}
		})
		t.Run("removed and given back", func(t *testing.T) {
			workspace, menu := open(t, "removed.example")
			admin.Do(t, "DELETE", "/api/v1/domains/removed.example", "").Expect(t, http.StatusNoContent)
			visitors(t, s, "removed.example", "/", "")
			visitors(t, s, "removed.example", "/menu", "")
			if status := stack.Decode[record](t, owner.Get(t, menu.API())).Status; status != "cut_off" {
				t.Errorf("its link is %s", status)
			}
			admin.Post(t, "/api/v1/domains", `{"host":"removed.example","workspace":"`+workspace+`"}`).Expect(t, http.StatusCreated)
			visitors(t, s, "removed.example", "/menu", "https://example.com/menu")
		})
		t.Run("its workspace is deleted", func(t *testing.T) {
			workspace, _ := open(t, "deleted.example")
			owner.Do(t, "DELETE", "/api/v1/workspaces/"+workspace, "").Expect(t, http.StatusNoContent)
			visitors(t, s, "deleted.example", "/", "")
			visitors(t, s, "deleted.example", "/menu", "")
		})
		t.Run("its owner is blocked and unblocked", func(t *testing.T) {
			open(t, "blocked.example")
			account := "/api/v1/admin/users/" + stack.Decode[struct{ User record }](t, owner.Get(t, "/api/v1/me")).User.ID
			admin.Do(t, "PATCH", account, `{"content_blocked":true}`).Expect(t, http.StatusOK)
			visitors(t, s, "blocked.example", "/", "")
			visitors(t, s, "blocked.example", "/unknown", "")
			owner.Do(t, "PATCH", "/api/v1/domains/blocked.example", `{"root_url":"example.com/new"}`).Expect(t, http.StatusForbidden)
			admin.Do(t, "PATCH", account, `{"content_blocked":false}`).Expect(t, http.StatusOK)
			visitors(t, s, "blocked.example", "/", "https://example.com/home")
			visitors(t, s, "blocked.example", "/unknown", "https://example.com/lost")
		})
	})
}
