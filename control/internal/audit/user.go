package audit

import "waypost/shared/account"

// OfUser describes an account, without its address.
func OfUser(u account.User) Snapshot {
	return Snapshot{Type: User, ID: u.ID, Admin: true, Fields: []Field{
		Value("admin", u.Admin), Value("disabled", u.Disabled), Value("blocked_workspaces", u.BlockedWorkspaces()),
		Value("email_confirmed", u.EmailConfirmed), Value("time_zone", u.TimeZone), Secret("password", u.PasswordHash),
	}}
}

// AboutUser is the subject of an action that changes no field of the account, such as a login.
func AboutUser(id string, details ...Field) Snapshot {
	return Snapshot{Type: User, ID: id, Admin: true, Fields: details}
}
