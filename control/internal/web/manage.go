package web

import (
	"cmp"
	"net/http"
	"net/url"
	"time"

	"waypost/control/internal/input"
	"waypost/control/internal/links"
	"waypost/shared/fault"
)

const (
	managePrefix     = "/_/manage/"
	manageCookieLife = 400 * 24 * time.Hour
)

// managed is the private page of a link or a poll that was made without an account.
type managed struct{ path, token string }

// managePath is the private page of one of "links", "polls" or "rooms".
func managePath(kind, id string) string { return managePrefix + kind + "/" + url.PathEscape(id) }

// openManaged sends the browser to a private page. The token travels in a cookie with a narrow path,
// so it is in no form, no history and no address bar that a room might see.
func (x *request) openManaged(kind, id, token string) error {
	x.rememberToken(kind, id, token)
	return x.redirect(managePath(kind, id), "")
}

func (x *request) rememberToken(kind, id, token string) {
	x.setCookie(manageCookie, token, managePath(kind, id), manageCookieLife)
	if kind != "links" { // the edge shows its owner a poll's hidden results, and a projector's controls
		x.setCookie(manageCookie, token, "/"+url.PathEscape(id), manageCookieLife)
	}
}

// withToken is the step that acts with the manage token, from the private link or else from the cookie.
// exists tries a private link first, so that a mistyped one does not replace a good cookie.
func withToken(kind string, exists handler) handler {
	return func(x *request) (err error) {
		id, given := x.r.PathValue("id"), x.r.URL.Query().Get("token")
		x.managed = &managed{path: managePath(kind, id), token: cmp.Or(given, x.cookie(manageCookie))}
		if x.actor, err = x.authenticate(x.managed.token, ""); err == nil && x.actor.User == nil {
			err = exists(x)
		}
		if x.actor.User != nil || err != nil && fault.From(err).Code.Status() < http.StatusInternalServerError {
			return fault.New(fault.NotFound, "This page opens only with its whole private link, and only until what it manages is deleted or moved to an account.")
		}
		if err != nil || given == "" {
			return err
		}
		return x.openManaged(kind, id, given)
	}
}

func (x *request) linkExists() error {
	_, err := x.app.Links.Get(x.ctx(), x.actor, x.r.PathValue("id"))
	return err
}

func (x *request) manageLink() error {
	view, err := x.linkShareView()
	if err != nil {
		return err
	}
	was := &view.Link.Link.Link
	view.Form = x.submit(linkValues(was, x.zone()), func(f *fields) error {
		end := input.Set(f.dateTime("expires_at", was.ExpiresAt))
		if f.err != nil {
			return f.err
		}
		return x.saveLink(was, links.Input{URL: input.Set(f.text("url")), Expiry: input.Expiry{At: end}})
	})
	return x.render("link-manage", view)
}

func (x *request) pollExists() error {
	_, err := x.app.Polls.Get(x.ctx(), x.actor, x.r.PathValue("id"))
	return err
}

func (x *request) claimLink() error {
	l, err := x.app.Links.Claim(x.ctx(), x.user, x.r.PathValue("id"), x.managed.token)
	return x.finish(err, workspacePath(l.Workspace)+"/links/"+l.ID, "The link is now in your workspace.")
}

func (x *request) claimPoll() error {
	p, err := x.app.Polls.Claim(x.ctx(), x.user, x.r.PathValue("id"), x.managed.token)
	return x.finish(err, workspacePath(p.Workspace)+"/polls/"+p.ID, "The poll is now in your workspace.")
}
