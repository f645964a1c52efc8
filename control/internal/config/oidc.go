package config

import (
	"time"

	"waypost/shared/secret"
)

// OIDC is an OpenID Connect provider, and what its word is good for.
type OIDC struct {
	Issuer, ClientID string
	ClientSecret     secret.Key
	// Domains are those whose verified addresses get an account, in lower case.
	Domains    []string
	AdminGroup string
	// Timeout bounds all calls to the provider in one request.
	Timeout time.Duration
}

// On reports whether single sign-on is set up.
func (o OIDC) On() bool { return o.Issuer != "" }
