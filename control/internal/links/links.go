// Package links creates, edits, lists and deletes short links.
package links

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"sync/atomic"
	"time"

	"waypost/control/internal/access"
	"waypost/control/internal/audit"
	"waypost/control/internal/batch"
	"waypost/control/internal/config"
	"waypost/control/internal/domains"
	"waypost/control/internal/edgecache"
	"waypost/control/internal/fairqueue"
	"waypost/control/internal/input"
	"waypost/control/internal/jobs"
	"waypost/control/internal/record"
	"waypost/control/internal/release"
	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/link"
	"waypost/shared/secret"
	"waypost/shared/store"
)

// Service manages links.
type Service struct {
	*config.Settings
	stores      stores
	access      *access.Service
	audit       *audit.Service
	edges       *edgecache.Notifier
	domains     *domains.Service
	release     *release.Service
	moves       jobs.Kind[move]
	retaggings  jobs.Kind[retagging]
	observer    Observer
	tagObserver TagObserver
	// scans keeps one workspace's scans from holding up the others'. maxScan is MaxScan, which tests lower.
	scans   *fairqueue.Queue[struct{}]
	maxScan int
	// drawings bounds the QR codes that are drawn as pixels at once.
	drawings *fairqueue.Queue[[]byte]
	// workspaceReads lets concurrent requests share the read of their workspace's defaults.
	workspaceReads *batch.Group[string, account.Workspace]
	// newLinks joins the links that concurrent requests create into one write.
	newLinks *batch.Group[link.Link, Availability]
	// skipCountsUntil, in Unix milliseconds, spares reads of links the wait for a store that just failed.
	skipCountsUntil atomic.Int64
}

type stores struct {
	Links        store.Links
	Keys         store.Keys
	Visits       store.Visits
	VisitCounts  store.Table[link.Visits]
	Analytics    store.Analytics
	Members      store.Table[account.Member]
	Users        store.Table[account.User]
	Workspaces   store.Table[account.Workspace]
	Logos        store.Table[account.Logo]
	UTMTemplates store.Table[account.UTMTemplate]
}

// New returns the service of one installation.
func New(settings *config.Settings, all store.Stores, queue *jobs.Queue, access *access.Service, audit *audit.Service, edges *edgecache.Notifier, domains *domains.Service, release *release.Service) *Service {
	own := stores{all.Links, all.Keys, all.Visits, all.VisitCounts, all.Analytics, all.Members, all.Users, all.Workspaces, all.Logos, all.UTMTemplates}
	s := &Service{Settings: settings, stores: own, access: access, audit: audit, edges: edges, domains: domains, release: release}
	s.newLinks = batch.NewGroup(s.checkAndCreate)
	s.workspaceReads = batch.NewGroup(s.readWorkspace)
	s.scans, s.maxScan = fairqueue.New[struct{}](scansAtOnce, maxScanWait), MaxScan
	s.drawings = fairqueue.New[[]byte](drawingsAtOnce, maxDrawingWait)
	s.retaggings = jobs.Register(queue, "retag_links", s.retag)
	s.moves = jobs.Register(queue, "move_link", s.settleMove)
	return s
}

// Get returns one link with its clicks.
func (s *Service) Get(ctx context.Context, actor access.Actor, id string) (Link, error) {
	l, err := s.Authorized(ctx, actor, id, account.Viewer)
	if err != nil {
		return Link{}, err
	}
	return s.withCount(ctx, l)
}

// Authorized returns a link over which the actor has at least the role.
func (s *Service) Authorized(ctx context.Context, actor access.Actor, id string, role account.Role) (link.Link, error) {
	if err := actor.NeedToken(); err != nil {
		return link.Link{}, err
	}
	l, err := s.stores.Links.Get(ctx, id)
	if err != nil {
		return l, record.OrNotFound(err, "link")
	}
	return l, s.access.Authorize(ctx, actor, ownerOf(&l), role, "link")
}

// Edit changes the fields that are set. A new alias or domain renames the link, which keeps its clicks.
func (s *Service) Edit(ctx context.Context, actor access.Actor, id string, in Input) (Link, error) {
	l, err := s.edit(ctx, actor, id, in)
	if err != nil {
		return Link{}, err
	}
	return s.withCount(ctx, l)
}

func (s *Service) edit(ctx context.Context, actor access.Actor, id string, in Input) (next link.Link, err error) {
	if in.Reuse {
		return next, fault.Invalid("reuse", "Only a request for a new link takes reuse.")
	}
	// Blocking is the one change that an administrator can make to someone else's link.
	if actor.Admin() && in.Blocked.Set && reflect.DeepEqual(in, Input{Blocked: in.Blocked, IfMatch: in.IfMatch}) {
		was, err := s.stores.Links.Get(ctx, id)
		if err := cmp.Or(record.OrNotFound(err, "link"), in.IfMatch.Check(was.Revision, "link")); err != nil {
			return next, err
		}
		return s.block(ctx, actor, id, in.Blocked.Value)
	}
	hosts, err := s.domains.Hosts(ctx)
	if err != nil {
		return next, err
	}
	done, err := s.takeTurnToEdit(ctx, &in)
	if err != nil {
		return next, err
	}
	defer done()
	err = record.RetryStale(ctx, func() error {
		was, err := s.Authorized(ctx, actor, id, account.Editor)
		if err != nil {
			return err
		}
		if err := in.IfMatch.Check(was.Revision, "link"); err != nil {
			return err
		}
		if next, err = s.applyInput(ctx, hosts, actor, was, in, s.Now()); err != nil {
			return err
		}
		next.Revision = was.Revision + 1
		if next.Name != was.Name {
			return s.rename(ctx, actor, was, next)
		}
		return s.replaceAs(ctx, actor, was, next, updated(&was, &next))
	})
	if err != nil {
		return next, err
	}
	return next, s.report(ctx, Updated, next)
}

