package api

import (
	"context"
	"time"

	"waypost/control/internal/access"
	"waypost/control/internal/logins"
	"waypost/shared/account"
)

type loginBody struct {
	ID         string         `json:"id"`
	Current    bool           `json:"current" doc:"This is the session that asked."`
	Method     account.Method `json:"method" enum:"password,single_sign_on"`
	CreatedAt  time.Time      `json:"created_at,omitzero" required:"false" doc:"Absent for a session of the first release."`
	LastUsedAt time.Time      `json:"last_used_at,omitzero" required:"false" doc:"To within a minute. The browser and the network are those of that use."`
	Browser    string         `json:"browser"`
	Network    string         `json:"network,omitempty" doc:"The /24 of an IPv4 address, or the /48 of an IPv6 one."`
}

type identityBody struct {
	ID        string    `json:"id"`
	Issuer    string    `json:"issuer"`
	Subject   string    `json:"subject"`
	Email     string    `json:"email,omitempty" doc:"What the provider gave when it was linked."`
	CreatedAt time.Time `json:"created_at"`
}

func (a *API) loginRoutes() {
	route(a, operation{route: "GET /api/v1/me/logins", id: "listLogins", tag: signInTag, summary: "List the user's sessions, up to the 200 last used"},
		listsAll(a.app.Logins.List, func(l logins.Login) loginBody {
			return loginBody{l.ID, l.Current, l.Method, l.CreatedAt, l.UsedAt, l.Browser, l.Network}
		}))
	route(a, operation{route: "DELETE /api/v1/me/logins/{id}", id: "endLogin", tag: signInTag, summary: "End one session"}, onID(a.app.Logins.End))
	route(a, operation{route: "POST /api/v1/me/logins/end-others", id: "endOtherLogins", tag: signInTag, summary: "End every session but this one"},
		func(ctx context.Context, actor access.Actor, _ *nothing) (*nothing, error) {
			return nil, a.app.Logins.EndOthers(ctx, actor)
		})
}

func (a *API) identityRoutes() {
	route(a, operation{route: "GET /api/v1/me/identities", id: "listIdentities", tag: signInTag, summary: "List the user's identities for single sign-on"},
		listsAll(a.app.SSO.Identities, func(i account.Identity) identityBody {
			return identityBody{i.ID, i.Issuer, i.Subject, i.Email, i.CreatedAt}
		}))
	route(a, operation{
		route: "DELETE /api/v1/me/identities/{id}", id: "unlinkIdentity", tag: signInTag, summary: "Unlink an identity",
		about: "Refused if the user could not log in without it. Linking takes a browser.",
	}, onID(a.app.SSO.Unlink))
}
