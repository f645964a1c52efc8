package web

import (
	"cmp"
	"slices"
	"strings"

	"waypost/control/internal/config"
	"waypost/control/internal/secondfactor"
	"waypost/control/internal/sso"
	"waypost/shared/page"
	"waypost/shared/page/qr"
)

const (
	codePage         = "/app/login/code"
	secondFactorPage = "/app/account/second-factor"
)

// secondFactorSetUp is the first step of every route. It keeps a login that lacks a required second factor to setting one up, or to leaving.
func secondFactorSetUp(x *request) error {
	switch {
	case !x.user.MustSetUp, slices.Contains([]string{secondFactorPage, "/app/logout", "/app/login", codePage, ssoPage, sso.CallbackPath}, x.r.URL.Path):
		return nil
	case x.posted():
		return x.user.NeedSecondFactor()
	}
	return x.redirect(withNext(secondFactorPage, x.r.URL.RequestURI()), "")
}

// askForCode is the second step of a login.
func (x *request) askForCode() error {
	challenge := x.cookie(challengeCookie)
	if challenge == "" && !x.posted() {
		return x.redirect(withNext("/app/login", x.next()), "")
	}
	return x.render("login-code", x.credentialsView("Enter your code", func(f *fields) error {
		login, err := x.app.Logins.Answer(x.ctx(), x.user.WithCode(f.text("code")), challenge)
		f.Del("code") // a refused one is of no use in the field
		if err == nil {
			x.setCookie(challengeCookie, "", codePage, 0)
		}
		return x.finishLogin(login, err, x.next())
	}))
}

type secondFactorView struct {
	accountFrame
	secondfactor.Status
	Form *page.Form
	QR   qr.Code
	// MustSetUp says that the login can do nothing else.
	MustSetUp bool
	// RecoveryCodes are shown once, with a link on to Next.
	RecoveryCodes []string
	Next          string
}

// SpacedKey is the key in groups of four, for typing.
func (v secondFactorView) SpacedKey() string {
	var groups []string
	for group := range slices.Chunk([]byte(v.Key), 4) {
		groups = append(groups, string(group))
	}
	return strings.Join(groups, " ")
}

func (x *request) secondFactor() (err error) {
	view := secondFactorView{accountFrame: x.accountFrame(), MustSetUp: x.user.MustSetUp, Next: cmp.Or(localPage(x.r.URL.Query().Get("next")), secondFactorPage)}
	view.Form = x.submit(nil, func(f *fields) (err error) {
		switch password, code := f.Get("password"), f.text("code"); f.text("do") {
		case "disable":
			return x.finish(x.app.SecondFactor.Disable(x.ctx(), x.user, password, code), secondFactorPage, "Your second factor is off.")
		case "replace":
			view.RecoveryCodes, err = x.app.SecondFactor.ReplaceRecoveryCodes(x.ctx(), x.user, password, code)
		default:
			view.RecoveryCodes, err = x.app.SecondFactor.Enable(x.ctx(), x.user, password, code)
		}
		return err
	})
	if x.answered || view.RecoveryCodes != nil {
		return x.show("recovery-codes", "Recovery codes", &view)
	}
	if view.Status, err = x.app.SecondFactor.Status(x.ctx(), x.user); err != nil {
		return err
	}
	if !view.Enabled {
		if view.QR, err = qr.New(view.URI); err != nil {
			return err
		}
	}
	return x.show("second-factor", "Second factor", &view)
}

type loginPolicyView struct {
	adminFrame
	Required, Passwords bool
	OIDC                config.OIDC
	Callback            string
}

func (x *request) loginPolicy() error {
	required, err := x.app.SecondFactor.Required(x.ctx(), x.user)
	if err != nil {
		return err
	}
	form := x.submit(nil, func(f *fields) error {
		if f.text("require") == "true" {
			return x.finish(x.app.SecondFactor.Require(x.ctx(), x.user, true), x.r.URL.Path, "A second factor is required from now on.")
		}
		return x.finish(x.app.SecondFactor.Require(x.ctx(), x.user, false), x.r.URL.Path, "A second factor is optional from now on.")
	})
	return x.show("admin-sign-in", "Sign-in", &loginPolicyView{
		adminFrame: x.adminFrame(form, ""), Required: required, Passwords: !x.app.NoPasswords,
		OIDC: x.app.OIDC, Callback: x.app.BaseURL.JoinPath(sso.CallbackPath).String(),
	})
}

func (x *request) resetSecondFactor() error {
	user, err := x.app.SecondFactor.Reset(x.ctx(), x.user, x.r.PathValue("id"))
	return x.finish(err, adminRoot+"/users", user.Email+" has no second factor now, and their logins have ended.")
}
