package web

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"strings"

	"waypost/control/internal/access"
	"waypost/control/internal/accounts"
	"waypost/control/internal/caller"
	"waypost/control/internal/config"
	"waypost/control/internal/logins"
	"waypost/control/internal/sealed"
	"waypost/control/internal/tickets"
	"waypost/shared/page"
)

type credentialsView struct {
	frame
	Form *page.Form
	// Next is the page to go on to, and Here is this one.
	Next, Here string
	SignupOpen bool
	Ticket     tickets.Ticket
	// Obstacle is why the ticket cannot be used now.
	Obstacle string
	// SingleSignOn is the link to the provider, if there is one. Passwords is false where that is the only way in.
	SingleSignOn string
	Passwords    bool
}

func (credentialsView) PasswordHint() string {
	return fmt.Sprintf("At least %d characters, and hard to guess.", accounts.MinPassword)
}

func (x *request) credentialsView(title string, accept func(*fields) error) credentialsView {
	form := x.submit(nil, accept)
	return credentialsView{
		frame: x.publicFrame(title), Form: form, Next: localPage(x.r.URL.Query().Get("next")), Here: x.r.URL.Path,
		SignupOpen: x.app.Signup == config.SignupOpen, SingleSignOn: x.singleSignOnLink(), Passwords: !x.app.NoPasswords,
	}
}

// localPage returns target if it is one of this package's pages, else "". A short link is not one: it leads anywhere.
func localPage(target string) string {
	u, err := url.Parse(target)
	if err != nil {
		return ""
	}
	clean := url.URL{Path: path.Clean(u.Path), RawQuery: u.RawQuery}
	if clean.Path == "/create" || strings.HasPrefix(clean.Path, "/app/") || strings.HasPrefix(clean.Path, managePrefix) {
		return clean.String()
	}
	return ""
}

func (x *request) next() string { return cmp.Or(localPage(x.r.URL.Query().Get("next")), "/app") }

// withNext returns the address of a page that leads on to next.
func withNext(page, next string) string { return page + "?next=" + url.QueryEscape(next) }

// finishLogin sets the session cookie and redirects, unless the login failed. One that lacks its code goes on to ask for it.
func (x *request) finishLogin(login access.Login, err error, path string) error {
	if challenge, ok := errors.AsType[logins.Challenge](err); ok {
		x.setCookie(challengeCookie, challenge.Token, codePage, sealed.Life)
		return x.redirect(withNext(codePage, path), "")
	}
	if err != nil {
		return err
	}
	http.SetCookie(x.w, caller.Cookie(x.app.BaseURL, login.Token))
	return x.redirect(path, "")
}

func (x *request) dashboard() error { return x.redirect(x.list("links"), "") }

func (x *request) logIn() error {
	if x.user.LoggedIn() && !x.posted() {
		return x.redirect(x.next(), "")
	}
	return x.render("login", x.credentialsView("Log in", func(f *fields) error {
		login, err := x.app.Logins.LogIn(x.ctx(), x.actor, f.text("email"), f.Get("password"))
		return x.finishLogin(login, err, x.next())
	}))
}

func (x *request) signUp() error {
	if x.user.LoggedIn() && !x.posted() {
		return x.redirect(x.next(), "")
	}
	return x.render("signup", x.credentialsView("Create an account", func(f *fields) error {
		return x.createAccount(f, "", x.next())
	}))
}

func (x *request) logOut() error {
	if x.user.LoggedIn() {
		if err := x.app.Access.LogOut(x.ctx(), x.user); err != nil {
			return err
		}
	}
	return x.finishLogout("You are logged out.")
}

func (x *request) finishLogout(message string) error {
	http.SetCookie(x.w, caller.Cookie(x.app.BaseURL, ""))
	return x.redirect("/app/login", message)
}
