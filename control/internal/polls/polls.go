// Package polls creates, edits, closes, resets and deletes polls. Votes go to the edge.
package polls

import (
	"cmp"
	"context"
	"time"

	"waypost/control/internal/access"
	"waypost/control/internal/aliases"
	"waypost/control/internal/audit"
	"waypost/control/internal/config"
	"waypost/control/internal/edgecache"
	"waypost/control/internal/input"
	"waypost/control/internal/paging"
	"waypost/control/internal/record"
	"waypost/control/internal/release"
	"waypost/shared/account"
	"waypost/shared/ballotbox"
	"waypost/shared/fault"
	"waypost/shared/link"
	"waypost/shared/poll"
	"waypost/shared/store"
)

// Service manages polls.
type Service struct {
	*config.Settings
	stores   stores
	access   *access.Service
	audit    *audit.Service
	edges    *edgecache.Notifier
	release  *release.Service
	aliases  *aliases.Service
	ballots  ballotbox.Box
	observer Observer
}

type stores struct {
	Polls       store.Polls
	PollInvites store.Table[poll.Invites]
	PollRuns    store.Table[poll.Run]
	Rooms       store.Rooms
	Tallies     store.Tallies
}

// New returns the service of one installation.
func New(settings *config.Settings, all store.Stores, access *access.Service, audit *audit.Service, edges *edgecache.Notifier, release *release.Service, aliases *aliases.Service) *Service {
	own := stores{all.Polls, all.PollInvites, all.PollRuns, all.Rooms, all.Tallies}
	return &Service{Settings: settings, stores: own, access: access, audit: audit, edges: edges, release: release, aliases: aliases, ballots: ballotbox.New(all)}
}

// Input is a new poll, or the changes to one. A zero Value that is Set restores the default.
type Input struct {
	Title   input.Field[string]
	Options input.Field[[]string]
	Correct input.Field[[]int]
	// Waiting makes a new poll take no votes until it is started.
	Waiting bool
	// Settings, if not nil, changes the settings. They are validated afterwards.
	Settings func(*poll.Settings)
	ClosesAt input.Field[time.Time]
	Expiry   input.Expiry
	// Alias and Domain are where the poll is found, besides its id.
	Alias, Domain input.Field[string]

	// IfMatch is the condition of an edit.
	IfMatch input.IfMatch
}

func ownerOf(p *poll.Poll) access.Owner {
	return access.Owner{Workspace: p.Workspace, ManageHash: p.ManageHash}
}

// applyInput returns p with the input applied and checked, in its stored form.
func (s *Service) applyInput(p poll.Poll, in Input) (_ poll.Poll, err error) {
	// A poll that was made under a higher limit can still be edited.
	now, deadline, maxOptions := s.Now(), p.ClosesAt, max(s.PollMaxOptions, len(p.Options))
	in.Title.ApplyTo(&p.Title)
	in.Options.ApplyTo(&p.Options)
	in.Correct.ApplyTo(&p.Correct)
	if in.Settings != nil {
		in.Settings(&p.Settings)
	}
	in.ClosesAt.ApplyTo(&p.ClosesAt)
	if p.ExpiresAt, err = in.Expiry.Resolve(p.ExpiresAt, now, s.access.LatestExpiry(ownerOf(&p), p.CreatedAt)); err != nil {
		return p, err
	}
	if err := p.Clean(maxOptions); err != nil {
		return p, err
	}
	if !p.ClosesAt.IsZero() && !p.ClosesAt.Equal(deadline) && (!p.ClosesAt.After(now) || p.ClosesAt.Year() > input.LastYear) {
		return p, fault.Invalid("closes_at", "The deadline must be in the future, and before the year %d.", input.LastYear+1)
	}
	return p, nil
}

// authorized returns a poll over which the actor has at least the role.
func (s *Service) authorized(ctx context.Context, actor access.Actor, id string, role account.Role) (poll.Poll, error) {
	if err := actor.NeedToken(); err != nil {
		return poll.Poll{}, err
	}
	p, err := s.stores.Polls.Get(ctx, id)
	if err != nil {
		return p, record.OrNotFound(err, "poll")
	}
	return p, s.access.Authorize(ctx, actor, ownerOf(&p), role, "poll")
}

// Edit changes the fields that are set. Those that give ballots their meaning are frozen by the first vote.
func (s *Service) Edit(ctx context.Context, actor access.Actor, id string, in Input) (Poll, error) {
	return s.edit(ctx, actor, id, func(p *poll.Poll) error {
		if err := in.IfMatch.Check(p.Revision, "poll"); err != nil {
			return err
		}
		next, err := s.applyInput(*p, in)
		if err != nil {
			return err
		}
		if next.Address, err = s.aliases.Parse(ctx, ownerOf(p), p.Address, in.Alias, in.Domain); err != nil {
			return err
		}
		if err := checkEditInRoom(p, &next); err != nil {
			return err
		}
		*p = next
		return nil
	})
}

