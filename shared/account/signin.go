package account

import "time"

// Method is how someone proved who they are at a login.
type Method string

// The methods of logging in.
const (
	ByPassword     Method = "password"
	BySingleSignOn Method = "single_sign_on"
)

// Session is one login. The first release stored only User and Epoch.
type Session struct {
	User      string    `json:"user"`
	Epoch     int64     `json:"epoch"`
	Method    Method    `json:"method,omitempty"`
	CreatedAt time.Time `json:"created_at,omitzero"`
	// UsedAt, UserAgent and Network describe the last use, to within a minute. Network is never a whole address.
	UsedAt    time.Time `json:"used_at,omitzero"`
	UserAgent string    `json:"user_agent,omitempty"`
	Network   string    `json:"network,omitempty"`
}

// SecondFactor is a user's authenticator app (TOTP), and the codes that stand in for it.
type SecondFactor struct {
	// SealedKey is the app's key, encrypted with the server's secret.
	SealedKey []byte `json:"sealed_key"`
	// LastStep is the time step of the last code that was accepted. Only a later step's code is valid.
	LastStep int64 `json:"last_step"`
	// RecoveryHashes are those of the unused recovery codes. They do not depend on the secret.
	RecoveryHashes []string `json:"recovery_hashes"`
}

// Identity ties a person at an OpenID provider to a user, who has at most one from each issuer.
type Identity struct {
	ID      string `json:"id"`
	Issuer  string `json:"issuer"`
	Subject string `json:"subject"`
	User    string `json:"user"`
	// Email is the address that the provider gave when the identity was linked. It is only shown.
	Email     string    `json:"email,omitempty"`
	CreatedAt time.Time `json:"created_at"`
}

// LoginPolicyID is the id of an installation's one LoginPolicy.
const LoginPolicyID = "login"

// LoginPolicy is what the administrators demand of logins.
type LoginPolicy struct {
	RequireSecondFactor bool `json:"require_second_factor"`
}
