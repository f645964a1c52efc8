// Package config holds what every feature of control shares: the installation's settings, its clock and its log.
package config

import (
	"log/slog"
	"net/netip"
	"net/url"
	"time"

	"waypost/shared/link"
	"waypost/shared/secret"
	"waypost/shared/setting"
)

// The values of Settings.Anonymous and Settings.Signup.
const (
	AnonymousAll   = "all"
	AnonymousPolls = "polls"
	AnonymousNone  = "none"

	SignupOpen   = "open"
	SignupInvite = "invite"
)

// Settings are the installation's choices, with every default filled in.
type Settings struct {
	BaseURL           *url.URL
	Secret            secret.Key
	Anonymous, Signup string
	RateLimits        bool
	PollMaxOptions    int
	// A LinkTTL or a retention of 0 is forever.
	LinkTTL, PollTTL, ClickRetention, AuditRetention, SessionIdle time.Duration
	// AliasLength is the longest alias. 0 stands for link.MaxAlias.
	AliasLength int
	// Schemes are those besides http and https that accounts may link to.
	Schemes link.Schemes
	// RootURL and NotFoundURL are where the default domain's root and unknown keys lead, if anywhere.
	RootURL, NotFoundURL string
	// Compat names the other shorteners whose APIs are answered.
	Compat setting.Compat
	// SMTP is nil if no mail is sent.
	SMTP *SMTP
	// WebhookNetworks are the private networks that webhooks may reach.
	WebhookNetworks []netip.Prefix
	// ACMEURL and ACMEEmail are the certificate authority, and the contact that it is given.
	ACMEURL, ACMEEmail string
	// OIDC is the provider for single sign-on. With NoPasswords it is the only way to log in.
	OIDC        OIDC
	NoPasswords bool

	// Clock tells the time. A test may replace it before the first call.
	Clock func() time.Time
	Log   *slog.Logger
}

// Now returns the time with the precision that the stores keep.
func (s *Settings) Now() time.Time { return link.Stored(s.Clock()) }

// AnonymousLinks reports whether links may be made without an account.
func (s *Settings) AnonymousLinks() bool { return s.Anonymous == AnonymousAll }

// AnonymousPolls reports whether polls may be made without an account.
func (s *Settings) AnonymousPolls() bool { return s.Anonymous != AnonymousNone }
