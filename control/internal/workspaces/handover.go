package workspaces

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"waypost/control/internal/access"
	"waypost/control/internal/audit"
	"waypost/control/internal/input"
	"waypost/control/internal/record"
	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/secret"
	"waypost/shared/store"
)

// Handover gives a workspace a new owner.
type Handover struct {
	Workspace string
	// Email is that of the new owner's account.
	Email string
	// From is the id of the member who leaves. By default that is the account that the workspace came with, if there is one.
	From string
}

// HandOver makes someone an owner of any workspace, and removes the member who leaves. If the workspace
// came with that member's account, the account gets an empty one in its place. A handover that failed can be repeated.
func (s *Service) HandOver(ctx context.Context, actor access.Actor, in Handover) error {
	if err := actor.NeedAdmin(); err != nil {
		return err
	}
	w, err := s.stores.Workspaces.Get(ctx, in.Workspace)
	if err != nil {
		return record.OrNotFound(err, "workspace")
	}
	holder, err := s.holderOf(ctx, w.ID)
	if err != nil {
		return err
	}
	leaver := cmp.Or(in.From, holder)
	successor, events, err := s.planHandover(ctx, w, leaver, holder, in.Email)
	if err != nil {
		return err
	}
	return s.audit.Around(ctx, actor, func() error {
		if err := s.makeOwner(ctx, w.ID, successor.ID); err != nil || leaver == "" {
			return err
		}
		// The holder is replaced last, since a repeat finds the leaver by that.
		if err := s.Leave(ctx, w.ID, leaver); err != nil || leaver != holder {
			return err
		}
		return s.replaceOwnWorkspace(ctx, leaver)
	}, events...)
}

// planHandover checks both accounts, and returns the new owner's with what the logs will say.
func (s *Service) planHandover(ctx context.Context, w account.Workspace, leaver, holder, email string) (successor account.User, events []audit.Event, err error) {
	switch successor, err = s.stores.Users.GetUnique(ctx, input.NormalizeEmail(email)); {
	case errors.Is(err, store.ErrNotFound):
		return successor, nil, fault.Invalid("email", "No account has the address %.80q.", email)
	case err != nil:
		return successor, nil, err
	case successor.Disabled:
		return successor, nil, fault.Invalid("email", "This account is disabled, so it could not look after the workspace.")
	case successor.ID == leaver:
		return successor, nil, fault.Invalid("email", "This is the account that leaves. Name the one that takes over.")
	}
	if user, err := s.stores.Users.Get(ctx, leaver); record.IgnoreNotFound(err) != nil {
		return successor, nil, err
	} else if slices.Contains(user.BlockedWorkspaces(), w.ID) {
		return successor, nil, fault.New(fault.Conflict, "This workspace is blocked with that account. Unblock the account's content first.")
	}
	members, err := s.stores.Members.All(ctx, record.ByWorkspace(w.ID))
	if err != nil {
		return successor, nil, err
	}
	was, leaving := account.Member{Workspace: w.ID, User: successor.ID}, leaver == "" || leaver == holder
	for _, m := range members {
		switch m.User {
		case successor.ID:
			was = m
		case leaver:
			leaving, events = true, append(events, audit.Deleted(audit.OfMember(m)).As("removed"))
		}
	}
	if !leaving {
		return successor, nil, fault.Invalid("from", "This account is not a member of the workspace.")
	}
	next := was
	next.Role = account.Owner
	promotion := audit.Updated(audit.OfMember(was), audit.OfMember(next))
	if was.Role == "" {
		promotion = promotion.As("joined")
	}
	subject := audit.OfWorkspace(w)
	subject.Fields = []audit.Field{audit.UserID("from", leaver), audit.UserID("to", successor.ID)}
	return successor, append(events, promotion, audit.Did("handed_over", subject).ByAdmin()), nil
}

func (s *Service) makeOwner(ctx context.Context, workspace, userID string) error {
	err := s.stores.Members.Insert(ctx, account.Member{Workspace: workspace, User: userID, Role: account.Owner, Grant: secret.NewID(), CreatedAt: s.Now()})
	if errors.Is(err, store.ErrExists) {
		return s.writeRole(ctx, workspace, userID, account.Owner)
	}
	return err
}

func (s *Service) replaceOwnWorkspace(ctx context.Context, userID string) error {
	user, err := s.stores.Users.Get(ctx, userID)
	if err != nil {
		return err
	}
	empty := account.Workspace{ID: secret.NewID(), Name: user.Email, CreatedAt: s.Now()}
	if err := s.Insert(ctx, empty, userID); err != nil {
		return err
	}
	// The name must differ from the empty one's, and the address must not outlast the account.
	_, err = s.stores.Workspaces.Update(ctx, user.Workspace, func(w *account.Workspace) error {
		if w.Name == user.Email {
			w.Name = "Handed over on " + s.Now().Format("2 Jan 2006")
		}
		return nil
	})
	if err == nil {
		_, err = s.stores.Users.Update(ctx, userID, func(u *account.User) error { u.Workspace = empty.ID; return nil })
	}
	return err
}

// OfUser lists the workspaces of any account, its own first, for an administrator.
func (s *Service) OfUser(ctx context.Context, actor access.Actor, userID string) (account.User, []Workspace, error) {
	if err := actor.NeedAdmin(); err != nil {
		return account.User{}, nil, err
	}
	user, err := s.stores.Users.Get(ctx, userID)
	if err != nil {
		return user, nil, record.OrNotFound(err, "user")
	}
	members, err := s.stores.Members.All(ctx, record.ByUser(userID))
	if err != nil {
		return user, nil, err
	}
	joined, err := s.ofMemberships(ctx, members, user.Workspace)
	return user, joined, err
}
