package web

import (
	"net/url"

	"waypost/shared/fault"
	"waypost/shared/page"
)

// submitNamed is submit for one of several forms on a page, which its button names in the field "form".
func (x *request) submitNamed(name string, defaults url.Values, accept func(*fields) error) *page.Form {
	if x.r.PostForm.Get("form") != name {
		return editForm(defaults)
	}
	return x.submit(defaults, accept)
}

type accountView struct {
	frame
	Zone, Password, Deletion *page.Form
	// Obstacle is why the account cannot be deleted now.
	Obstacle string
}

// obstacle turns the result of a check into the sentence that a page shows in place of a form.
func obstacle(err error) (string, error) {
	if fault.Is(err, fault.Conflict) {
		return fault.From(err).Message, nil
	}
	return "", err
}

func (x *request) account() (err error) {
	view := accountView{
		Zone: x.submitNamed("zone", url.Values{"time_zone": {x.chosenZone()}}, func(f *fields) error {
			_, err := x.app.Accounts.SetTimeZone(x.ctx(), x.user, f.text("time_zone"))
			return x.finish(err, x.r.URL.Path, "Your time zone is saved.")
		}),
		Password: x.submitNamed("password", nil, func(f *fields) error {
			err := x.app.Accounts.ChangePassword(x.ctx(), x.user, f.Get("current_password"), f.Get("new_password"))
			return x.finish(err, x.r.URL.Path, "Your password is changed, and your other logins have ended.")
		}),
		Deletion: x.submitNamed("delete", nil, func(f *fields) error {
			x.allow(longTime)
			if err := x.app.Accounts.Delete(x.ctx(), x.user, f.Get("password")); err != nil {
				return err
			}
			return x.leave("Your account is deleted.")
		}),
	}
	if x.answered {
		return nil
	}
	if view.Obstacle, err = obstacle(x.app.Accounts.CheckDeletion(x.ctx(), x.user)); err != nil {
		return err
	}
	return x.show("account", "Account", &view)
}