// Close ends the voting. Once it has returned, no vote counts and the final tally is archived.
func (s *Service) Close(ctx context.Context, actor access.Actor, id string) (Poll, error) {
	p, err := s.edit(ctx, actor, id, func(p *poll.Poll) error {
		if p.ClosedAt.IsZero() {
			p.ClosedAt = s.Now()
		}
		return checkNotInRoom(p)
	})
	if err != nil {
		return Poll{}, err
	}
	return p, s.ballots.ArchiveOne(ctx, p.TallyID())
}

// Reopen lets a closed poll take votes again. An open poll stays as it is.
func (s *Service) Reopen(ctx context.Context, actor access.Actor, id string) (Poll, error) {
	return s.edit(ctx, actor, id, func(p *poll.Poll) error { return cmp.Or(checkNotInRoom(p), p.Reopen(s.Now())) })
}

// Claim moves a poll that was made without an account into the actor's workspace, and ends its manage token.
func (s *Service) Claim(ctx context.Context, actor access.Actor, id, manageToken string) (Poll, error) {
	if err := actor.Need(account.Editor); err != nil {
		return Poll{}, err
	}
	if manageToken == "" {
		return Poll{}, fault.Invalid("manage_token", "Give the manage token of the poll.")
	}
	p, err := s.changeAs(ctx, actor, s.asEditor(ctx, access.WithManageToken(manageToken), id), func(p *poll.Poll) error {
		p.Workspace, p.ManageHash = actor.Workspace, ""
		return checkNotInRoom(p)
	})
	if err != nil {
		return Poll{}, err
	}
	return s.withCount(ctx, p), nil
}

// Block takes a poll away from the public, or gives it back. It is for administrators.
func (s *Service) Block(ctx context.Context, actor access.Actor, id string, blocked bool) error {
	if err := actor.NeedAdmin(); err != nil {
		return err
	}
	read := func() (poll.Poll, error) {
		p, err := s.stores.Polls.Get(ctx, id)
		return p, record.OrNotFound(err, "poll")
	}
	_, err := s.changeAs(ctx, actor, read, func(p *poll.Poll) error {
		p.SetBlock(link.DirectBlock, blocked)
		return nil
	})
	return err
}

// edit changes a poll that the actor may edit, and returns it with its voters.
func (s *Service) edit(ctx context.Context, actor access.Actor, id string, change func(*poll.Poll) error) (Poll, error) {
	p, err := s.changeAs(ctx, actor, s.asEditor(ctx, actor, id), change)
	if err != nil {
		return Poll{}, err
	}
	return s.withCount(ctx, p), nil
}

func (s *Service) asEditor(ctx context.Context, actor access.Actor, id string) func() (poll.Poll, error) {
	return func() (poll.Poll, error) { return s.authorized(ctx, actor, id, account.Editor) }
}

// Delete deletes a poll, if its revision meets the condition. The empty condition always holds.
func (s *Service) Delete(ctx context.Context, actor access.Actor, id string, condition input.IfMatch) error {
	return record.RetryStale(ctx, func() error {
		p, err := s.authorized(ctx, actor, id, account.Editor)
		if err != nil {
			return err
		}
		if err := cmp.Or(checkNotInRoom(&p), condition.Check(p.Revision, "poll")); err != nil {
			return err
		}
		return s.audit.Around(ctx, actor, func() error { return s.release.DeletePoll(ctx, p) }, audit.Deleted(audit.OfPoll(&p)))
	})
}

// DeleteAll deletes a workspace's polls. It checks no rights.
func (s *Service) DeleteAll(ctx context.Context, workspace string) error {
	return s.ChangeEach(ctx, workspace, s.release.DeletePoll)
}

// ChangeEach passes the newest state of each of a workspace's polls to change.
func (s *Service) ChangeEach(ctx context.Context, workspace string, change func(context.Context, poll.Poll) error) error {
	for page := (store.Page{Limit: paging.MaxSize}); ; {
		polls, err := s.stores.Polls.List(ctx, workspace, page)
		if err != nil || len(polls) == 0 {
			return err
		}
		for i := range polls {
			page.After = store.Position{CreatedAt: polls[i].CreatedAt, ID: polls[i].ID}
			err := record.RetryStale(ctx, func() error {
				p, err := s.stores.Polls.Get(ctx, page.After.ID)
				if err != nil {
					return record.IgnoreNotFound(err)
				}
				return change(ctx, p)
			})
			if err != nil {
				return err
			}
		}
	}
}

// ArchiveTallies copies the live tallies that have changed to the catalog.
func (s *Service) ArchiveTallies(ctx context.Context) error { return s.ballots.Archive(ctx) }
