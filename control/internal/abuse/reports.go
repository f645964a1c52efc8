// Package abuse takes visitors' reports, and lets administrators block hosts and all the content of an account.
package abuse

import (
	"context"
	"errors"
	"slices"
	"time"

	"waypost/control/internal/access"
	"waypost/control/internal/audit"
	"waypost/control/internal/config"
	"waypost/control/internal/domains"
	"waypost/control/internal/input"
	"waypost/control/internal/jobs"
	"waypost/control/internal/links"
	"waypost/control/internal/mail"
	"waypost/control/internal/paging"
	"waypost/control/internal/parallel"
	"waypost/control/internal/polls"
	"waypost/control/internal/record"
	"waypost/control/internal/rooms"
	"waypost/control/internal/workspaces"
	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/link"
	"waypost/shared/peer"
	"waypost/shared/secret"
	"waypost/shared/store"
)

// Service handles reports and blocks.
type Service struct {
	*config.Settings
	stores     stores
	access     *access.Service
	audit      *audit.Service
	mail       *mail.Service
	domains    *domains.Service
	links      *links.Service
	polls      *polls.Service
	rooms      *rooms.Service
	workspaces *workspaces.Service
	notices    jobs.Kind[notice]
}

type stores struct {
	Reports      store.Table[link.Report]
	BlockedHosts store.Table[link.BlockedHost]
	Links        store.Links
	Polls        store.Polls
	Users        store.Table[account.User]
	Members      store.Table[account.Member]
	Workspaces   store.Table[account.Workspace]
	Rooms        store.Rooms
}

// New returns the service of one installation.
func New(settings *config.Settings, all store.Stores, queue *jobs.Queue, access *access.Service, audit *audit.Service, mail *mail.Service, domains *domains.Service, links *links.Service, polls *polls.Service, rooms *rooms.Service, workspaces *workspaces.Service) *Service {
	own := stores{all.Reports, all.BlockedHosts, all.Links, all.Polls, all.Users, all.Members, all.Workspaces, all.Rooms}
	s := &Service{Settings: settings, stores: own, access: access, mail: mail, audit: audit, domains: domains, links: links, polls: polls, rooms: rooms, workspaces: workspaces}
	s.notices = jobs.Register(queue, "notify_of_report", s.notifyAdmins)
	return s
}

// MaxReason is the length of the longest reason for a report, in characters.
const MaxReason = 1000

const (
	maxReports          = 1000
	maxReportsPerTarget = 5
)

// Report is a report with what it is about.
type Report struct {
	link.Report
	Subject Subject
}

// Report queues a visitor's complaint about the link or poll at a request's host and key.
func (s *Service) Report(ctx context.Context, actor access.Actor, host, key, reason string) (err error) {
	report := link.Report{ID: secret.NewID(), CreatedAt: s.Now()}
	if report.Reason, err = input.Text("reason", reason, MaxReason); err != nil {
		return err
	}
	if err := s.access.Limit(ctx, "report", peer.Subscriber(actor.Address), store.Rate{Count: 10, Per: time.Hour}); err != nil {
		return err
	}
	switch holder, err := s.resolve(ctx, host, key); {
	case err != nil:
		return err
	case holder.IsPage():
		report.Name = holder.Name()
		_, report.Target = holder.Owner()
	case s.Now().Before(holder.Link.StartsAt):
		return record.NotFound("link or poll")
	default:
		report.Name, report.Target = holder.Link.Name, holder.Link.ID
	}
	queue, err := s.stores.Reports.Find(ctx, store.Where{}, "", maxReports)
	if err != nil {
		return err
	}
	full := len(queue) == maxReports
	// A few reports put a target in the queue; more would crowd out the others.
	earlier := len(slices.DeleteFunc(queue, func(r link.Report) bool { return r.Target != report.Target }))
	if earlier >= maxReportsPerTarget {
		return nil
	}
	if full {
		return fault.Limited(time.Hour)
	}
	if earlier == 0 {
		if err := s.scheduleNotice(ctx, report); err != nil {
			return err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, store.WriteDeadline) // the notice is due then
	defer cancel()
	return s.stores.Reports.Insert(ctx, report)
}

// resolve returns the link, poll or room that a visit to the host and key finds.
func (s *Service) resolve(ctx context.Context, host, key string) (store.Holder, error) {
	hosts, err := s.domains.Hosts(ctx)
	if err != nil {
		return store.Holder{}, err
	}
	holder, err := s.links.Resolve(ctx, link.Name{Domain: hosts.DomainOf(host), Key: key})
	if err == nil && holder.Alias != nil {
		holder, err = s.links.Resolve(ctx, link.Name{Key: holder.Alias.Target})
	}
	if err == nil && holder == (store.Holder{}) {
		err = record.NotFound("link or poll")
	}
	return holder, err
}

// Reports lists the queue, oldest first. A report stays until it is dismissed.
func (s *Service) Reports(ctx context.Context, actor access.Actor, p paging.Request) (paging.Page[Report], error) {
	if err := actor.NeedAdmin(); err != nil {
		return paging.Page[Report]{}, err
	}
	page, err := paging.OfTable(ctx, s.stores.Reports, p, func(r link.Report) string { return r.ID })
	if err != nil {
		return paging.Page[Report]{}, err
	}
	reports := make([]Report, len(page.Items))
	failures := parallel.Each(len(reports), func(i int) (err error) {
		r := &reports[i]
		r.Report = page.Items[i]
		// By the target's id, so that renaming a link does not detach its reports.
		if r.Subject, err = s.Subject(ctx, actor, r.Target); r.Subject.Kind == "" {
			r.Subject.ShortURL = r.ShortURL(s.BaseURL)
		}
		return err
	})
	return paging.Page[Report]{Items: reports, NextCursor: page.NextCursor}, errors.Join(failures...)
}

// DismissReport takes a report off the queue.
func (s *Service) DismissReport(ctx context.Context, actor access.Actor, id string) error {
	if err := actor.NeedAdmin(); err != nil {
		return err
	}
	return record.OrNotFound(audit.Logged(s.audit, s.stores.Reports, audit.OfReport).Delete(ctx, actor, id), "report")
}
