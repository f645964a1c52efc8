package demo

import (
	"context"

	"waypost/shared/account"
	"waypost/shared/secret"
)

// share makes a shared page for the tag "launch", and returns its path.
func (f *filler) share(ctx context.Context) (string, error) {
	token := secret.NewToken("wpv")
	return "/_/shared/" + token, f.stores.Shares.Insert(ctx, account.Share{
		ID: secret.NewID(), Hash: secret.Hash(token), Workspace: f.workspace, Tag: "launch", Name: "Launch report",
		CreatedAt: f.daysAgo(5), ExpiresAt: f.now.Add(25 * day),
	})
}
