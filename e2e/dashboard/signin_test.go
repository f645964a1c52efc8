package dashboard

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pquerna/otp/totp"

	"waypost/deploy/local"
	"waypost/deploy/local/enginetest"
	"waypost/e2e/browser"
	"waypost/e2e/stack"
)

// The rules are tested inside control, in both set-ups. This is for what a browser and the edge add: policies, cookies and redirects.
func TestSigningInWithAProviderAndASecondFactor(t *testing.T) {
	t.Parallel()
	const email = "admin@example.com"
	s := stack.Start(t, stack.Options{ControlFlags: []string{
		"--oidc-issuer", enginetest.OIDCIssuer(t), "--oidc-client-id", local.OIDCClientID, "--oidc-client-secret", local.OIDCClientSecret,
	}})
	chromium := browser.Start(t)
	s.Admin(t)
	p := newPerson(t, chromium, s, browser.Profile{UserAgent: firefox})
	p.open("/app/account/second-factor")
	p.submit("#credentials", "email", email, "password", stack.Password)
	p.check("second-factor-off")
	code, err := totp.GenerateCode(strings.ReplaceAll(p.Text("#key"), " ", ""), time.Now())
	stack.Must(t, err)
	p.submit("#enable", "password", stack.Password, "code", code)
	p.check("recovery-codes")
	recovery := strings.Fields(p.Text(".recovery-codes"))
	p.press("#recovery-codes a")

	const claims = `{"sub": "journey", "email": "someone@example.com"}`
	p.press(`.tabs a[href$="/logins"]`)
	p.submit("#link", "password", stack.Password)
	p.submit("#provider", "claims", claims)
	p.Expect("#identities", "someone@example.com")

	phone := newPerson(t, chromium, s, browser.Profile{NoScript: true})
	phone.open("/app/admin/sign-in")
	phone.press("#sso")
	phone.submit("#provider", "claims", claims)
	phone.submit("#challenge", "code", recovery[0])
	phone.submit("#policy")
	phone.Expect("#policy h2", "is required")

	p.open("/app/account/logins")
	p.Expect("#logins", "Firefox on Windows")
	p.check("logins")
	p.press(`#logins form button`)
	phone.open("/app/account")
	phone.Expect("h1", "Log in")

	p.logOut()
	p.submit("#credentials", "email", email, "password", stack.Password)
	p.got(http.StatusUnauthorized, p.send("#challenge", "code", recovery[0]))
	p.check("login-code")
	for _, command := range []string{"reset-second-factor", "unlink", "confirm"} {
		if result := stack.Run(t, nil, "waypost", slices.Concat([]string{"admin", command, email}, s.StorageFlags())...); result.ExitCode != 0 {
			t.Fatalf("%s: %+v", command, result)
		}
	}
	p.open("/app/login?next=/app/account/logins")
	p.submit("#credentials", "email", email, "password", stack.Password)
	p.Expect(".callout", "requires a second factor")
	code, err = totp.GenerateCode(strings.ReplaceAll(p.Text("#key"), " ", ""), time.Now())
	stack.Must(t, err)
	p.submit("#enable", "password", stack.Password, "code", code)
	p.press("#recovery-codes a")
	p.Expect("#link", "Link single sign-on")
}
