package compat_test

import (
	"strings"
	"testing"

	"waypost/control/internal/caller"
	"waypost/e2e/stack"
	"waypost/shared/account"
)

func testRights(t *testing.T, m *team) {
	m.visit(t, m.add(t, "owned", "https://example.com/owned", "", "tag"), 1, 0)
	before, stranger := m.shlink.Get(t, shortURLs).Body, m.team(t)
	for _, c := range []struct{ request, reader, stranger string }{
		{"GET /short-urls/owned", "", "404 short-url-not-found"},
		{"GET /short-urls/owned/visits", "", "404 short-url-not-found"},
		{"GET /short-urls/owned/redirect-rules", "", "404 short-url-not-found"},
		{"GET /tags/tag/visits", "", "404 tag-not-found"},
		{`PATCH /short-urls/owned {"title":"x"}`, "403 forbidden", "404 short-url-not-found"},
		{`POST /short-urls/owned/redirect-rules {"redirectRules":[]}`, "403 forbidden", "404 short-url-not-found"},
		{"DELETE /short-urls/owned", "403 forbidden", "404 short-url-not-found"},
		{`POST /short-urls {"longUrl":"https://example.com/owned","customSlug":"owned","findIfExists":true}`, "403 forbidden", "400 non-unique-slug"},
		{`PUT /tags {"oldName":"tag","newName":"x"}`, "403 forbidden-tag-operation", "404 tag-not-found"},
		{"DELETE /tags?tags[]=tag", "403 forbidden-tag-operation", ""},
	} {
		parts := append(strings.SplitN(c.request, " ", 3), "")
		for client, want := range map[*stack.Client]string{
			new(m.client.With("X-Api-Key", m.readKey)): c.reader,
			&stranger.shlink: c.stranger,
			new(m.client.With("X-Api-Key", m.session)):                    "401 invalid-api-key",
			new(m.client.With("Cookie", caller.CookieName+"="+m.session)): "401 missing-authentication",
		} {
			got, r := "", client.Do(t, parts[0], "/rest/v3"+parts[1], parts[2])
			if r.Status >= 300 {
				got = problemOf(t, r)
			}
			equal(t, c.request, got, want)
		}
	}
	for _, path := range []string{"/short-urls", "/tags", "/visits/non-orphan", "/domains/DEFAULT/visits"} {
		equal(t, "what a stranger finds in "+path, list[any](t, stranger.shlink, "/rest/v3"+path).Pagination.TotalItems, 0)
	}

	m.client.With("Cookie", caller.CookieName+"="+m.session).Get(t, "/yourls-api.php?action=version").Expect(t, 403)
	m.yourls(t, "action=version&signature="+m.session).Expect(t, 403)
	m.yourls(t, "action=shorturl&url=https://example.com/new&signature="+m.readKey).Expect(t, 403)
	m.yourls(t, "action=url-stats&shorturl=owned&signature="+m.readKey).Expect(t, 200)
	stranger.yourls(t, "action=expand&shorturl=owned").Expect(t, 404)
	stranger.yourls(t, "action=url-stats&shorturl=owned").Expect(t, 404)
	stranger.yourls(t, "action=shorturl&url=https://example.com/owned").Expect(t, 200)
	equal(t, "the links afterwards", m.shlink.Get(t, shortURLs).Body, before)
}

func testDefaults(t *testing.T, m *team) {
	m.addDomain(t, "old.example")
	m.addDomain(t, "chosen.example")
	m.team(t).addDomain(t, "strange.example")
	made := func(host, fields string) string {
		l := create(t, m.shlink.With("Host", host), `{"longUrl":"https://example.com/"`+fields+`}`)
		m.shlink.With("Host", host).Get(t, shortURLs+"/"+l.ShortCode+"?domain="+l.Domain).Expect(t, 200)
		return strings.Join([]string{strings.TrimSuffix(l.ShortURL, l.ShortCode), l.Domain, l.Meta.ValidUntil}, "|")
	}
	equal(t, "by default", made("sho.example", ""), "https://sho.example/||")
	equal(t, "called by a custom domain", made("old.example", ""), "https://old.example/||")
	equal(t, "called by another workspace's", made("strange.example", ""), "https://sho.example/||")

	_, err := m.stores.Workspaces.Update(t.Context(), m.owner.Workspace, func(w *account.Workspace) error {
		w.DefaultDomain, w.DefaultLifetime = "chosen.example", "365d"
		return nil
	})
	stack.Must(t, err)
	equal(t, "with the workspace's defaults", made("sho.example", ""), "https://chosen.example/||2027-03-04T05:06:07+00:00")
	equal(t, "on the base URL's domain", made("sho.example", `,"domain":"sho.example"`), "https://sho.example/|sho.example|2027-03-04T05:06:07+00:00")
}
