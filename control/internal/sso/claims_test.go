package sso

import (
	"encoding/json"
	"testing"

	"waypost/control/internal/config"
	"waypost/control/internal/input"
)

// The flow is tested in package web, against a real provider. These are the ways in which others differ from it.
func TestClaimsAreReadAsEachProviderMeansThem(t *testing.T) {
	member, outsider := input.Set(true), input.Set(false)
	for _, c := range []struct {
		name, issuer, claims string
		verified             bool
		admin                input.Field[bool]
	}{
		{"silence verifies nothing", "", `{"email":"a@corp.example"}`, false, outsider},
		{"strings stand for a boolean and a list", "", `{"email":"a@corp.example","email_verified":"true","groups":"admins"}`, true, member},
		{"the string false is false", "", `{"email":"a@corp.example","email_verified":"false","groups":["admins2"]}`, false, outsider},
		{"Entra verifies the domain", "", `{"email":"a@corp.example","xms_edov":true}`, true, outsider},
		{"too many groups change no right", "", `{"_claim_names":{"groups":"src1"}}`, false, input.Field[bool]{}},
		{"a Kelvin sign is no k", "", `{"email":"\u212a@corp.example","email_verified":true}`, false, outsider},
		{"Google vouches for a Workspace", googleIssuer, `{"email":"a@corp.example","email_verified":true,"hd":"corp.example"}`, true, outsider},
		{"Google vouches for Gmail", googleIssuer, `{"email":"a@gmail.com","email_verified":true}`, true, outsider},
		{"a private Google account proves no work address", googleIssuer, `{"email":"a@corp.example","email_verified":true}`, false, outsider},
	} {
		var read claims
		err := json.Unmarshal([]byte(c.claims), &read)
		if p := read.person(config.OIDC{Issuer: c.issuer, AdminGroup: "admins"}, "subject"); err != nil || p.verified != c.verified || p.admin != c.admin {
			t.Errorf("%s: got %+v, %v", c.name, p, err)
		}
	}
}
