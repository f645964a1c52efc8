package secondfactor

import (
	"context"
	"errors"

	"waypost/control/internal/access"
	"waypost/control/internal/audit"
	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/store"
)

// Required tells an administrator whether logins with a password need a second factor.
func (s *Service) Required(ctx context.Context, actor access.Actor) (bool, error) {
	if err := actor.NeedAdmin(); err != nil {
		return false, err
	}
	s.access.ForgetLoginPolicy()
	policy, err := s.access.LoginPolicy(ctx)
	return policy.RequireSecondFactor, err
}

// Require demands a second factor of all logins with a password, present ones too, or lifts that demand.
func (s *Service) Require(ctx context.Context, actor access.Actor, required bool) error {
	if err := actor.NeedAdmin(); err != nil {
		return err
	}
	if required && actor.LacksSecondFactor() {
		return fault.New(fault.Conflict, "Set up your own second factor first.")
	}
	// The default is stored first, so that each change is an update.
	if err := s.policy.Insert(ctx, account.LoginPolicy{}); err != nil && !errors.Is(err, store.ErrExists) {
		return err
	}
	defer s.access.ForgetLoginPolicy()
	_, err := audit.Logged(s.audit, s.policy, describePolicy).Update(ctx, actor, account.LoginPolicyID, func(p *account.LoginPolicy) error {
		p.RequireSecondFactor = required
		return nil
	})
	return err
}

func describePolicy(p account.LoginPolicy) audit.Snapshot {
	return audit.Snapshot{Type: "login_policy", ID: account.LoginPolicyID, Name: "Sign-in", Admin: true, Fields: []audit.Field{
		audit.Value("require_second_factor", p.RequireSecondFactor),
	}}
}
