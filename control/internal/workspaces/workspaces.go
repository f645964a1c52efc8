// Package workspaces manages workspaces with their members, invitations, API keys and logos.
package workspaces

import (
	"context"
	"errors"

	"waypost/control/internal/access"
	"waypost/control/internal/audit"
	"waypost/control/internal/config"
	"waypost/control/internal/domains"
	"waypost/control/internal/fairqueue"
	"waypost/control/internal/input"
	"waypost/control/internal/jobs"
	"waypost/control/internal/links"
	"waypost/control/internal/paging"
	"waypost/control/internal/polls"
	"waypost/control/internal/record"
	"waypost/control/internal/rooms"
	"waypost/control/internal/tickets"
	"waypost/control/internal/webhooks"
	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/secret"
	"waypost/shared/store"
)

// Service manages workspaces.
type Service struct {
	*config.Settings
	stores   stores
	access   *access.Service
	audit    *audit.Service
	tickets  *tickets.Service
	domains  *domains.Service
	links    *links.Service
	polls    *polls.Service
	rooms    *rooms.Service
	webhooks *webhooks.Service
	erasures jobs.Kind[erasure]
	// uploads bounds the logos that are decoded at once.
	uploads *fairqueue.Queue[struct{}]
}

type stores struct {
	Workspaces store.Table[account.Workspace]
	Members    store.Table[account.Member]
	Users      store.Table[account.User]
	APIKeys    store.Table[account.APIKey]
	Tickets    store.Table[account.Ticket]
	Logos      store.Table[account.Logo]
	Shares     store.Table[account.Share]
	Analytics  store.Analytics
}

// New returns the service of one installation.
func New(settings *config.Settings, all store.Stores, queue *jobs.Queue, access *access.Service, audit *audit.Service, tickets *tickets.Service, domains *domains.Service, links *links.Service, polls *polls.Service, rooms *rooms.Service, webhooks *webhooks.Service) *Service {
	own := stores{all.Workspaces, all.Members, all.Users, all.APIKeys, all.Tickets, all.Logos, all.Shares, all.Analytics}
	s := &Service{Settings: settings, stores: own, access: access, audit: audit, tickets: tickets, domains: domains, links: links, polls: polls, rooms: rooms, webhooks: webhooks}
	s.uploads = fairqueue.New[struct{}](1, maxUploadWait)
	s.erasures = jobs.Register(queue, "erase_workspace", s.erase)
	return s
}

const maxWorkspaces = 100

// Workspace is a workspace as one member sees it.
type Workspace struct {
	account.Workspace
	Role account.Role
	// Own says that it came with the user's account, and is their default.
	Own bool
}

// List lists the actor's workspaces, their own first. An API key has only the one that it acts in.
func (s *Service) List(ctx context.Context, actor access.Actor) ([]Workspace, error) {
	if err := actor.Need(account.Viewer); err != nil {
		return nil, err
	}
	members := []account.Member{{Workspace: actor.Workspace, Role: actor.Role}}
	if actor.LoggedIn() {
		var err error
		if members, err = s.stores.Members.All(ctx, record.ByUser(actor.User.ID)); err != nil {
			return nil, err
		}
	}
	return s.ofMemberships(ctx, members, actor.User.Workspace)
}

func (s *Service) ofMemberships(ctx context.Context, members []account.Member, ownID string) ([]Workspace, error) {
	var own, others []Workspace
	for _, m := range members {
		switch w, err := s.stores.Workspaces.Get(ctx, m.Workspace); {
		case errors.Is(err, store.ErrNotFound): // being deleted
		case err != nil:
			return nil, err
		case w.ID == ownID:
			own = append(own, Workspace{Workspace: w, Role: m.Role, Own: true})
		default:
			others = append(others, Workspace{Workspace: w, Role: m.Role})
		}
	}
	return append(own, others...), nil
}

// Create makes a workspace that the actor owns.
func (s *Service) Create(ctx context.Context, actor access.Actor, name string) (_ Workspace, err error) {
	if err := actor.NeedLogin(); err != nil {
		return Workspace{}, err
	}
	w := account.Workspace{ID: secret.NewID(), CreatedAt: s.Now()}
	if w.Name, err = input.Text("name", name, input.MaxName); err != nil {
		return Workspace{}, err
	}
	if err := s.checkWorkspaceLimit(ctx, actor.User.ID); err != nil {
		return Workspace{}, err
	}
	err = s.audit.Around(ctx, actor, func() error { return s.Insert(ctx, w, actor.User.ID) }, audit.Created(audit.OfWorkspace(w)))
	return Workspace{Workspace: w, Role: account.Owner}, err
}

func (s *Service) checkWorkspaceLimit(ctx context.Context, userID string) error {
	return record.CheckLimit(ctx, s.stores.Members, record.ByUser(userID), maxWorkspaces, "workspaces for one account")
}

// Insert stores a workspace and its first owner. It checks no rights.
func (s *Service) Insert(ctx context.Context, w account.Workspace, ownerID string) error {
	if err := s.stores.Workspaces.Insert(ctx, w); err != nil {
		return err
	}
	return s.stores.Members.Insert(ctx, account.Member{Workspace: w.ID, User: ownerID, Role: account.Owner, CreatedAt: w.CreatedAt})
}

// Delete deletes a workspace that the actor owns, with all that is in it.
func (s *Service) Delete(ctx context.Context, actor access.Actor, id string) error {
	if err := s.access.Authorize(ctx, actor, access.Owner{Workspace: id}, account.Owner, "workspace"); err != nil {
		return err
	}
	switch holder, err := s.holderOf(ctx, id); {
	case err != nil:
		return err
	case holder != "":
		return fault.New(fault.Conflict, "This workspace came with an account, and is deleted only with it.")
	}
	w, err := s.stores.Workspaces.Get(ctx, id)
	if err != nil {
		return record.OrNotFound(err, "workspace")
	}
	// The workspace's own log goes with it.
	subject := audit.OfWorkspace(w)
	subject.Name, subject.Workspace = w.Name, ""
	return s.audit.Around(ctx, actor, func() error { return s.StartErasure(ctx, id) }, audit.Deleted(subject).ByAdmin())
}

// holderOf returns the id of the user whose own workspace this is, or "".
func (s *Service) holderOf(ctx context.Context, workspace string) (string, error) {
	users, err := s.stores.Users.Find(ctx, record.ByWorkspace(workspace), "", 1)
	if err != nil || len(users) == 0 {
		return "", err
	}
	return users[0].ID, nil
}

// ListAll lists every workspace, oldest first.
func (s *Service) ListAll(ctx context.Context, actor access.Actor, p paging.Request) (paging.Page[account.Workspace], error) {
	if err := actor.NeedAdmin(); err != nil {
		return paging.Page[account.Workspace]{}, err
	}
	return paging.OfTable(ctx, s.stores.Workspaces, p, func(w account.Workspace) string { return w.ID })
}
