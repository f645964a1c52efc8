package logins

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"waypost/control/internal/access"
	"waypost/control/internal/audit"
	"waypost/control/internal/record"
	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/secret"
)

// maxListed bounds the list of a user whose script logs in at every run. EndOthers reaches the rest.
const maxListed = 200

// Login is a session as its user sees it.
type Login struct {
	account.Session
	ID string
	// Browser is a short name, such as "Firefox on Windows".
	Browser string
	// Current marks the session that asked.
	Current bool

	hash string
}

// List returns the actor's logins, the most recently used first.
func (s *Service) List(ctx context.Context, actor access.Actor) ([]Login, error) {
	if err := actor.NeedLogin(); err != nil {
		return nil, err
	}
	stored, err := s.stores.Sessions.List(ctx, actor.User.ID, maxListed)
	var logins []Login
	for _, session := range stored {
		if session.Epoch == actor.User.SessionEpoch {
			session.Method = cmp.Or(session.Method, account.ByPassword)
			logins = append(logins, Login{
				Session: session.Session, ID: secret.Hash(session.Hash)[:20], Browser: s.browserOf(session.UserAgent),
				Current: session.Hash == actor.SessionHash(), hash: session.Hash,
			})
		}
	}
	slices.SortStableFunc(logins, func(a, b Login) int { return b.UsedAt.Compare(a.UsedAt) })
	return logins, err
}

func (s *Service) browserOf(header string) string {
	agent := s.agents().Parse(header)
	switch {
	case agent.Browser() == "":
		product, _, _ := strings.Cut(header, " ")
		return cmp.Or(product, "Unknown program")
	case agent.OS() == "":
		return string(agent.Browser())
	}
	return string(agent.Browser()) + " on " + string(agent.OS())
}

// End ends one of the actor's logins at once.
func (s *Service) End(ctx context.Context, actor access.Actor, id string) error {
	logins, err := s.List(ctx, actor)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(logins, func(l Login) bool { return l.ID == id })
	if i < 0 {
		return record.NotFound("login")
	}
	return s.audit.Around(ctx, actor, func() error { return s.stores.Sessions.Delete(ctx, logins[i].hash) },
		audit.Did("login_ended", audit.AboutUser(actor.User.ID, audit.Value("began_at", logins[i].CreatedAt))))
}

// EndOthers ends all logins of the actor but the present one, also those that are not listed.
func (s *Service) EndOthers(ctx context.Context, actor access.Actor) error {
	if err := actor.NeedLogin(); err != nil {
		return err
	}
	return s.audit.Around(ctx, actor, func() error {
		user, err := s.stores.Users.Update(ctx, actor.User.ID, func(u *account.User) error {
			// Else a login that was ended meanwhile would be renewed.
			if u.SessionEpoch != actor.User.SessionEpoch {
				return fault.New(fault.Unauthorized, "This login has just ended. Log in again.")
			}
			u.SessionEpoch++
			return nil
		})
		if err != nil {
			return record.OrNotFound(err, "user")
		}
		return s.access.RenewSession(ctx, actor, user)
	}, audit.Did("other_logins_ended", audit.AboutUser(actor.User.ID)))
}
