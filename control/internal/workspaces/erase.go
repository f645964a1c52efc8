package workspaces

import (
	"context"
	"time"

	"waypost/control/internal/jobs"
	"waypost/control/internal/record"
	"waypost/shared/account"
)

// secondPassDelay lets edges ship the last clicks, and requests that were under way finish.
const secondPassDelay = 30 * time.Second

// erasure is the payload of the job that deletes a workspace and all that is in it.
type erasure struct {
	Workspace  string `json:"workspace"`
	SecondPass bool   `json:"second_pass,omitempty"`
}

// StartErasure stores the job that erases a workspace, and begins it. It checks no rights.
func (s *Service) StartErasure(ctx context.Context, id string) error {
	_, err := s.erasures.Start(ctx, erasure{Workspace: id}, jobs.RequestPatience)
	return err
}

// erase ends all access first, so that nothing is added meanwhile. The clicks go last, since analytics may be unavailable.
func (s *Service) erase(ctx context.Context, job erasure) error {
	id, in := job.Workspace, record.ByWorkspace(job.Workspace)
	for _, step := range []func() error{
		func() error {
			return record.DeleteWhere(ctx, s.stores.Tickets, in, func(t account.Ticket) (string, bool) { return t.ID, true })
		},
		func() error {
			return record.DeleteWhere(ctx, s.stores.Shares, in, func(share account.Share) (string, bool) { return share.ID, true })
		},
		func() error {
			return record.DeleteWhere(ctx, s.stores.APIKeys, in, func(k account.APIKey) (string, bool) { return k.ID, true })
		},
		func() error {
			return record.DeleteWhere(ctx, s.stores.Members, in, func(m account.Member) (string, bool) { return account.MemberID(id, m.User), true })
		},
		func() error { return s.webhooks.Erase(ctx, id) },
		func() error { return s.links.ChangeEach(ctx, id, s.links.Remove) },
		func() error { return s.rooms.DeleteAll(ctx, id) },
		func() error { return s.links.EraseUTMTemplates(ctx, id) },
		func() error { return record.IgnoreNotFound(s.stores.Logos.Delete(ctx, id)) },
		func() error { return s.polls.DeleteAll(ctx, id) },
		func() error { return s.domains.Leave(ctx, id) },
		func() error { return record.IgnoreNotFound(s.stores.Workspaces.Delete(ctx, id)) },
		func() error { return s.audit.Erase(ctx, id) },
		func() error { return s.stores.Analytics.EraseWorkspace(ctx, id) },
	} {
		if err := step(); err != nil {
			return err
		}
	}
	if job.SecondPass {
		return nil
	}
	return s.erasures.Add(ctx, erasure{Workspace: id, SecondPass: true}, secondPassDelay)
}
