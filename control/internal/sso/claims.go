package sso

import (
	"encoding/json"
	"slices"
	"strings"

	"waypost/control/internal/config"
	"waypost/control/internal/input"
	"waypost/shared/secret"
)

const googleIssuer = "https://accounts.google.com"

// claims are what a provider says about a user.
type claims struct {
	Email         string `json:"email"`
	EmailVerified truth  `json:"email_verified"`
	Groups        names  `json:"groups"`
	// DomainVerified is what Entra sends in place of email_verified.
	DomainVerified truth `json:"xms_edov"`
	// HostedDomain is the Google Workspace that manages the account.
	HostedDomain string `json:"hd"`
	// Elsewhere names the claims that did not fit into the token, as Entra's groups do not beyond 200.
	Elsewhere struct {
		Groups string `json:"groups"`
	} `json:"_claim_names"`
}

// truth is a boolean, which some providers send as a string.
type truth bool

func (t *truth) UnmarshalJSON(text []byte) error {
	value := strings.ToLower(strings.Trim(string(text), `"`))
	*t = value == "true" || value == "1"
	return nil
}

// names is a list of strings. Some providers send a list of one as the bare string.
type names []string

func (n *names) UnmarshalJSON(text []byte) error {
	if text[0] == '"' {
		*n = make(names, 1)
		return json.Unmarshal(text, &(*n)[0])
	}
	return json.Unmarshal(text, (*[]string)(n))
}

// person is someone whom the provider has identified.
type person struct {
	issuer, subject string
	// email is "" if the provider gave no usable address.
	email    string
	verified bool
	// admin is set if the administrators' group decides about them.
	admin input.Field[bool]
}

func (p person) identityID() string { return secret.Hash(p.issuer + " " + p.subject) }

func (p person) domain() string { return p.email[strings.LastIndexByte(p.email, '@')+1:] }

func (c claims) person(provider config.OIDC, subject string) person {
	p := person{issuer: provider.Issuer, subject: subject}
	// Lower-casing turns the Kelvin sign into k, and so would make one verified address into another.
	if email, err := input.Email(c.Email); err == nil && len(email) == len(strings.TrimSpace(c.Email)) {
		p.email, p.verified = email, bool(c.EmailVerified || c.DomainVerified)
	}
	// Anyone can open a private Google account under a work address, and keeps it after leaving.
	if p.issuer == googleIssuer && c.HostedDomain == "" && p.domain() != "gmail.com" {
		p.verified = false
	}
	if provider.AdminGroup != "" && (c.Groups != nil || c.Elsewhere.Groups == "") {
		p.admin = input.Set(slices.Contains(c.Groups, provider.AdminGroup))
	}
	return p
}
