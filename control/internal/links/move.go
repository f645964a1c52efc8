package links

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"waypost/control/internal/access"
	"waypost/control/internal/audit"
	"waypost/control/internal/record"
	"waypost/shared/account"
	"waypost/shared/click"
	"waypost/shared/fault"
	"waypost/shared/link"
	"waypost/shared/store"
)

// moveClicksTimeout bounds each wait for analytics, so that a move has ended when its job is due.
const moveClicksTimeout = 5 * time.Second

// move is the payload of the job that leaves a link's clicks with the workspace that has the link, however far its move got.
type move struct {
	Link string    `json:"link"`
	Name link.Name `json:"name"`
	From string    `json:"from"`
	To   string    `json:"to"`
}

// Move gives a link, with its clicks, to another workspace. The actor must own the first, which loses the link for good, and edit the second.
func (s *Service) Move(ctx context.Context, actor access.Actor, id, workspace string) (Link, error) {
	l, err := s.moveLink(ctx, actor, id, workspace)
	if err != nil {
		return Link{}, err
	}
	return s.withCount(ctx, l)
}

func (s *Service) moveLink(ctx context.Context, actor access.Actor, id, workspace string) (link.Link, error) {
	var was, next link.Link
	err := record.RetryStale(ctx, func() (err error) {
		if was, err = s.Authorized(ctx, actor, id, account.Owner); err != nil {
			return err
		}
		next = was
		if workspace != "" && workspace == was.Workspace {
			return nil
		}
		if err := s.checkMove(ctx, actor, &was, workspace); err != nil {
			return err
		}
		next.Workspace, next.Revision = workspace, was.Revision+1
		done, err := s.takeTurnFor(ctx, next)
		if err != nil {
			return err
		}
		defer done()
		if err := only(s.refuseNesting(ctx, []*link.Link{&next})); err != nil {
			return err
		}
		return s.storeMove(ctx, actor, was, next)
	})
	if err == nil && was.Workspace != next.Workspace {
		err = cmp.Or(s.report(ctx, Deleted, was), s.report(ctx, Created, next))
	}
	return next, err
}

func (s *Service) checkMove(ctx context.Context, actor access.Actor, l *link.Link, workspace string) error {
	if workspace == "" {
		return fault.Invalid("workspace", "Give the id of the workspace that gets the link.").OnPages("Choose the workspace that gets the link.")
	}
	if err := s.access.Authorize(ctx, actor, access.Owner{Workspace: workspace}, account.Editor, "workspace"); err != nil {
		return err
	}
	if l.Blocked {
		return fault.New(fault.Forbidden, "An administrator has blocked this link, so it cannot be moved.")
	}
	if blocked, err := s.WorkspaceBlocked(ctx, l.Workspace); err != nil {
		return err
	} else if blocked {
		return fault.New(fault.Forbidden, "An administrator has blocked this workspace, so its links cannot be moved.")
	}
	hosts, err := s.domains.Hosts(ctx)
	if err != nil {
		return err
	}
	if _, err = s.domains.OwnedBy(ctx, hosts, workspace, l.Domain); fault.Is(err, fault.InvalidRequest) {
		return fault.Invalid("workspace", "The link is on %s, which is not a domain of that workspace. Put the link on the default domain first, or ask an administrator to share the domain.", l.Domain)
	}
	return err
}

// WorkspaceBlocked reports whether a workspace is blocked with one of its members. That block may not have reached each link yet.
func (s *Service) WorkspaceBlocked(ctx context.Context, workspace string) (bool, error) {
	members, err := s.stores.Members.All(ctx, record.ByWorkspace(workspace))
	for i := 0; i < len(members) && err == nil; i++ {
		var user account.User
		user, err = s.stores.Users.Get(ctx, members[i].User)
		if err = record.IgnoreNotFound(err); slices.Contains(user.BlockedWorkspaces(), workspace) {
			return true, nil
		}
	}
	return false, err
}

// storeMove moves the clicks before the link, so that erasing the old workspace can at no moment take those of a link that has left it.
func (s *Service) storeMove(ctx context.Context, actor access.Actor, was, next link.Link) error {
	job := move{Link: was.ID, Name: was.Name, From: was.Workspace, To: next.Workspace}
	if err := s.moves.Add(ctx, job, moveClicksTimeout+2*store.WriteDeadline); err != nil {
		return err
	}
	if err := s.moveClicks(ctx, click.Move{Link: job.Link, From: job.From, To: job.To}); err != nil {
		return err
	}
	err := s.replaceAs(ctx, actor, was, next, audit.Updated(withWorkspace(&was), withWorkspace(&next)).As("moved"))
	// This undoes a move that failed, and overrules the job of an earlier one that ran meanwhile.
	if err := s.settleMove(ctx, job); err != nil {
		s.Log.Warn("the clicks of a moved link are left to its job", "link", job.Link, "error", err)
	}
	return err
}

func withWorkspace(l *link.Link) audit.Snapshot {
	snapshot := audit.OfLink(l)
	snapshot.Fields = append(snapshot.Fields, audit.Value("workspace", l.Workspace))
	return snapshot
}

func (s *Service) moveClicks(ctx context.Context, m click.Move) error {
	ctx, cancel := context.WithTimeout(ctx, moveClicksTimeout)
	defer cancel()
	return s.stores.Analytics.Move(ctx, m)
}

// settleMove tells analytics where the catalog has the link, until that is the same after the telling as before.
func (s *Service) settleMove(ctx context.Context, job move) error {
	for told := ""; ; {
		owner, err := s.whereIs(ctx, job)
		if err != nil || owner == "" || owner == told {
			return err
		}
		for _, former := range []string{job.From, job.To} {
			if former == owner {
				continue
			}
			if err := s.moveClicks(ctx, click.Move{Link: job.Link, From: former, To: owner}); err != nil {
				return err
			}
		}
		told = owner
	}
}

// whereIs returns the workspace of a link, also of a deleted one that still has its name, or else "".
func (s *Service) whereIs(ctx context.Context, job move) (string, error) {
	l, err := s.stores.Links.Get(ctx, job.Link)
	if !errors.Is(err, store.ErrNotFound) {
		return l.Workspace, err
	}
	holders, err := s.stores.Keys.Resolve(ctx, []link.Name{job.Name})
	if err != nil || holders[0].Link == nil || holders[0].Link.ID != job.Link {
		return "", err
	}
	return holders[0].Link.Workspace, nil
}
