package access

import (
	"context"
	"time"

	"waypost/control/internal/record"
	"waypost/shared/account"
)

// policyLife is how long a control caches the policy. That spares most requests a read of the catalog.
const policyLife = time.Second

type cachedPolicy struct {
	account.LoginPolicy
	readAt time.Time
}

// LoginPolicy returns what the administrators demand of logins. A change at another control shows within a second.
func (s *Service) LoginPolicy(ctx context.Context) (account.LoginPolicy, error) {
	now, cached := s.Now(), s.policy.Load()
	if cached != nil && now.Sub(cached.readAt).Abs() < policyLife {
		return cached.LoginPolicy, nil
	}
	policy, err := s.stores.Policy.Get(ctx, account.LoginPolicyID)
	if err = record.IgnoreNotFound(err); err == nil {
		s.policy.CompareAndSwap(cached, &cachedPolicy{policy, now})
	}
	return policy, err
}

// ForgetLoginPolicy makes this control read the policy again, after a change.
func (s *Service) ForgetLoginPolicy() { s.policy.Store(&cachedPolicy{}) }

// LacksSecondFactor reports whether the actor's login rests on a password alone. A provider is trusted to ask for its own.
func (a Actor) LacksSecondFactor() bool {
	return a.User.SecondFactor == nil && a.session.Method != account.BySingleSignOn
}
