package sso

import (
	"context"
	"errors"
	"slices"

	"waypost/control/internal/access"
	"waypost/control/internal/accounts"
	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/store"
)

func (s *Service) logIn(ctx context.Context, actor access.Actor, p person, user account.User) (access.Login, error) {
	if p.admin.Set && p.admin.Value != user.Admin && !user.Disabled {
		if err := s.followGroup(ctx, actor, user, p.admin.Value); err != nil {
			return access.Login{}, err
		}
	}
	return s.logins.Admit(ctx, actor, user, account.BySingleSignOn)
}

// followGroup demotes nobody unless another administrator has a way to log in.
func (s *Service) followGroup(ctx context.Context, actor access.Actor, user account.User, admin bool) error {
	if !admin {
		replaced, err := s.access.AnyAdmin(ctx, func(other account.User) (bool, error) {
			if other.ID == user.ID {
				return false, nil
			}
			return s.canLogIn(ctx, other, "")
		})
		if err != nil {
			return err
		}
		if !replaced {
			s.Log.Warn("the last administrator is not in --oidc-admin-group, and stays one", "user", user.ID)
			return nil
		}
	}
	return s.accounts.FollowGroup(ctx, actor, user, admin)
}

// firstLogin joins an unknown identity to the account that has its address, or else creates one.
func (s *Service) firstLogin(ctx context.Context, actor access.Actor, p person, ticket string) (_ access.Login, workspace string, err error) {
	if p.email == "" {
		return access.Login{}, "", fault.New(fault.Forbidden, "The single sign-on provider gave no usable email address for you, and an account needs one. Ask its administrator to add the claim email.")
	}
	user, err := s.stores.Users.GetUnique(ctx, p.email)
	if errors.Is(err, store.ErrNotFound) {
		newcomer := accounts.Newcomer{Email: p.email, Verified: p.verified, Admin: p.admin.Value, Refusal: s.checkSignup(p), Ticket: ticket}
		return s.accounts.SignUpNewcomer(ctx, actor, newcomer, func(user account.User, create func() error) error {
			return s.link(ctx, actor, p, user, create)
		})
	}
	if err == nil {
		err = s.join(ctx, actor, p, user)
	}
	if err != nil {
		return access.Login{}, "", err
	}
	login, err := s.logIn(ctx, actor, p, user)
	return login, "", err
}

// join needs both sides to have proved the address. Else whoever typed it first on either side would get the other's account.
func (s *Service) join(ctx context.Context, actor access.Actor, p person, user account.User) error {
	advice := "Log in with its password, and link single sign-on under Account, Logins."
	if s.NoPasswords && p.verified {
		advice = "Ask an administrator to confirm it with the command waypost admin confirm."
	} else if s.NoPasswords {
		advice = "Verify it there."
	}
	switch {
	case !p.verified:
		return fault.New(fault.Conflict, "An account has the address %s, but the single sign-on provider has not verified that it is yours. %s", p.email, advice)
	case !user.EmailConfirmed:
		return fault.New(fault.Conflict, "An account has the address %s, but has never confirmed it. %s", p.email, advice)
	case user.Disabled:
		return access.AccountDisabled()
	}
	return s.link(ctx, actor, p, user, nil)
}

// checkSignup returns why the person gets no account without an invitation.
func (s *Service) checkSignup(p person) error {
	switch {
	case len(s.OIDC.Domains) == 0:
		return s.access.CheckSignup()
	case !slices.Contains(s.OIDC.Domains, p.domain()):
		return fault.New(fault.Forbidden, "Addresses at %s get no account here by themselves. Ask an administrator for an invitation.", p.domain())
	case !p.verified:
		return fault.New(fault.Forbidden, "The single sign-on provider has not verified your address %s. Verify it there, or ask an administrator for an invitation.", p.email)
	}
	return nil
}
