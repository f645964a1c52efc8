package compat_test

import (
	"strings"
	"testing"

	"waypost/control/internal/access"
	"waypost/control/internal/input"
	"waypost/control/internal/linkoption"
	"waypost/control/internal/links"
	"waypost/e2e/stack"
	"waypost/shared/link"
)

func testAddresses(t *testing.T, m *team) {
	const host = "shared.example"
	guest := m.team(t)
	m.addDomain(t, host)
	stack.Must(t, m.app.Domains.Share(t.Context(), access.Operator(""), host, guest.owner.Workspace, true))
	wiki, err := m.app.Links.Create(t.Context(), m.owner, links.Input{
		Alias: "wiki", Domain: input.Set(host), URL: input.Set("https://example.com/wiki"), Options: link.Options{ForwardPath: true}, Given: linkoption.Editable,
	})
	stack.Must(t, err)
	owner, visitor := m.shlink.With("Host", host), guest.shlink.With("Host", host)

	const mailRule = `{"redirectRules":[{"longUrl":"mailto:a@example.com","conditions":[{"type":"language","matchValue":"de"}]}]}`
	for _, c := range []struct {
		client        stack.Client
		request, want string
	}{
		{owner, `POST /short-urls {"longUrl":"mailto:a@example.com","customSlug":"wiki/v1.2"}`, ""},
		{owner, "GET /short-urls/wiki%2Fv1.2/visits", ""},
		{owner, "DELETE /short-urls/wiki/forwarded", "404 short-url-not-found"},
		{owner, `PATCH /short-urls/wiki {"title":"Wiki"}`, ""},
		{owner, `PATCH /short-urls/wiki {"longUrl":"mailto:a@example.com"}`, "400 invalid-data longUrl"},
		{owner, "POST /short-urls/wiki/redirect-rules " + mailRule, "400 invalid-data redirectRules"},
		{owner, `PATCH /short-urls/wiki {"longUrl":"https://shared.example/wiki/again"}`, "400 invalid-data longUrl"},
		{visitor, `POST /short-urls {"longUrl":"https://example.com/","customSlug":"app"}`, ""},
		{visitor, `POST /short-urls {"longUrl":"https://example.com/","customSlug":"wiki/mine"}`, "400 non-unique-slug"},
		{visitor, "DELETE /short-urls/wiki/v1.2", "404 short-url-not-found"},
		{owner, "GET /short-urls/app", "404 short-url-not-found"},
	} {
		parts := append(strings.SplitN(c.request, " ", 3), "")
		got, r := "", c.client.Do(t, parts[0], "/rest/v3"+parts[1], parts[2])
		if r.Status >= 300 {
			got = problemOf(t, r)
		}
		equal(t, c.request, got, c.want)
	}
	edited, err := m.app.Links.Get(t.Context(), m.owner, wiki.ID)
	stack.Must(t, err)
	equal(t, "an edited link still forwards paths", edited.ForwardPath && edited.Title == "Wiki", true)
	equal(t, "YOURLS finds a deep key", m.yourls(t, "action=expand&format=simple&shorturl=https://shared.example/wiki/v1.2").Body, "mailto:a@example.com")
	guest.yourls(t, "action=expand&shorturl=https://shared.example/wiki/v1.2").Expect(t, 404)

	const redirects = `"defaultRedirects":{"baseUrlRedirect":"https://example.com/home","regular404Redirect":"https://example.com/lost"`
	if body := m.shlink.Get(t, "/rest/v3/domains").Body; !strings.Contains(body, redirects) {
		t.Errorf("the domains are %s", body)
	}
}
