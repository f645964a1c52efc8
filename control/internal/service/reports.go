package service

import (
	"context"
	"errors"
	"slices"
	"time"

	"waypost/shared/fault"
	"waypost/shared/link"
	"waypost/shared/peer"
	"waypost/shared/secret"
	"waypost/shared/store"
)

// MaxReason is the length of the longest reason for a report, in characters.
const MaxReason = 1000

const (
	mostReports     = 1000
	reportsOfTarget = 5
)

// Report is a report with what it is about.
type Report struct {
	link.Report
	Subject Subject
}

// Report queues a visitor's complaint about the key on the domain that a request's Host means.
func (s *Service) Report(ctx context.Context, actor Actor, host, key, reason string) (err error) {
	report := link.Report{ID: secret.NewID(), CreatedAt: s.now()}
	if report.Reason, err = parseText("reason", reason, MaxReason); err != nil {
		return err
	}
	if err := s.limit(ctx, "report", peer.Subscriber(actor.Address), store.Rate{Count: 10, Per: time.Hour}); err != nil {
		return err
	}
	switch holder, err := s.visited(ctx, host, key); {
	case err != nil:
		return err
	case holder.Poll != nil:
		report.Name, report.Target = holder.Poll.Name(), holder.Poll.ID
	case s.now().Before(holder.Link.StartsAt):
		return notFound("link or poll")
	default:
		report.Name, report.Target = holder.Link.Name, holder.Link.ID
	}
	queue, err := s.stores.Reports.Find(ctx, store.Where{}, "", mostReports)
	if err != nil {
		return err
	}
	full := len(queue) == mostReports
	// A few reports put a target in the queue; more would crowd out the others.
	if len(slices.DeleteFunc(queue, func(r link.Report) bool { return r.Target != report.Target })) >= reportsOfTarget {
		return nil
	}
	if full {
		return fault.Limited(time.Hour)
	}
	return s.stores.Reports.Insert(ctx, report)
}

// visited returns the link or poll that a visitor of the host and key comes to.
func (s *Service) visited(ctx context.Context, host, key string) (store.Holder, error) {
	t, err := s.sites(ctx)
	if err != nil {
		return store.Holder{}, err
	}
	holder, err := s.resolveSpelled(ctx, link.Name{Domain: t.domainOf(host), Key: key})
	if err == nil && holder == (store.Holder{}) {
		err = notFound("link or poll")
	}
	return holder, err
}

// Reports lists the queue, oldest first. A report stays until it is dismissed.
func (s *Service) Reports(ctx context.Context, actor Actor, p Paging) (List[Report], error) {
	if err := actor.needAdmin(); err != nil {
		return List[Report]{}, err
	}
	page, err := pageOfTable(ctx, s.stores.Reports, p, func(r link.Report) string { return r.ID })
	if err != nil {
		return List[Report]{}, err
	}
	reports := make([]Report, len(page.Items))
	failures := inParallel(len(reports), func(i int) (err error) {
		r := &reports[i]
		r.Report = page.Items[i]
		// By the target's id, so that renaming a link does not shake off its reports.
		if r.Subject, err = s.Subject(ctx, actor, r.Target); r.Subject.Kind == "" {
			r.Subject.ShortURL = r.ShortURL(s.BaseURL)
		}
		return err
	})
	return List[Report]{Items: reports, NextCursor: page.NextCursor}, errors.Join(failures...)
}

// DismissReport takes a report off the queue.
func (s *Service) DismissReport(ctx context.Context, actor Actor, id string) error {
	if err := actor.needAdmin(); err != nil {
		return err
	}
	return orNotFound(s.stores.Reports.Delete(ctx, id), "report")
}
