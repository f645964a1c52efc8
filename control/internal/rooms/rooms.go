// Package rooms creates, edits, presents and deletes rooms. A room's questions are polls, which follow the room. The audience goes to the edge.
package rooms

import (
	"context"
	"time"

	"waypost/control/internal/access"
	"waypost/control/internal/aliases"
	"waypost/control/internal/audit"
	"waypost/control/internal/config"
	"waypost/control/internal/edgecache"
	"waypost/control/internal/input"
	"waypost/control/internal/jobs"
	"waypost/control/internal/paging"
	"waypost/control/internal/polls"
	"waypost/control/internal/record"
	"waypost/control/internal/release"
	"waypost/shared/account"
	"waypost/shared/ballotbox"
	"waypost/shared/fault"
	"waypost/shared/link"
	"waypost/shared/room"
	"waypost/shared/store"
)

// Service manages rooms.
type Service struct {
	*config.Settings
	stores   stores
	access   *access.Service
	audit    *audit.Service
	edges    *edgecache.Notifier
	aliases  *aliases.Service
	polls    *polls.Service
	release  *release.Service
	ballots  ballotbox.Box
	settling jobs.Kind[settlement]
}

type stores struct {
	Keys      store.Keys
	Rooms     store.Rooms
	Polls     store.Polls
	Audiences store.Audiences
}

// New returns the service of one installation.
func New(settings *config.Settings, all store.Stores, queue *jobs.Queue, access *access.Service, audit *audit.Service, edges *edgecache.Notifier, aliases *aliases.Service, polls *polls.Service, release *release.Service) *Service {
	own := stores{all.Keys, all.Rooms, all.Polls, all.Audiences}
	s := &Service{Settings: settings, stores: own, access: access, audit: audit, edges: edges, aliases: aliases, polls: polls, release: release, ballots: ballotbox.New(all)}
	s.settling = jobs.Register(queue, "settle_room", s.settle)
	return s
}

// Input is a new room, or the changes to one.
type Input struct {
	Title, Alias, Domain input.Field[string]
	Expiry               input.Expiry
}

func ownerOf(r *room.Room) access.Owner {
	return access.Owner{Workspace: r.Workspace, ManageHash: r.ManageHash}
}

func (s *Service) applyInput(ctx context.Context, r *room.Room, in Input) (err error) {
	in.Title.ApplyTo(&r.Title)
	if r.Title, err = input.Text("title", r.Title, room.MaxTitle); err != nil {
		return err
	}
	if r.ExpiresAt, err = in.Expiry.Resolve(r.ExpiresAt, s.Now(), s.access.LatestExpiry(ownerOf(r), r.CreatedAt)); err != nil {
		return err
	}
	r.Address, err = s.aliases.Parse(ctx, ownerOf(r), r.Address, in.Alias, in.Domain)
	return err
}

// authorized returns a room over which the actor has at least the role.
func (s *Service) authorized(ctx context.Context, actor access.Actor, id string, role account.Role) (room.Room, error) {
	if err := actor.NeedToken(); err != nil {
		return room.Room{}, err
	}
	r, err := s.stores.Rooms.Get(ctx, id)
	if err != nil {
		return r, record.OrNotFound(err, "room")
	}
	return r, s.access.Authorize(ctx, actor, ownerOf(&r), role, "room")
}

// Claim moves a room that was made without an account into the actor's workspace, where it does not expire, and ends its manage token.
func (s *Service) Claim(ctx context.Context, actor access.Actor, id, manageToken string) (Room, error) {
	if err := actor.Need(account.Editor); err != nil {
		return Room{}, err
	}
	if manageToken == "" {
		return Room{}, fault.Invalid("manage_token", "Give the manage token of the room.")
	}
	return s.answer(ctx, change{actor: &actor, read: s.asEditor(ctx, access.WithManageToken(manageToken), id), apply: func(r *room.Room) error {
		r.Workspace, r.ManageHash, r.ExpiresAt = actor.Workspace, "", time.Time{}
		return nil
	}})
}

// Block blocks or unblocks a room. It is for administrators.
func (s *Service) Block(ctx context.Context, actor access.Actor, id string, blocked bool) error {
	if err := actor.NeedAdmin(); err != nil {
		return err
	}
	_, err := s.write(ctx, change{actor: &actor, read: s.stored(ctx, id), apply: func(r *room.Room) error {
		r.SetBlock(link.DirectBlock, blocked)
		return nil
	}})
	return record.OrNotFound(err, "room")
}

// Delete deletes a room with its questions and their votes, if its revision meets the condition.
func (s *Service) Delete(ctx context.Context, actor access.Actor, id string, condition input.IfMatch) error {
	return record.RetryStale(ctx, func() error {
		r, err := s.authorized(ctx, actor, id, account.Editor)
		if err != nil {
			return err
		}
		if err := condition.Check(r.Revision, "room"); err != nil {
			return err
		}
		return s.audit.Around(ctx, actor, func() error { return s.remove(ctx, r) }, audit.Deleted(snapshot(&r)))
	})
}

// DeleteAll deletes a workspace's rooms. It checks no rights.
func (s *Service) DeleteAll(ctx context.Context, workspace string) error {
	return s.each(ctx, workspace, func(r room.Room) error { return s.delete(ctx, r.ID) })
}

// ChangeEach applies a change to each of a workspace's rooms. It checks no rights.
func (s *Service) ChangeEach(ctx context.Context, workspace string, apply func(*room.Room)) error {
	return s.each(ctx, workspace, func(r room.Room) error {
		_, err := s.write(ctx, change{read: s.stored(ctx, r.ID), apply: func(r *room.Room) error { apply(r); return nil }})
		return record.IgnoreNotFound(err)
	})
}

func (s *Service) each(ctx context.Context, workspace string, visit func(room.Room) error) error {
	for page := (store.Page{Limit: paging.MaxSize}); ; {
		rooms, err := s.stores.Rooms.List(ctx, workspace, page)
		if err != nil || len(rooms) == 0 {
			return err
		}
		for _, r := range rooms {
			page.After = store.Position{CreatedAt: r.CreatedAt, ID: r.ID}
			if err := visit(r); err != nil {
				return err
			}
		}
	}
}
