package abuse

import (
	"context"
	"errors"
	"slices"
	"strings"

	"waypost/control/internal/access"
	"waypost/control/internal/record"
	"waypost/control/internal/workspaces"
	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/link"
	"waypost/shared/store"
)

// Subject is a link, a poll or a room as an administrator sees it.
type Subject struct {
	// Kind is "link", "poll" or "room", or empty when the subject has been deleted.
	Kind, ID, ShortURL, Title string
	Destinations              []string
	// Blocked says that it is blocked directly, with an account, or both.
	Blocked, BlockedDirectly bool
	// BlockedAccounts has the addresses of those accounts, and BlockedHosts the destinations' hosts that are blocked.
	BlockedAccounts, BlockedHosts []string
	// CutOff says that its workspace no longer has its domain.
	CutOff bool
	// Owners are those of its workspace; none if it was made without an account.
	Owners []workspaces.Member
}

// Subject returns anyone's link or poll by its id. Its Kind is empty if there is none.
func (s *Service) Subject(ctx context.Context, actor access.Actor, id string) (Subject, error) {
	if err := actor.NeedAdmin(); err != nil {
		return Subject{}, err
	}
	l, err := s.stores.Links.Get(ctx, id)
	if err == nil {
		return s.subjectOf(ctx, store.Holder{Link: &l})
	}
	if !errors.Is(err, store.ErrNotFound) {
		return Subject{}, err
	}
	if r, err := s.stores.Rooms.Get(ctx, id); err == nil {
		return s.subjectOf(ctx, store.Holder{Room: &r})
	} else if !errors.Is(err, store.ErrNotFound) {
		return Subject{}, err
	}
	p, err := s.stores.Polls.Get(ctx, id)
	if err != nil {
		return Subject{ID: id}, record.IgnoreNotFound(err)
	}
	return s.subjectOf(ctx, store.Holder{Poll: &p})
}

// LookUp finds anyone's link or poll by its short URL, for complaints that arrive by mail or otherwise.
func (s *Service) LookUp(ctx context.Context, actor access.Actor, shortURL string) (Subject, error) {
	if err := actor.NeedAdmin(); err != nil {
		return Subject{}, err
	}
	d, err := link.ParseDestination(shortURL)
	if err != nil {
		return Subject{}, err
	}
	hosts, err := s.domains.Hosts(ctx)
	if err != nil {
		return Subject{}, err
	}
	if !hosts.Serves(d) && !hosts.Former[d.Host] && (d.Host != hosts.Base.Host || d.Port != "") {
		return Subject{}, fault.New(fault.NotFound, "This address is on %s, which is not one of this server's domains.", strings.TrimSuffix(d.Host+":"+d.Port, ":"))
	}
	holder, err := s.resolve(ctx, d.Host, strings.TrimSuffix(d.Path, "+"))
	if err != nil {
		return Subject{}, err
	}
	return s.subjectOf(ctx, holder)
}

func (s *Service) subjectOf(ctx context.Context, h store.Holder) (subject Subject, err error) {
	hosts, err := s.domains.Hosts(ctx)
	if err != nil {
		return subject, err
	}
	var workspace string
	var causes link.BlockCauses
	if l, p := h.Link, h.Poll; l != nil {
		subject = Subject{Kind: "link", ID: l.ID, ShortURL: l.ShortURL(s.BaseURL), Title: l.Title, Destinations: l.Destinations(), CutOff: hosts.CutOff(l)}
		workspace, causes = l.Workspace, l.BlockCauses.Given(l.Blocked)
	} else if r := h.Room; r != nil {
		subject = Subject{Kind: "room", ID: r.ID, ShortURL: r.JoinURL(s.BaseURL), Title: r.Title}
		workspace, causes = r.Workspace, r.BlockCauses.Given(r.Blocked)
	} else {
		subject = Subject{Kind: "poll", ID: p.ID, ShortURL: p.PageURL(s.BaseURL), Title: p.Title}
		workspace, causes = p.Workspace, p.BlockCauses.Given(p.Blocked)
	}
	subject.Blocked, subject.BlockedDirectly = len(causes) > 0, slices.Contains(causes, link.DirectBlock)
	subject.BlockedHosts = hosts.BlockedAmong(subject.Destinations)
	if subject.BlockedAccounts, err = s.blockedAccounts(ctx, causes); err != nil {
		return subject, err
	}
	members, err := s.workspaces.MembersOf(ctx, workspace)
	subject.Owners = slices.DeleteFunc(members, func(m workspaces.Member) bool { return m.Role != account.Owner })
	return subject, err
}

func (s *Service) blockedAccounts(ctx context.Context, causes link.BlockCauses) (emails []string, err error) {
	for _, cause := range causes {
		if cause == link.DirectBlock {
			continue
		}
		if user, err := s.stores.Users.Get(ctx, string(cause)); err == nil {
			emails = append(emails, user.Email)
		} else if !errors.Is(err, store.ErrNotFound) {
			return nil, err
		}
	}
	return emails, nil
}
