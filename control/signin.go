package control

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"waypost/control/internal/config"
	"waypost/control/internal/input"
	"waypost/shared/secret"
	"waypost/shared/setting"
)

// SignInConfig is how people log in. The zero value is passwords alone.
type SignInConfig struct {
	OIDCIssuer       string     `name:"oidc-issuer" placeholder:"URL" help:"The OpenID Connect provider for single sign-on. Register BASE_URL/app/sso/callback with it."`
	OIDCClientID     string     `name:"oidc-client-id" placeholder:"ID" help:"This server's client id at that provider."`
	OIDCClientSecret secret.Key `name:"oidc-client-secret" placeholder:"TEXT" help:"Its client secret. A public client has none."`
	OIDCDomains      []string   `name:"oidc-domains" placeholder:"DOMAIN" help:"The domains whose verified addresses get an account at their first login. With none, --signup decides."`
	OIDCAdminGroup   string     `name:"oidc-admin-group" placeholder:"GROUP" help:"The provider's group whose members administer this server."`
	PasswordLogin    *bool      `default:"true" negatable:"" help:"Let people sign up and log in with a password. Without it only single sign-on is left."`
}

func (c SignInConfig) noPasswords() bool { return c.PasswordLogin != nil && !*c.PasswordLogin }

func (c SignInConfig) check() error {
	if c.OIDCIssuer == "" {
		return c.checkWithoutIssuer()
	}
	u, err := url.Parse(c.OIDCIssuer)
	if err != nil || u.Hostname() == "" || u.User != nil || u.RawQuery != "" || u.Fragment != "" ||
		u.Scheme != "https" && (u.Scheme != "http" || !setting.Loopback(u.Hostname())) {
		return errors.New("--oidc-issuer: give an https:// address such as https://accounts.google.com; http:// is for loopback only")
	}
	if c.OIDCClientID == "" {
		return errors.New("--oidc-client-id: missing; --oidc-issuer needs it")
	}
	for _, domain := range c.oidc().Domains {
		if _, err := input.Email("someone@" + domain); err != nil || strings.Contains(domain, "*") {
			return fmt.Errorf("--oidc-domains: %q is not a domain such as example.com", domain)
		}
	}
	return nil
}

func (c SignInConfig) checkWithoutIssuer() error {
	switch {
	case c.noPasswords():
		return errors.New("--password-login: false needs --oidc-issuer, or nobody could log in")
	case c.OIDCClientID != "" || c.OIDCClientSecret != "" || len(c.OIDCDomains) > 0 || c.OIDCAdminGroup != "":
		return errors.New("--oidc-issuer: missing; the other --oidc settings need it")
	}
	return nil
}

func (c SignInConfig) oidc() config.OIDC {
	o := config.OIDC{Issuer: c.OIDCIssuer, ClientID: c.OIDCClientID, ClientSecret: c.OIDCClientSecret, AdminGroup: c.OIDCAdminGroup, Timeout: 10 * time.Second}
	for _, domain := range c.OIDCDomains {
		o.Domains = append(o.Domains, strings.ToLower(strings.TrimSpace(domain)))
	}
	return o
}
