package service

import (
	"context"
	"net/url"

	"waypost/shared/account"
	"waypost/shared/click"
	"waypost/shared/fault"
)

// SetTimeZone sets the zone in which the user's statistics are shown unless they ask for another. "" is UTC.
func (s *Service) SetTimeZone(ctx context.Context, actor Actor, zone string) (account.User, error) {
	if err := actor.needLogin(); err != nil {
		return account.User{}, err
	}
	if _, err := click.ParseQuery(url.Values{"tz": {zone}}, s.now()); err != nil {
		return account.User{}, fault.From(err).On("time_zone")
	}
	user, err := s.stores.Users.Update(ctx, actor.User.ID, func(u *account.User) error { u.TimeZone = zone; return nil })
	return user, orNotFound(err, "user")
}

// DeleteAccount deletes the actor's account and the workspaces that it alone is in. It leaves the
// others to their owners. The user goes last, so a deletion that was cut short can be repeated.
func (s *Service) DeleteAccount(ctx context.Context, actor Actor, password string) error {
	if err := s.confirm(ctx, actor, "password", password); err != nil {
		return err
	}
	user := actor.User.ID
	workspaces, err := s.Workspaces(ctx, actor)
	if err != nil {
		return err
	}
	alone := map[string]bool{}
	for _, w := range workspaces {
		members, err := s.stores.Members.All(ctx, byWorkspace(w.ID))
		if err != nil {
			return err
		}
		if alone[w.ID] = len(members) == 1; !alone[w.ID] && !otherOwner(members, user) {
			return fault.New(fault.Conflict, "Others work in %q, and you are its only owner. Make one of them an owner, or remove them.", w.Name)
		}
	}
	for _, w := range workspaces {
		depart := s.leave
		if alone[w.ID] {
			depart = s.eraseWorkspace
		} else if w.Own && w.Name == actor.User.Email { // the address must not outlast the account
			if _, err := s.RenameWorkspace(ctx, actor, w.ID, "Workspace"); err != nil {
				return err
			}
		}
		if err := depart(ctx, w.ID, user); err != nil {
			return err
		}
	}
	if err := deleteWhere(ctx, s.stores.Tickets, byUser(user), everyTicket); err != nil {
		return err
	}
	return unlessGone(s.stores.Users.Delete(ctx, user))
}
