package transfer

import (
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"waypost/e2e/stack"
)

// The links go from standalone to a cluster as CSV, and from there to another standalone as JSON.
func TestAnExportRestoresTheLinksElsewhere(t *testing.T) {
	from := stack.Start(t, stack.Options{Setup: stack.Standalone})
	owner := from.SignUp(t, "owner@example.com")
	owner.Shorten(t, `{"url": "https://example.com/a?b=%20&c", "alias": "-007", "title": "=1+1, \"quoted\"", "tags": ["a, b", "@c"],
		"expires_at": "2090-01-02T03:04:05.678Z", "starts_at": "2020-01-01T00:00:00Z", "fallback_url": "https://example.com/after", "forward_query": true,
		"rules": [{"countries": ["DE"], "url": "https://example.com/de"}], "variants": [{"url": "https://example.com/v", "weight": 3}], "disabled": true}`)
	owner.Shorten(t, `{"url": "https://example.com/locked", "alias": "locked", "password": "open sesame"}`)
	once := owner.Shorten(t, `{"url": "https://example.com/once", "alias": "once", "max_visits": 1}`)
	from.Client().Get(t, "/once").Expect(t, http.StatusFound)
	owner.AwaitClicks(t, once, 1)

	for _, move := range []struct {
		format string
		to     stack.Setup
	}{{"csv", stack.Cluster}, {"json", stack.Standalone}} {
		to := stack.Start(t, stack.Options{Setup: move.to})
		next := to.SignUp(t, "owner@example.com")
		if r := send(t, next, "", export(t, owner, move.format)).expect(t, "3 created, 0 unchanged"); r.Format != "waypost" || len(r.Notes) > 0 {
			t.Errorf("%s was read as %s with the notes %v", move.format, r.Format, r.Notes)
		}
		if diff := cmp.Diff(strings.ReplaceAll(export(t, owner, "json"), from.URL, to.URL), export(t, next, "json")); diff != "" {
			t.Errorf("%s: %s", move.format, diff)
		}
		to.Client().Get(t, "/once").Expect(t, http.StatusGone)
		from, owner = to, next
	}
	from.Client().Post(t, "/locked", "password=open+sesame").Expect(t, http.StatusSeeOther)
}

func TestFilesGrantNoRights(t *testing.T) {
	stack.Each(t, stack.Options{}, func(t *testing.T, s *stack.Stack) {
		admin, owner := s.Admin(t), s.SignUp(t, "owner@example.com")

		t.Run("a read key gets no password hash, and its export does not open the link", func(t *testing.T) {
			locked := owner.Shorten(t, `{"url": "https://example.com/locked", "alias": "locked", "password": "open sesame"}`)
			key := stack.Decode[struct{ Key string }](t, owner.Post(t, "/api/v1/keys", `{"name": "reader", "scopes": ["read"]}`).Expect(t, http.StatusCreated)).Key
			file := export(t, owner.As(key), "csv")
			if strings.Contains(file, "argon2") {
				t.Errorf("the hash was exported: %s", file)
			}
			owner.As(key).Post(t, "/api/v1/imports?dry_run=true", file).Expect(t, http.StatusForbidden)
			owner.Do(t, http.MethodDelete, locked.API(), "").Expect(t, http.StatusNoContent)
			send(t, owner, "", file).expect(t, "1 created, 0 unchanged")
			stack.Eventually(t, func() error { return s.Client().Get(t, "/locked").Is(http.StatusGone) })
		})

		t.Run("importing neither lifts a block nor sets one", func(t *testing.T) {
			const file = "url,alias,blocked\nexample.com/bad,bad,no\n"
			bad := owner.Shorten(t, "url=example.com/bad&alias=bad")
			admin.Do(t, http.MethodPatch, bad.API(), `{"blocked": true}`).Expect(t, http.StatusOK)
			send(t, owner, "", file).expect(t, "0 created, 1 unchanged")
			s.Client().Get(t, "/bad").Expect(t, http.StatusGone)
			owner.Do(t, http.MethodDelete, bad.API(), "").Expect(t, http.StatusNoContent)
			send(t, owner, "", file+"example.com/marked,marked,yes\n").expect(t, "1 created, 0 unchanged, line 2 alias_taken")
			if body := owner.Get(t, find(t, owner, "marked").API()).Body; !strings.Contains(body, `"status":"disabled"`) {
				t.Errorf("got %s, want a disabled link", body)
			}
		})

		t.Run("only the workspace's own domain is kept", func(t *testing.T) {
			workspace := stack.Decode[struct{ Workspace string }](t, owner.Get(t, owner.Shorten(t, "url=example.com").API())).Workspace
			admin.Post(t, "/api/v1/domains", `{"host": "go.example", "workspace": "`+workspace+`"}`).Expect(t, http.StatusCreated)
			send(t, owner, "", "url,short_url\nexample.com/own,go.example/own\n")
			send(t, admin, "", "url,short_url\nexample.com/foreign,go.example/foreign\n")
			if own, foreign := find(t, owner, "own").ShortURL, find(t, admin, "foreign").ShortURL; own != strings.Replace(s.URL, "127.0.0.1", "go.example", 1)+"/own" || foreign != s.URL+"/foreign" {
				t.Errorf("got %s and %s", own, foreign)
			}
		})
	})
}
