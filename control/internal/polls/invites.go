package polls

import (
	"context"

	"waypost/control/internal/access"
	"waypost/shared/fault"
	"waypost/shared/poll"
)

// Invite is the right to cast one ballot. It is shown once.
type Invite struct {
	Token string
	// URL opens the ballot with the token filled in.
	URL string
}

// CreateInvites makes count invites to a poll that takes one vote per invite.
func (s *Service) CreateInvites(ctx context.Context, actor access.Actor, id string, count int) ([]Invite, error) {
	p, err := s.changeAs(ctx, actor, s.asEditor(ctx, actor, id), func(p *poll.Poll) error {
		switch {
		case count < 1 || count > poll.MaxInvitesAtOnce:
			return fault.Invalid("count", "Ask for 1 to %d invites at a time.", poll.MaxInvitesAtOnce).
				OnPages("Make 1 to %d invitations at a time.", poll.MaxInvitesAtOnce)
		case p.OneVotePer != poll.PerInvite:
			return fault.New(fault.Conflict, "This poll does not use invites. Set one_vote_per to invite first.").
				OnPages("This poll does not use invitations.")
		case p.Closed(s.Now()):
			return fault.New(fault.PollClosed, "This poll is closed, so an invite would be of no use.").
				OnPages("This poll is closed, so an invitation would be of no use.")
		case p.Invites+count > poll.MaxInvites:
			return fault.Invalid("count", "A poll has at most %d invites, and this one has %d.", poll.MaxInvites, p.Invites).
				OnPages("A poll has at most %d invitations, and this one has %d.", poll.MaxInvites, p.Invites)
		}
		p.Invites += count
		return nil
	})
	if err != nil {
		return nil, err
	}
	set, tokens := poll.NewInvites(p.ID, p.Invites-count, count)
	if err := s.stores.PollInvites.Insert(ctx, set); err != nil {
		return nil, err
	}
	invites := make([]Invite, count)
	for i, token := range tokens {
		invites[i] = Invite{Token: token, URL: p.PageURL(s.BaseURL) + "?invite=" + token}
	}
	return invites, nil
}
