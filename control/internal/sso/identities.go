package sso

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"waypost/control/internal/access"
	"waypost/control/internal/audit"
	"waypost/control/internal/record"
	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/store"
)

// userOf returns the user to whom the person's identity is linked.
func (s *Service) userOf(ctx context.Context, p person) (user account.User, known bool, err error) {
	identity, err := s.stores.Identities.Get(ctx, p.identityID())
	if err != nil {
		return user, false, record.IgnoreNotFound(err)
	}
	user, err = s.stores.Users.Get(ctx, identity.User)
	if errors.Is(err, store.ErrNotFound) { // a sign-up that was cut short
		return user, false, record.IgnoreNotFound(s.stores.Identities.Delete(ctx, identity.ID))
	}
	return user, err == nil, err
}

// link stores the person's identity for the user. For a new user, create runs after that, so that no account is left without a way in.
func (s *Service) link(ctx context.Context, actor access.Actor, p person, user account.User, create func() error) error {
	identity := account.Identity{ID: p.identityID(), Issuer: p.issuer, Subject: p.subject, User: user.ID, Email: p.email, CreatedAt: s.Now()}
	return s.audit.Around(ctx, actor.AsUser(user), func() error {
		err := s.stores.Identities.Insert(ctx, identity)
		if errors.Is(err, store.ErrExists) {
			return s.conflict(ctx, identity)
		}
		if err != nil || create == nil {
			return err
		}
		// After any failure but a refusal the user may be stored, and needs the identity.
		if err = create(); err != nil && fault.From(err).Code.Status() < http.StatusInternalServerError {
			_ = s.stores.Identities.Delete(ctx, identity.ID) // else userOf deletes it
		}
		return err
	}, audit.Did("identity_linked", audit.AboutIdentity(identity)))
}

func (s *Service) conflict(ctx context.Context, identity account.Identity) error {
	_, err := s.stores.Identities.Get(ctx, identity.ID)
	switch {
	case err == nil:
		return fault.New(fault.Conflict, "This identity is linked to another account already. Log in to that one, and unlink it there.")
	case errors.Is(err, store.ErrNotFound):
		return fault.New(fault.Conflict, "The account is linked to another identity at this provider, which has to be unlinked first.")
	}
	return err
}

// Identities lists the identities that are linked to the actor's account, also those of an earlier provider.
func (s *Service) Identities(ctx context.Context, actor access.Actor) ([]account.Identity, error) {
	if err := actor.NeedLogin(); err != nil {
		return nil, err
	}
	return s.stores.Identities.All(ctx, record.ByUser(actor.User.ID))
}

// Unlink removes one of the actor's identities, unless they could not log in without it.
func (s *Service) Unlink(ctx context.Context, actor access.Actor, id string) error {
	identities, err := s.Identities(ctx, actor)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(identities, func(i account.Identity) bool { return i.ID == id })
	if i < 0 {
		return record.NotFound("identity")
	}
	switch can, err := s.canLogIn(ctx, *actor.User, id); {
	case err != nil:
		return err
	case !can && s.NoPasswords:
		return fault.New(fault.Conflict, "This is your only way to log in, since passwords are turned off on this server.")
	case !can:
		return fault.New(fault.Conflict, "This is your only way to log in. Set a password first.")
	}
	return record.OrNotFound(s.accounts.Unlink(ctx, actor, identities[i]), "identity")
}

// canLogIn reports whether the user has a password that works, or an identity at the present provider whose id is not except.
func (s *Service) canLogIn(ctx context.Context, user account.User, except string) (bool, error) {
	if s.access.UsesPassword(user) {
		return true, nil
	}
	identities, err := s.stores.Identities.All(ctx, record.ByUser(user.ID))
	return slices.ContainsFunc(identities, func(i account.Identity) bool { return i.Issuer == s.OIDC.Issuer && i.ID != except }), err
}
