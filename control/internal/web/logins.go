package web

import (
	"net/url"
	"slices"

	"waypost/control/internal/caller"
	"waypost/control/internal/logins"
	"waypost/shared/account"
	"waypost/shared/page"
)

const loginsPage = "/app/account/logins"

// accountFrame is what the pages of a user's own account share.
type accountFrame struct {
	frame
	Tabs []menuItem
	// Passwords is false on a server that has only single sign-on, and UsesPassword also for an account that has none.
	Passwords, UsesPassword bool
	// LoginTooOld says that an account without a password has to log in again, at LogInAgain, before it can confirm anything.
	LoginTooOld bool
	LogInAgain  string
}

func (x *request) accountFrame() accountFrame {
	f := accountFrame{
		Tabs:      []menuItem{x.tab("Account", "/app/account"), x.tab("Second factor", secondFactorPage), x.tab("Logins", loginsPage)},
		Passwords: !x.app.NoPasswords, UsesPassword: x.app.Access.UsesPassword(*x.user.User),
	}
	f.LoginTooOld = !f.UsesPassword && !x.app.Access.LoggedInRecently(x.user)
	f.LogInAgain = x.ssoURL(url.Values{"again": {"true"}, "next": {x.r.URL.Path}})
	return f
}

type loginsView struct {
	accountFrame
	Logins     []logins.Login
	Identities []account.Identity
	// Issuer is the present provider.
	Issuer string
	// Link is nil unless an identity can be linked.
	Link *page.Form
}

// logins lists the user's logins and identities. Its form links an identity.
func (x *request) logins() (err error) {
	form := x.submit(nil, func(f *fields) error {
		return x.depart(x.app.SSO.BeginLink(x.ctx(), x.user, f.Get("password"), loginsPage))
	})
	if x.answered {
		return nil
	}
	view := loginsView{accountFrame: x.accountFrame(), Issuer: x.app.OIDC.Issuer}
	if view.Logins, err = x.app.Logins.List(x.ctx(), x.user); err != nil {
		return err
	}
	if view.Identities, err = x.app.SSO.Identities(x.ctx(), x.user); err != nil {
		return err
	}
	if x.app.OIDC.On() && !slices.ContainsFunc(view.Identities, func(i account.Identity) bool { return i.Issuer == x.app.OIDC.Issuer }) {
		view.Link = form
		caller.SetHeaders(x.w, page.Headers(page.Outbound)) // the form leads to the provider, and wherever that redirects
	}
	return x.show("logins", "Logins", &view)
}

func (x *request) endLogin() error {
	return x.finish(x.app.Logins.End(x.ctx(), x.user, x.r.PathValue("id")), loginsPage, "The login has ended.")
}

func (x *request) endOtherLogins() error {
	return x.finish(x.app.Logins.EndOthers(x.ctx(), x.user), loginsPage, "Your other logins have ended.")
}

func (x *request) unlinkIdentity() error {
	return x.finish(x.app.SSO.Unlink(x.ctx(), x.user, x.r.PathValue("id")), loginsPage, "The identity is unlinked.")
}
