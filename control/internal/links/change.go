package links

import (
	"context"

	"waypost/control/internal/access"
	"waypost/control/internal/audit"
	"waypost/control/internal/parallel"
	"waypost/control/internal/record"
	"waypost/shared/account"
	"waypost/shared/click"
	"waypost/shared/link"
)

// Claim moves a link that was made without an account, with its clicks, into the actor's workspace.
// The manage token is then of no more use.
func (s *Service) Claim(ctx context.Context, actor access.Actor, id, manageToken string) (Link, error) {
	if err := actor.Need(account.Editor); err != nil {
		return Link{}, err
	}
	var claimed link.Link
	err := s.change(ctx, id, func(ctx context.Context, was link.Link) error {
		if !ownerOf(&was).HasToken(manageToken) {
			return record.NotFound("link with this manage token")
		}
		// Move the clicks first. That step is idempotent, and once the link is written its token is void, so a retry could not finish it.
		if err := s.stores.Analytics.Claim(ctx, click.Claim{Link: was.ID, Workspace: actor.Workspace}); err != nil {
			return err
		}
		claimed = was
		claimed.Workspace, claimed.ManageHash = actor.Workspace, ""
		return s.replaceAs(ctx, actor, was, claimed, audit.Did("claimed", audit.OfLink(&claimed)))
	})
	if err != nil {
		return Link{}, record.OrNotFound(err, "link with this manage token")
	}
	if err := s.report(ctx, Created, claimed); err != nil {
		return Link{}, err
	}
	return s.withCount(ctx, claimed)
}

// Block sets or lifts the direct block of anyone's link. A block with another cause stays.
func (s *Service) Block(ctx context.Context, actor access.Actor, id string, blocked bool) error {
	_, err := s.block(ctx, actor, id, blocked)
	return err
}

func (s *Service) block(ctx context.Context, actor access.Actor, id string, blocked bool) (next link.Link, err error) {
	if err := actor.NeedAdmin(); err != nil {
		return next, err
	}
	err = s.change(ctx, id, func(ctx context.Context, was link.Link) error {
		next = was
		next.SetBlock(link.DirectBlock, blocked)
		return s.replaceAs(ctx, actor, was, next, updated(&was, &next).ByAdmin())
	})
	if err != nil {
		return next, record.OrNotFound(err, "link")
	}
	return next, s.report(ctx, Updated, next)
}

// change reads a link and passes it to change, and repeats both while that returns store.ErrStale.
func (s *Service) change(ctx context.Context, id string, change func(context.Context, link.Link) error) error {
	return record.RetryStale(ctx, func() error {
		l, err := s.stores.Links.Get(ctx, id)
		if err != nil {
			return err
		}
		return change(ctx, l)
	})
}

// ChangeEach passes the newest state of each of a workspace's links to change. It skips one that has moved away since it was listed.
func (s *Service) ChangeEach(ctx context.Context, workspace string, change func(context.Context, link.Link) error) error {
	changeOwn := func(ctx context.Context, l link.Link) error {
		if l.Workspace != workspace {
			return nil
		}
		return change(ctx, l)
	}
	return s.EachPage(ctx, workspace, func(links []link.Link) error {
		// The first failure cancels the other calls, which would each wait for the same unavailable store.
		ctx, fail := context.WithCancelCause(ctx)
		defer fail(nil)
		parallel.Each(len(links), func(i int) error {
			err := parallel.Recover(func() error { return record.IgnoreNotFound(s.change(ctx, links[i].ID, changeOwn)) })
			if err != nil {
				fail(err)
			}
			return err
		})
		return context.Cause(ctx)
	})
}
