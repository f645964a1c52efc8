// Package accounts signs users up, and changes and deletes their accounts.
package accounts

import (
	"context"
	"errors"

	"waypost/control/internal/abuse"
	"waypost/control/internal/access"
	"waypost/control/internal/audit"
	"waypost/control/internal/config"
	"waypost/control/internal/input"
	"waypost/control/internal/jobs"
	"waypost/control/internal/logins"
	"waypost/control/internal/mail"
	"waypost/control/internal/paging"
	"waypost/control/internal/record"
	"waypost/control/internal/tickets"
	"waypost/control/internal/workspaces"
	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/store"
)

// Service manages accounts.
type Service struct {
	*config.Settings
	stores        stores
	access        *access.Service
	audit         *audit.Service
	mail          *mail.Service
	users         audit.Table[account.User]
	tickets       *tickets.Service
	workspaces    *workspaces.Service
	abuse         *abuse.Service
	logins        *logins.Service
	deletions     jobs.Kind[deletion]
	resetRequests jobs.Kind[resetRequest]
}

type stores struct {
	Users      store.Table[account.User]
	Members    store.Table[account.Member]
	Workspaces store.Table[account.Workspace]
	Tickets    store.Table[account.Ticket]
	Identities store.Table[account.Identity]
}

// New returns the service of one installation.
func New(settings *config.Settings, all store.Stores, queue *jobs.Queue, access *access.Service, log *audit.Service, mail *mail.Service, tickets *tickets.Service, workspaces *workspaces.Service, logins *logins.Service, abuse *abuse.Service) *Service {
	own := stores{all.Users, all.Members, all.Workspaces, all.Tickets, all.Identities}
	s := &Service{Settings: settings, stores: own, access: access, mail: mail, audit: log, tickets: tickets, workspaces: workspaces, logins: logins, abuse: abuse}
	s.users = audit.Logged(log, all.Users, audit.OfUser)
	s.deletions = jobs.Register(queue, "delete_account", s.deleteUser)
	s.resetRequests = jobs.Register(queue, "mail_reset_link", s.mailReset)
	return s
}

// List lists the accounts, oldest first.
func (s *Service) List(ctx context.Context, actor access.Actor, p paging.Request) (paging.Page[account.User], error) {
	if err := actor.NeedAdmin(); err != nil {
		return paging.Page[account.User]{}, err
	}
	return paging.OfTable(ctx, s.stores.Users, p, func(u account.User) string { return u.ID })
}

// Input is an administrator's changes to an account.
type Input struct {
	Admin input.Field[bool]
	// Disabled ends the user's sessions and tickets, and stops their API keys.
	Disabled input.Field[bool]
	// ContentBlocked blocks the links, polls and domains of the user's own workspace and of those whose
	// other owners are all disabled or blocked, or lifts that block. Blocks with other causes stay.
	ContentBlocked input.Field[bool]
	// BlockWorkspaces names further workspaces of the user to block with them.
	BlockWorkspaces []string
	// LiftDirectBlocks makes an unblock lift the direct blocks in the same workspaces too.
	LiftDirectBlocks bool
}

// Edited is an account after a change.
type Edited struct {
	account.User
	// Left lists the shared workspaces that a block of its content does not cover.
	Left []abuse.LeftWorkspace
	// StillBlocked is how many links and polls an unblock has left blocked, for other causes.
	StillBlocked int64
}

// Edit changes an account. Administrators cannot lock themselves out.
func (s *Service) Edit(ctx context.Context, actor access.Actor, id string, in Input) (edited Edited, err error) {
	if err := s.checkInput(ctx, actor, id, in); err != nil {
		return edited, err
	}
	if edited.User, err = s.changeRights(ctx, actor, id, in.Admin, in.Disabled); err != nil {
		return edited, err
	}
	if in.ContentBlocked.Value {
		edited.User, err = s.abuse.BlockContent(ctx, actor, edited.User, in.BlockWorkspaces)
	} else if in.ContentBlocked.Set {
		edited.User, edited.StillBlocked, err = s.abuse.UnblockContent(ctx, actor, edited.User, in.LiftDirectBlocks)
	}
	if err != nil {
		return edited, err
	}
	edited.Left, err = s.abuse.WorkspacesLeft(ctx, actor, edited.User)
	return edited, err
}

func (s *Service) checkInput(ctx context.Context, actor access.Actor, id string, in Input) error {
	switch err := actor.NeedAdmin(); {
	case err != nil:
		return err
	case id == actor.User.ID && (in.Disabled.Value || in.Admin == input.Set(false)):
		return fault.New(fault.Conflict, "You cannot disable or demote yourself. Ask another administrator.")
	case len(in.BlockWorkspaces) > 0 && !in.ContentBlocked.Value:
		return fault.Invalid("block_workspaces", "Send block_workspaces with content_blocked set to true.")
	case in.LiftDirectBlocks && in.ContentBlocked != input.Set(false):
		return fault.Invalid("lift_direct_blocks", "Send lift_direct_blocks with content_blocked set to false.")
	}
	return s.abuse.CheckMemberships(ctx, id, in.BlockWorkspaces)
}

// changeRights sets the flags, and undoes that if no administrator is left. It checks after
// the write, because two administrators may be demoted at the same time.
func (s *Service) changeRights(ctx context.Context, actor access.Actor, id string, admin, disabled input.Field[bool]) (account.User, error) {
	var wasAdmin bool
	write := func(ctx context.Context, admin, disabled input.Field[bool]) (account.User, error) {
		user, err := s.users.Update(ctx, actor, id, func(u *account.User) error {
			wasAdmin = u.Administers()
			if admin.Set {
				u.SetAdmin(admin.Value)
			}
			if disabled.Set {
				u.SetDisabled(disabled.Value)
			}
			return nil
		})
		return user, record.OrNotFound(err, "user")
	}
	user, err := write(ctx, admin, disabled)
	if err != nil || !wasAdmin || user.Administers() {
		return user, err
	}
	if err := s.needOtherAdmin(ctx, id); err != nil {
		_, undoErr := write(context.WithoutCancel(ctx), input.Set(true), input.Set(false))
		return user, errors.Join(err, undoErr)
	}
	return user, s.tickets.DropUnattributedResets(ctx)
}

func (s *Service) needOtherAdmin(ctx context.Context, id string) error {
	if found, err := s.access.HasAdmin(ctx, id); found || err != nil {
		return err
	}
	return fault.New(fault.Conflict, "This is the only administrator's account, and the server needs one. Make someone else an administrator first.")
}

// ByEmail finds an account, for an administrator.
func (s *Service) ByEmail(ctx context.Context, actor access.Actor, email string) (account.User, error) {
	if err := actor.NeedAdmin(); err != nil {
		return account.User{}, err
	}
	user, err := s.stores.Users.GetUnique(ctx, input.NormalizeEmail(email))
	if errors.Is(err, store.ErrNotFound) {
		return user, fault.New(fault.NotFound, "No account has the address %.80q.", email).On("email")
	}
	return user, err
}
