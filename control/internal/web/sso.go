package web

import (
	"cmp"
	"net/url"
	"slices"

	"waypost/control/internal/sealed"
	"waypost/control/internal/sso"
	"waypost/shared/page"
)

const (
	ssoPage = "/app/sso"
	// maxParameter keeps the cookie of a flow within the 4 KiB that browsers store.
	maxParameter = 1000
)

// ssoURL is "" without single sign-on. It names the base URL's host, where the browser has to come back with its cookie.
// Pages lead there by a link, since their policy lets no form end at another site.
func (x *request) ssoURL(query url.Values) string {
	if !x.app.OIDC.On() {
		return ""
	}
	address := x.app.BaseURL.JoinPath(ssoPage)
	address.RawQuery = query.Encode()
	return address.String()
}

// singleSignOnLink is the link on a page to log in or sign up. From a ticket's page, someone who has an account comes back to accept it.
func (x *request) singleSignOnLink() string {
	if token := x.r.PathValue("token"); token != "" {
		return x.ssoURL(url.Values{"ticket": {token}, "next": {x.r.URL.Path}})
	}
	return x.ssoURL(url.Values{"next": {x.next()}})
}

func (x *request) beginSingleSignOn() error {
	query := x.r.URL.Query()
	intent := sso.Intent{Next: x.next(), Ticket: query.Get("ticket"), Again: query.Has("again")}
	if len(intent.Next)+len(intent.Ticket) > maxParameter {
		intent.Next, intent.Ticket = "/app", ""
	}
	// A provider may ask nothing, so a link from elsewhere would accept an invitation that the user never saw.
	if intent.Ticket != "" && !slices.Contains([]string{"", "same-origin"}, x.r.Header.Get("Sec-Fetch-Site")) {
		return x.redirect(intent.Next, "")
	}
	return x.failSingleSignOn(x.depart(x.app.SSO.Begin(x.ctx(), x.user, intent)), intent.Next)
}

// depart sends the browser to the provider. SameSite=Lax lets the cookie come back with the provider's redirect, which is a GET.
func (x *request) depart(to sso.Departure, err error) error {
	if err != nil {
		return err
	}
	x.setCookie(ssoCookie, to.Flow, ssoPage, sealed.Life)
	return x.redirect(to.URL, "")
}

func (x *request) finishSingleSignOn() error {
	arrival, err := x.app.SSO.Finish(x.ctx(), x.user, x.cookie(ssoCookie), x.r.URL.Query())
	next := cmp.Or(arrival.Next, "/app")
	if err == nil {
		x.setCookie(ssoCookie, "", ssoPage, 0)
	}
	switch {
	case arrival.Linked:
		err = x.finish(err, next, "Single sign-on is linked to your account.")
	case err == nil && arrival.Workspace != "":
		err = x.finishLogin(arrival.Login, nil, workspacePath(arrival.Workspace))
	default:
		if err == nil && x.user.LoggedIn() {
			x.logCause(x.app.Access.LogOut(x.ctx(), x.user)) // the new login takes its cookie
		}
		err = x.finishLogin(arrival.Login, err, next)
	}
	return x.failSingleSignOn(err, next)
}

// failSingleSignOn shows an error, if there is one, with the way back to where the user came from.
func (x *request) failSingleSignOn(err error, next string) error {
	if err == nil {
		return nil
	}
	shown := x.beginError(err)
	notice := page.NewNotice(x.status, "Single sign-on failed", shown.Message)
	notice.Action = page.Action{Label: "Go back", URL: next}
	return x.render(page.NoticePage, notice)
}
