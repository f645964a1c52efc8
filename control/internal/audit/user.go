package audit

import (
	"cmp"
	"encoding/hex"
	"strings"

	"waypost/shared/account"
)

// OfUser describes an account, without its address.
func OfUser(u account.User) Snapshot {
	factor := cmp.Or(u.SecondFactor, &account.SecondFactor{})
	return Snapshot{Type: User, ID: u.ID, Admin: true, Fields: []Field{
		Secret("second_factor", hex.EncodeToString(factor.SealedKey)), Secret("recovery_codes", strings.Join(factor.RecoveryHashes, " ")),
		Value("admin", u.Admin), Value("disabled", u.Disabled), Value("blocked_workspaces", u.BlockedWorkspaces()),
		Value("email_confirmed", u.EmailConfirmed), Value("time_zone", u.TimeZone), Secret("password", u.PasswordHash),
	}}
}

// AboutUser is the subject of an action that changes no field of the account, such as a login.
func AboutUser(id string, details ...Field) Snapshot {
	return Snapshot{Type: User, ID: id, Admin: true, Fields: details}
}

// AboutIdentity is the subject of linking and unlinking. It leaves out the identity's subject, which can be an address.
func AboutIdentity(i account.Identity) Snapshot { return AboutUser(i.User, Value("issuer", i.Issuer)) }
