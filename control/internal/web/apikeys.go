package web

import (
	"waypost/control/internal/workspaces"
	"waypost/shared/account"
	"waypost/shared/link"
	"waypost/shared/page"
)

type apiKeysView struct {
	frame
	Form   *page.Form
	Secret oneTimeSecret
	Keys   []apiKeyItem
}

// apiKeyItem is a key with what the page says about it. Maker is empty for the reader's own.
type apiKeyItem struct {
	account.APIKey
	Maker                  string
	Expired, MakerDisabled bool
}

func (x *request) apiKeys() (err error) {
	var view apiKeysView
	view.Form = x.submit(nil, func(f *fields) error {
		in := workspaces.APIKeyInput{Name: f.text("name"), OfWorkspace: f.text("owner") == "workspace"}
		for _, scope := range f.list("scopes", " ") {
			in.Scopes = append(in.Scopes, account.Scope(scope))
		}
		if life := f.text("expires_in"); life != "never" {
			span, err := link.ParseSpan(life)
			if err != nil {
				return err
			}
			in.ExpiresAt = x.app.Clock().Add(span)
		}
		_, token, err := x.app.Workspaces.CreateAPIKey(x.ctx(), x.actor, in)
		if err == nil {
			view.Secret = oneTimeSecret{Title: "Your new key", Text: token}
		}
		return err
	})
	if view.Keys, err = x.apiKeyItems(); err != nil {
		return err
	}
	return x.show("keys", "API keys", &view)
}

func (x *request) apiKeyItems() ([]apiKeyItem, error) {
	keys, err := x.app.Workspaces.APIKeys(x.ctx(), x.actor)
	if err != nil || len(keys) == 0 {
		return nil, err
	}
	members, err := x.app.Workspaces.Members(x.ctx(), x.actor)
	others := map[string]workspaces.Member{}
	for _, m := range members {
		if m.User != x.user.User.ID {
			others[m.User] = m
		}
	}
	shown := make([]apiKeyItem, len(keys))
	for i, key := range keys {
		shown[i] = apiKeyItem{key, others[key.User].Email, key.Expired(x.app.Clock()), others[key.User].Disabled}
	}
	return shown, err
}

func (x *request) deleteAPIKey() error {
	return x.finish(x.app.Workspaces.DeleteAPIKey(x.ctx(), x.actor, x.r.PathValue("id")), x.root()+"/keys", "The key is revoked.")
}
