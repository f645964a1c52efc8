package api

import (
	"context"
	"net/http"
	"time"

	"waypost/control/internal/access"
	"waypost/control/internal/workspaces"
	"waypost/shared/account"
)

type keyFields struct {
	Name      string              `json:"name" doc:"1 to 100 characters."`
	Scopes    []account.Scope     `json:"scopes" nullable:"false" doc:"read, or write, which includes it."`
	ExpiresAt optional[time.Time] `json:"expires_at,omitzero" doc:"By default never."`
	Owner     string              `json:"owner,omitempty" enum:"user,workspace" doc:"By default user. A workspace's key outlives its maker's membership; only owners make one."`
}

type keyBody struct {
	ID        string          `json:"id"`
	Key       string          `json:"key,omitempty" doc:"Shown once."`
	Name      string          `json:"name"`
	Scopes    []account.Scope `json:"scopes" nullable:"false"`
	User      string          `json:"user" doc:"The id of the user whose key it is. Empty for a workspace's key."`
	Owner     string          `json:"owner" enum:"user,workspace"`
	CreatedAt time.Time       `json:"created_at"`
	ExpiresAt *time.Time      `json:"expires_at" doc:"null is never."`
}

func bodyOfKey(k account.APIKey) keyBody {
	body := keyBody{ID: k.ID, Name: k.Name, Scopes: k.Scopes, User: k.User, Owner: "user", CreatedAt: k.CreatedAt, ExpiresAt: orNull(k.ExpiresAt)}
	if k.OfWorkspace() {
		body.Owner = "workspace"
	}
	return body
}

func (a *API) keyRoutes() {
	const tag = "API keys"
	route(a, operation{
		route: "POST /api/v1/keys", id: "createKey", tag: tag, summary: "Create an API key", status: http.StatusCreated, inWorkspace: true,
		about: "A key acts in one workspace. A user's key can never do more than its maker can at that moment.",
	}, func(ctx context.Context, actor access.Actor, in *request[keyFields]) (*reply[keyBody], error) {
		key, token, err := a.app.Workspaces.CreateAPIKey(ctx, actor, workspaces.APIKeyInput{
			Name: in.Body.Name, Scopes: in.Body.Scopes, ExpiresAt: in.Body.ExpiresAt.Value, OfWorkspace: in.Body.Owner == "workspace",
		})
		body := bodyOfKey(key)
		body.Key = token
		return answer(body, err)
	})
	route(a, operation{route: "GET /api/v1/keys", id: "listKeys", tag: tag, summary: "List your keys or, as an owner, everyone's", inWorkspace: true},
		listsAll(a.app.Workspaces.APIKeys, bodyOfKey))
	route(a, operation{route: "DELETE /api/v1/keys/{id}", id: "revokeKey", tag: tag, summary: "Revoke an API key"},
		onID(a.app.Workspaces.DeleteAPIKey))
}
