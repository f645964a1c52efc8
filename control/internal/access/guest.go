package access

import "waypost/shared/account"

// Guest is the actor for whom a shared page is read: a viewer of the workspace, with no account and no session.
// It must never leave the feature that narrows it to what was shared.
func Guest(workspace string) Actor {
	return Actor{User: &account.User{}, Workspace: workspace, Role: account.Viewer}
}
