package service

import (
	"context"

	"waypost/shared/account"
	"waypost/shared/link"
	"waypost/shared/poll"
	"waypost/shared/store"
)

// eraseWorkspace deletes a workspace and all that is in it. Everyone but the user who
// asked loses it first, so that nothing is added meanwhile and they can try again.
func (s *Service) eraseWorkspace(ctx context.Context, id, askedBy string) error {
	in := byWorkspace(id)
	for _, step := range []func() error{
		func() error { return deleteWhere(ctx, s.stores.Tickets, in, everyTicket) },
		func() error {
			return deleteWhere(ctx, s.stores.APIKeys, in, func(k account.APIKey) (string, bool) { return k.ID, true })
		},
		func() error {
			return deleteWhere(ctx, s.stores.Members, in, func(m account.Member) (string, bool) { return account.MemberID(id, m.User), m.User != askedBy })
		},
		func() error { return s.changeEachLink(ctx, id, s.deleteLink) },
		func() error { return s.eachPoll(ctx, id, s.deletePoll) },
		func() error { return s.changeEachDomain(ctx, id, retire) },
		func() error { return s.stores.Analytics.EraseWorkspace(ctx, id) },
		func() error { return unlessGone(s.stores.Workspaces.Delete(ctx, id)) },
		func() error { return s.leave(ctx, id, askedBy) },
	} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func everyTicket(t account.Ticket) (string, bool) { return t.ID, true }

// changeEachLink passes the newest state of each of a workspace's links to change.
func (s *Service) changeEachLink(ctx context.Context, workspace string, change func(context.Context, link.Link) error) error {
	return s.eachLinkPage(ctx, workspace, func(links []link.Link) error {
		// The first failure ends the rest, each of which would wait for the same store.
		ctx, fail := context.WithCancelCause(ctx)
		defer fail(nil)
		inParallel(len(links), func(i int) error {
			err := Guarded(func() error { return unlessGone(s.changeLink(ctx, links[i].ID, change)) })
			if err != nil {
				fail(err)
			}
			return err
		})
		return context.Cause(ctx)
	})
}

// changeLink reads a link and passes it to change, again while that finds it stale.
func (s *Service) changeLink(ctx context.Context, id string, change func(context.Context, link.Link) error) error {
	return untilFresh(ctx, func() error {
		l, err := s.stores.Links.Get(ctx, id)
		if err != nil {
			return err
		}
		return change(ctx, l)
	})
}

// eachPoll passes the newest state of each of a workspace's polls to change.
func (s *Service) eachPoll(ctx context.Context, workspace string, change func(context.Context, poll.Poll) error) error {
	for page := (store.Page{Limit: MaxPage}); ; {
		polls, err := s.stores.Polls.List(ctx, workspace, page)
		if err != nil || len(polls) == 0 {
			return err
		}
		for i := range polls {
			page.After = store.Position{CreatedAt: polls[i].CreatedAt, ID: polls[i].ID}
			err := untilFresh(ctx, func() error {
				p, err := s.stores.Polls.Get(ctx, page.After.ID)
				if err != nil {
					return unlessGone(err)
				}
				return change(ctx, p)
			})
			if err != nil {
				return err
			}
		}
	}
}
