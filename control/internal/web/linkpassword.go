package web

import (
	"encoding/base64"

	"waypost/control/internal/input"
	"waypost/shared/secret"
)

// keptPassword is the hidden field in which a refused link form carries the password that was typed, encrypted.
const keptPassword = "kept_password"

func (x *request) passwordBox() secret.Box {
	return x.app.Secret.Box("link form password " + x.user.User.ID)
}

// keepPassword puts a password that was typed into the hidden field, so that no refusal can lose it.
func (x *request) keepPassword() {
	if f := x.postedFields(); f.checked("password") {
		f.Set(keptPassword, base64.RawURLEncoding.EncodeToString(x.passwordBox().Seal([]byte(f.Get("password")))))
		f.Del("no_password")
	}
}

// linkPassword reads what the form says of the password, after keepPassword.
func (x *request) linkPassword(f *fields) input.Field[string] {
	if f.checked("no_password") || !f.checked(keptPassword) {
		return input.Field[string]{Set: f.checked("no_password")}
	}
	sealed, _ := base64.RawURLEncoding.DecodeString(f.Get(keptPassword)) // what is damaged does not open
	password, err := x.passwordBox().Open(sealed)
	if err != nil {
		f.refuse("password", "Type the password again.")
	}
	return input.Set(string(password))
}
