package control

import (
	"cmp"
	"fmt"
	"net/mail"
	"net/netip"
	"net/url"
	"slices"
	"time"

	"waypost/control/internal/config"
	"waypost/shared/link"
	"waypost/shared/poll"
	"waypost/shared/setting"
)

// Config is what control is told beyond the settings of every server.
type Config struct {
	Anonymous       string         `placeholder:"all|polls|none" help:"What may be created without an account (default: all while --listen and the base URL are loopback, else polls)."`
	Signup          string         `placeholder:"open|invite" help:"Who may create an account (default: open while --listen and the base URL are loopback, else invite)."`
	LinkTTL         time.Duration  `name:"link-ttl" default:"8760h" help:"How long a link lives unless its maker says otherwise, and the most that anything made without an account may live; 0 is forever."`
	PollTTL         time.Duration  `name:"poll-ttl" default:"168h" help:"How long a poll lives unless its maker says otherwise."`
	PollMaxOptions  int            `default:"10" help:"The most options that a poll may have."`
	ClickRetention  time.Duration  `default:"0s" help:"How long clicks are kept for statistics, such as 8760h; 0 is forever. A link's total outlasts them."`
	AuditRetention  time.Duration  `default:"0s" help:"How long the audit log keeps an entry, such as 8760h; 0 is forever."`
	WebhookNetworks []netip.Prefix `placeholder:"CIDR" help:"Private networks that webhooks may reach, such as 10.0.0.0/8."`
	Schemes         link.Schemes   `placeholder:"SCHEME,..." help:"Schemes besides http and https that accounts may link to, such as mailto,tel,myapp."`
	AliasLength     AliasLength    `default:"16" help:"The longest alias, in characters, up to 255."`
	SessionIdle     time.Duration  `default:"336h" help:"How long a login lasts without being used."`
	SMTPURL         string         `name:"smtp-url" placeholder:"URL" help:"The mail server, as smtp://user:password@host:587 or smtps://; TLS is required except on loopback. Without it no mail is sent."`
	MailFrom        string         `placeholder:"ADDRESS" help:"The sender of every mail, with or without a name."`
	ACMEURL         string         `name:"acme-url" default:"https://acme-v02.api.letsencrypt.org/directory" placeholder:"URL" help:"The directory of the certificate authority for --tls=auto, whose terms you accept by using it (default: Let's Encrypt's)."`
	ACMEEmail       string         `name:"acme-email" placeholder:"ADDRESS" help:"Where the certificate authority can reach you."`

	SignIn SignInConfig `embed:""`
}

// AliasLength is the longest alias. A program that leaves it 0 gets the default.
type AliasLength int

// Validate is called for the flag, which may not be 0.
func (n AliasLength) Validate() error {
	if n < 1 || n > link.MaxKey {
		return fmt.Errorf("%d is not between 1 and %d", n, link.MaxKey)
	}
	return nil
}

// Check refuses a bad value with a message that names its setting.
func (c Config) Check() error {
	switch {
	case !slices.Contains([]string{"", config.AnonymousAll, config.AnonymousPolls, config.AnonymousNone}, c.Anonymous):
		return fmt.Errorf("--anonymous: %q is not all, polls or none", c.Anonymous)
	case !slices.Contains([]string{"", config.SignupOpen, config.SignupInvite}, c.Signup):
		return fmt.Errorf("--signup: %q is not open or invite", c.Signup)
	case c.AliasLength != 0 && c.AliasLength.Validate() != nil:
		return fmt.Errorf("--alias-length: %w", c.AliasLength.Validate())
	case c.LinkTTL < 0:
		return fmt.Errorf("--link-ttl: %v is negative; 0 is forever", c.LinkTTL)
	case c.PollTTL <= 0:
		return fmt.Errorf("--poll-ttl: %v is not more than zero", c.PollTTL)
	case c.PollMaxOptions < 2 || c.PollMaxOptions > poll.MaxOptions:
		return fmt.Errorf("--poll-max-options: %d is not between 2 and %d", c.PollMaxOptions, poll.MaxOptions)
	case c.ClickRetention != 0 && c.ClickRetention < 24*time.Hour:
		return fmt.Errorf("--click-retention: %v is less than 24h; 0 is forever", c.ClickRetention)
	case c.AuditRetention != 0 && c.AuditRetention < 24*time.Hour:
		return fmt.Errorf("--audit-retention: %v is less than 24h; 0 is forever", c.AuditRetention)
	case c.SessionIdle < time.Second:
		return fmt.Errorf("--session-idle: %v is less than a second", c.SessionIdle)
	}
	if err := c.Schemes.Check(); err != nil {
		return fmt.Errorf("--schemes: %w", err)
	}
	if _, err := config.ParseSMTP(c.SMTPURL, c.MailFrom); err != nil {
		return err
	}
	if u, err := url.Parse(c.ACMEURL); c.ACMEURL != "" && (err != nil || u.Scheme != "https" || u.Hostname() == "") {
		return fmt.Errorf("--acme-url: %q is not the https:// address of an ACME directory", c.ACMEURL)
	}
	if parsed, err := mail.ParseAddress(c.ACMEEmail); c.ACMEEmail != "" && (err != nil || parsed.Address != c.ACMEEmail) {
		return fmt.Errorf("--acme-email: %q is not an address such as ops@example.com", c.ACMEEmail)
	}
	return c.SignIn.check()
}

// settings fills in the defaults that depend on who can reach the server.
func (c Config) settings(server setting.Server) config.Settings {
	anonymous, signup := config.AnonymousPolls, config.SignupInvite
	if server.Local() {
		anonymous, signup = config.AnonymousAll, config.SignupOpen
	}
	smtp, _ := config.ParseSMTP(c.SMTPURL, c.MailFrom) // Check has passed
	return config.Settings{
		BaseURL: server.BaseURL, Secret: server.Secret, RateLimits: server.RateLimits,
		Anonymous: cmp.Or(c.Anonymous, anonymous), Signup: cmp.Or(c.Signup, signup),
		OIDC: c.SignIn.oidc(), NoPasswords: c.SignIn.noPasswords(),
		LinkTTL: c.LinkTTL, PollTTL: c.PollTTL, PollMaxOptions: c.PollMaxOptions,
		ClickRetention: c.ClickRetention, SessionIdle: c.SessionIdle, ACMEURL: c.ACMEURL, ACMEEmail: c.ACMEEmail,
		AuditRetention: c.AuditRetention, WebhookNetworks: c.WebhookNetworks, SMTP: smtp, Compat: server.Compat,
		AliasLength: int(c.AliasLength), Schemes: c.Schemes, RootURL: server.RootURL, NotFoundURL: server.NotFoundURL,
	}
}
