package service

import (
	"context"

	"waypost/shared/account"
	"waypost/shared/click"
	"waypost/shared/link"
	"waypost/shared/secret"
)

// ClaimLink moves a link that was made without an account, with its clicks, into the actor's workspace.
// The manage token is then of no more use.
func (s *Service) ClaimLink(ctx context.Context, actor Actor, id, manageToken string) (Link, error) {
	if err := actor.need(account.Editor); err != nil {
		return Link{}, err
	}
	var claimed link.Link
	err := s.changeLink(ctx, id, func(ctx context.Context, was link.Link) error {
		if was.Workspace != "" || !secret.Matches(manageToken, was.ManageHash) {
			return notFound("link with this manage token")
		}
		// The clicks go first: that can be repeated, and after the write the token could not repeat it.
		if err := s.stores.Analytics.Claim(ctx, click.Claim{Link: was.ID, Workspace: actor.Workspace}); err != nil {
			return err
		}
		claimed = was
		claimed.Workspace, claimed.ManageHash = actor.Workspace, ""
		return s.replaceLink(ctx, was, claimed)
	})
	if err != nil {
		return Link{}, orNotFound(err, "link with this manage token")
	}
	return s.showLink(ctx, claimed)
}
