package workspaces

import (
	"context"
	"strings"

	"waypost/control/internal/access"
	"waypost/control/internal/audit"
	"waypost/control/internal/input"
	"waypost/control/internal/record"
	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/link"
)

// longestLifetime is the most characters of a default lifetime, which is stored as it is written.
const longestLifetime = 16

// Input is the changes to a workspace. An empty default gives way to the server's.
type Input struct {
	Name, DefaultDomain, DefaultLifetime input.Field[string]
}

// Edit changes a workspace that the actor owns. Its links keep their domains and expiries.
func (s *Service) Edit(ctx context.Context, actor access.Actor, id string, in Input) (Workspace, error) {
	if err := s.access.Authorize(ctx, actor, access.Owner{Workspace: id}, account.Owner, "workspace"); err != nil {
		return Workspace{}, err
	}
	if err := s.clean(ctx, id, &in); err != nil {
		return Workspace{}, err
	}
	w, err := audit.Logged(s.audit, s.stores.Workspaces, audit.OfWorkspace).Update(ctx, actor, id, func(w *account.Workspace) error {
		in.Name.ApplyTo(&w.Name)
		in.DefaultDomain.ApplyTo(&w.DefaultDomain)
		in.DefaultLifetime.ApplyTo(&w.DefaultLifetime)
		return nil
	})
	return Workspace{Workspace: w, Role: account.Owner, Own: id == actor.User.Workspace}, record.OrNotFound(err, "workspace")
}

// clean checks an input, and puts it in its stored form.
func (s *Service) clean(ctx context.Context, workspace string, in *Input) (err error) {
	if in.Name.Set {
		if in.Name.Value, err = input.Text("name", in.Name.Value, input.MaxName); err != nil {
			return err
		}
	}
	lifetime := strings.ToLower(strings.TrimSpace(in.DefaultLifetime.Value))
	if _, err := link.ParseSpan(lifetime); (err != nil || len(lifetime) > longestLifetime) && lifetime != "" && lifetime != account.Never {
		return fault.Invalid("default_lifetime", "Write the lifetime as a whole number and s, m, h or d, such as 30d, up to 100 years, or as never.")
	}
	in.DefaultLifetime.Value = lifetime
	hosts, err := s.domains.Hosts(ctx)
	if err != nil {
		return err
	}
	in.DefaultDomain.Value, err = s.domains.OwnedBy(ctx, hosts, workspace, in.DefaultDomain.Value)
	if fault.Is(err, fault.InvalidRequest) {
		return fault.From(err).On("default_domain")
	}
	return err
}