func updated(was, next *link.Link) audit.Event {
	return audit.Updated(audit.OfLink(was), audit.OfLink(next))
}

// Replace stores next under the name of was, or returns store.ErrStale. It is for changes that follow from another, and logs nothing.
func (s *Service) Replace(ctx context.Context, was, next link.Link) error {
	return s.replaceAs(ctx, access.Actor{}, was, next, audit.Event{})
}

// replaceAs is Replace for a change that the actor asked for.
func (s *Service) replaceAs(ctx context.Context, actor access.Actor, was, next link.Link, event audit.Event) error {
	next.Revision = was.Revision + 1
	return s.edges.WithInvalidation(ctx, func(ctx context.Context) error {
		return s.audit.Around(ctx, actor, func() error { return s.stores.Links.Replace(ctx, was, next) }, event)
	}, was.Name)
}

// rename moves a link to another name. The old key stays reserved, like a deleted link's, since it may be in print.
func (s *Service) rename(ctx context.Context, actor access.Actor, was, next link.Link) error {
	found, err := s.CheckNames(ctx, []link.Link{next})
	if err != nil {
		return err
	}
	if found[0].Refusal != nil {
		return found[0].Refusal
	}
	held := found[0].Holder.Link
	if held != nil {
		if err := s.release.Schedule(ctx, held); err != nil {
			return err
		}
	}
	err = s.edges.WithInvalidation(ctx, func(ctx context.Context) error {
		if held != nil {
			if err := s.stores.Links.Remove(ctx, *held); err != nil {
				return err
			}
		}
		return s.audit.Around(ctx, actor, func() error { return s.stores.Links.Replace(ctx, was, next) }, updated(&was, &next))
	}, was.Name, next.Name)
	if errors.Is(err, store.ErrExists) {
		return aliasTaken(next.Key)
	}
	if err != nil || !reservesKey(&was) {
		return err
	}
	// Edges do not see a tombstone, so it has a deadline of its own, and not what is left of the rename's.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), store.WriteDeadline)
	defer cancel()
	if _, err := s.stores.Links.Create(ctx, []link.Link{tombstone(&was, secret.NewID(), s.Now())}); err != nil {
		s.Log.Warn("a link was renamed, but its old key is not held", "link", was.ID, "error", err)
	}
	return nil
}

// Delete deletes a link, if its revision meets the condition. The empty condition always holds.
func (s *Service) Delete(ctx context.Context, actor access.Actor, id string, condition input.IfMatch) error {
	return record.RetryStale(ctx, func() error {
		l, err := s.Authorized(ctx, actor, id, account.Editor)
		if err != nil {
			return err
		}
		if err := condition.Check(l.Revision, "link"); err != nil {
			return err
		}
		if err := s.replaceAs(ctx, actor, l, tombstone(&l, l.ID, s.Now()), audit.Deleted(audit.OfLink(&l))); err != nil {
			return err
		}
		return s.report(ctx, Deleted, l)
	})
}

// DeleteByKey deletes the link with exactly this key on the domain of a request's Host.
func (s *Service) DeleteByKey(ctx context.Context, actor access.Actor, host, key string) error {
	if err := actor.NeedToken(); err != nil {
		return err
	}
	hosts, err := s.domains.Hosts(ctx)
	if err != nil {
		return err
	}
	holders, err := s.stores.Keys.Resolve(ctx, []link.Name{{Domain: hosts.DomainOf(host), Key: key}})
	if err != nil {
		return err
	}
	if holders[0].Link == nil {
		return record.NotFound("link")
	}
	return s.Delete(ctx, actor, holders[0].Link.ID, "")
}

// Remove replaces a link with its tombstone, or returns store.ErrStale. It checks no rights.
func (s *Service) Remove(ctx context.Context, l link.Link) error {
	return s.Replace(ctx, l, tombstone(&l, l.ID, s.Now()))
}

// reservesKey reports whether a link's key stays reserved after it is deleted. A workspace may reuse its own keys.
// A blocked link's key is reserved against everyone, its owner too.
func reservesKey(l *link.Link) bool { return l.Workspace != "" || l.Blocked }

// tombstone returns what is kept of a deleted link until its key and its clicks are released. It has none of the owner's content.
func tombstone(l *link.Link, id string, now time.Time) link.Link {
	return link.Link{
		ID: id, Name: l.Name, KeyChosen: l.KeyChosen, Workspace: l.Workspace,
		Options: link.Options{Blocked: l.Blocked, ForwardPath: l.ForwardPath}, CreatedAt: l.CreatedAt, DeletedAt: now,
	}
}
