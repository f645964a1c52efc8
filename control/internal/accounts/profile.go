package accounts

import (
	"context"

	"waypost/control/internal/access"
	"waypost/control/internal/audit"
	"waypost/control/internal/input"
	"waypost/control/internal/jobs"
	"waypost/control/internal/record"
	"waypost/control/internal/workspaces"
	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/timezone"
)

// SetTimeZone sets the zone in which the user's statistics are shown unless they ask for another. "" is UTC.
func (s *Service) SetTimeZone(ctx context.Context, actor access.Actor, zone string) (account.User, error) {
	if err := actor.NeedLogin(); err != nil {
		return account.User{}, err
	}
	if zone != "" {
		known, ok := timezone.Load(zone)
		if !ok {
			return account.User{}, fault.Invalid("time_zone", "%.60q is not a time zone. Give a name such as Europe/Berlin.", zone)
		}
		zone = known.String()
	}
	user, err := s.users.Update(ctx, actor, actor.User.ID, func(u *account.User) error { u.TimeZone = zone; return nil })
	return user, record.OrNotFound(err, "user")
}

// departure is one workspace of an account that is to be deleted.
type departure struct {
	workspaces.Workspace
	alone bool
}

// CheckDeletion returns why the actor's account cannot be deleted now.
func (s *Service) CheckDeletion(ctx context.Context, actor access.Actor) error {
	if err := actor.NeedLogin(); err != nil {
		return err
	}
	_, err := s.departures(ctx, actor)
	return err
}

// departures lists the actor's workspaces, unless one of them or the server would be left with nobody to manage it.
func (s *Service) departures(ctx context.Context, actor access.Actor) ([]departure, error) {
	if actor.Admin() {
		if err := s.needOtherAdmin(ctx, actor.User.ID); err != nil {
			return nil, err
		}
	}
	joined, err := s.workspaces.List(ctx, actor)
	if err != nil {
		return nil, err
	}
	departures := make([]departure, len(joined))
	for i, w := range joined {
		members, err := s.workspaces.MembersOf(ctx, w.ID)
		if err != nil {
			return nil, err
		}
		departures[i] = departure{w, len(members) == 1}
		if len(members) > 1 && w.Role == account.Owner && !workspaces.HasOtherOwner(members, actor.User.ID) {
			return nil, fault.New(fault.Conflict, "Others are in %q, and you are its only owner whose account is not disabled. Make one of them an owner, or remove them.", w.Name)
		}
	}
	return departures, nil
}

// Delete deletes the actor's account and the workspaces that it alone is in. It leaves the
// others to their owners.
func (s *Service) Delete(ctx context.Context, actor access.Actor, password string) error {
	if err := s.access.ConfirmPassword(ctx, actor, "password", password); err != nil {
		return err
	}
	departures, err := s.departures(ctx, actor)
	if err != nil {
		return err
	}
	if _, err := s.changeRights(ctx, actor, actor.User.ID, input.Set(false), input.Field[bool]{}); err != nil {
		return err
	}
	// Leaving a shared workspace can still be refused, so that comes before the job, which cannot be undone.
	job := deletion{User: actor.User.ID}
	for _, d := range departures {
		if d.alone {
			job.Workspaces = append(job.Workspaces, d.ID)
		} else if err := s.leave(ctx, actor, d.Workspace); err != nil {
			return err
		}
	}
	return s.audit.Around(ctx, actor, func() error {
		_, err := s.deletions.Start(ctx, job, jobs.RequestPatience)
		return err
	}, audit.Did("deleted", audit.AboutUser(job.User)))
}

// deletion is the payload of the job that deletes a user and the workspaces that only they were in.
type deletion struct {
	User       string   `json:"user"`
	Workspaces []string `json:"workspaces"`
}

// deleteUser disables the user first, which ends their sessions and keys, and deletes them last.
func (s *Service) deleteUser(ctx context.Context, job deletion) error {
	user, err := s.stores.Users.Update(ctx, job.User, func(u *account.User) error { u.SetDisabled(true); return nil })
	if err != nil {
		return record.IgnoreNotFound(err)
	}
	for _, workspace := range job.Workspaces {
		if err := s.workspaces.StartErasure(ctx, workspace); err != nil {
			return err
		}
	}
	if err := s.abuse.DetachBlocks(ctx, user); err != nil {
		return err
	}
	if err := record.DeleteWhere(ctx, s.stores.Tickets, record.ByUser(user.ID), func(t account.Ticket) (string, bool) { return t.ID, true }); err != nil {
		return err
	}
	if err := record.DeleteWhere(ctx, s.stores.Identities, record.ByUser(user.ID), func(i account.Identity) (string, bool) { return i.ID, true }); err != nil {
		return err
	}
	return record.IgnoreNotFound(s.stores.Users.Delete(ctx, user.ID))
}

// leave leaves a workspace to its other members.
func (s *Service) leave(ctx context.Context, actor access.Actor, w workspaces.Workspace) error {
	if w.Own && w.Name == actor.User.Email { // the address must not outlast the account
		if _, err := s.stores.Workspaces.Update(ctx, w.ID, func(w *account.Workspace) error { w.Name = "Workspace"; return nil }); err != nil {
			return err
		}
	}
	return s.audit.Around(ctx, actor, func() error {
		if w.Role == account.Owner {
			if err := s.workspaces.StepDown(ctx, w.ID, actor.User.ID, account.Viewer); err != nil {
				return err
			}
		}
		return s.workspaces.Leave(ctx, w.ID, actor.User.ID)
	}, audit.Deleted(audit.OfMember(account.Member{Workspace: w.ID, User: actor.User.ID, Role: w.Role})).As("removed"))
}
