// Package secondfactor sets up and checks the codes of an authenticator app (TOTP), and the recovery codes that stand in for it.
package secondfactor

import (
	"context"
	"strconv"

	"github.com/pquerna/otp"
	"github.com/pquerna/otp/totp"

	"waypost/control/internal/access"
	"waypost/control/internal/audit"
	"waypost/control/internal/config"
	"waypost/control/internal/record"
	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/secret"
	"waypost/shared/store"
)

// keyBytes is the length that RFC 4226 recommends.
const keyBytes = 20

// Service manages second factors.
type Service struct {
	*config.Settings
	access *access.Service
	audit  *audit.Service
	users  audit.Table[account.User]
	policy store.Table[account.LoginPolicy]
}

// New returns the service of one installation.
func New(settings *config.Settings, all store.Stores, access *access.Service, log *audit.Service) *Service {
	return &Service{Settings: settings, access: access, audit: log, users: audit.Logged(log, all.Users, audit.OfUser), policy: all.LoginPolicy}
}

func (s *Service) box() secret.Box { return s.Secret.Box("second factor keys") }

// Status is the state of a user's second factor.
type Status struct {
	Enabled bool
	// Required says that the administrators demand one of those who log in with a password.
	Required          bool
	RecoveryCodesLeft int
	// Key and URI are for the authenticator app, while there is no second factor.
	Key, URI string
}

// Status returns the state of the actor's second factor.
func (s *Service) Status(ctx context.Context, actor access.Actor) (Status, error) {
	if err := actor.NeedLogin(); err != nil {
		return Status{}, err
	}
	policy, err := s.access.LoginPolicy(ctx)
	if err != nil {
		return Status{}, err
	}
	if factor := actor.User.SecondFactor; factor != nil {
		return Status{Enabled: true, Required: policy.RequireSecondFactor, RecoveryCodesLeft: len(factor.RecoveryHashes)}, nil
	}
	key, err := s.offeredKey(actor)
	if err != nil {
		return Status{}, err
	}
	return Status{Required: policy.RequireSecondFactor, Key: key.Secret(), URI: key.URL()}, nil
}

// offeredKey is derived from the session, so a reload shows the same key and nothing is stored until it is confirmed.
// Turning the factor on begins a new epoch, so no key is offered again once it was in use.
func (s *Service) offeredKey(actor access.Actor) (*otp.Key, error) {
	key := s.Secret.Derive("offered second factor " + actor.SessionHash() + " " + strconv.FormatInt(actor.User.SessionEpoch, 10))
	return totp.Generate(totp.GenerateOpts{Issuer: "Waypost", AccountName: actor.User.Email + " at " + s.BaseURL.Hostname(), Secret: key[:keyBytes]})
}

// Enable turns the second factor on, given a code for the key that Status offered. It ends the user's
// other logins, which were made without one, and returns the recovery codes, which are shown once.
func (s *Service) Enable(ctx context.Context, actor access.Actor, password, code string) ([]string, error) {
	if err := s.access.ConfirmPassword(ctx, actor, "password", password); err != nil {
		return nil, err
	}
	key, err := s.offeredKey(actor)
	if err != nil {
		return nil, err
	}
	codes, hashes := newRecoveryCodes()
	user, err := s.users.Update(ctx, actor, actor.User.ID, func(u *account.User) error {
		if u.SecondFactor != nil {
			return fault.New(fault.Conflict, "This account has a second factor already. Turn it off first.")
		}
		step, ok := stepOf(key.Secret(), normalize(code), s.Now())
		if !ok {
			return fault.Invalid("code", "This is not the code for this key. Add the key to your app, and check the time on your phone.")
		}
		u.SecondFactor = &account.SecondFactor{SealedKey: s.box().Seal([]byte(key.Secret())), LastStep: step, RecoveryHashes: hashes}
		u.SessionEpoch++
		return nil
	})
	if err != nil {
		return nil, record.OrNotFound(err, "user")
	}
	// The factor is on, so the recovery codes must reach the user even if this login ends with the others.
	if err := s.access.RenewSession(ctx, actor, user); err != nil {
		s.Log.Warn("the login that turned on a second factor has ended too", "error", err)
	}
	return codes, nil
}

// Disable turns the actor's second factor off.
func (s *Service) Disable(ctx context.Context, actor access.Actor, password, code string) error {
	return s.change(ctx, actor, password, code, func(u *account.User) { u.SecondFactor = nil })
}

// ReplaceRecoveryCodes returns new recovery codes, and ends the old ones.
func (s *Service) ReplaceRecoveryCodes(ctx context.Context, actor access.Actor, password, code string) ([]string, error) {
	codes, hashes := newRecoveryCodes()
	if err := s.change(ctx, actor, password, code, func(u *account.User) { u.SecondFactor.RecoveryHashes = hashes }); err != nil {
		return nil, err
	}
	return codes, nil
}

// change applies a change for which the actor has to show both factors.
func (s *Service) change(ctx context.Context, actor access.Actor, password, code string, apply func(*account.User)) error {
	if err := s.access.ConfirmPassword(ctx, actor, "password", password); err != nil {
		return err
	}
	_, err := s.spend(ctx, actor, actor.User.ID, code, apply)
	return err
}

// Reset removes the second factor of a user who has lost it, and ends their logins.
func (s *Service) Reset(ctx context.Context, actor access.Actor, userID string) (account.User, error) {
	if err := actor.NeedAdmin(); err != nil {
		return account.User{}, err
	}
	if userID == actor.User.ID {
		return account.User{}, fault.New(fault.Conflict, "You cannot reset your own second factor. Turn it off with a code, or ask another administrator.")
	}
	user, err := s.users.Update(ctx, actor, userID, func(u *account.User) error {
		if u.SecondFactor == nil {
			return noSecondFactor()
		}
		u.SecondFactor = nil
		u.SessionEpoch++
		return nil
	})
	return user, record.OrNotFound(err, "user")
}

func noSecondFactor() error { return fault.New(fault.Conflict, "This account has no second factor.") }
