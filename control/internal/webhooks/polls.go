package webhooks

import (
	"context"
	"fmt"
	"time"

	"waypost/control/internal/jobs"
	"waypost/control/internal/record"
	"waypost/shared/poll"
	"waypost/shared/store"
)

// deadlineRecheck is how often a distant deadline is looked at, so that the job of one that was changed does not stay.
const deadlineRecheck = 24 * time.Hour

// pollData is a poll as the API shows it, without its settings and its votes.
type pollData struct {
	ID         string     `json:"id"`
	Title      string     `json:"title"`
	Options    []string   `json:"options"`
	Kind       poll.Kind  `json:"kind"`
	PageURL    string     `json:"page_url"`
	ResultsURL string     `json:"results_url"`
	CreatedAt  time.Time  `json:"created_at"`
	ClosesAt   *time.Time `json:"closes_at"`
	ClosedAt   *time.Time `json:"closed_at"`
	ExpiresAt  *time.Time `json:"expires_at"`
	Workspace  string     `json:"workspace"`
}

func (s *Service) dataOfPoll(p *poll.Poll) pollData {
	return pollData{
		ID: p.ID, Title: p.Title, Options: p.Options, Kind: p.Kind, PageURL: p.PageURL(s.BaseURL),
		ResultsURL: s.BaseURL.String() + "/api/v1/polls/" + p.ID + "/results", CreatedAt: p.CreatedAt,
		ClosesAt: orNull(p.ClosesAt), ClosedAt: orNull(p.ClosedAt), ExpiresAt: orNull(p.ExpiresAt), Workspace: p.Workspace,
	}
}

func (s *Service) pollChanged(ctx context.Context, was, next *poll.Poll) error {
	now, arrived := s.Now(), was.Workspace != next.Workspace
	if arrived {
		if err := raise(ctx, s, next.Workspace, pollCreated, []*poll.Poll{next}, s.dataOfPoll); err != nil {
			return err
		}
	}
	switch {
	case !was.Closed(now) && !next.ClosedAt.IsZero():
		return raise(ctx, s, next.Workspace, pollClosed, []*poll.Poll{next}, s.dataOfPoll)
	case !arrived && !was.Closed(now) && endOf(was).Equal(endOf(next)):
		return nil
	}
	hooks, err := s.takers(ctx, next.Workspace, pollClosed)
	if err != nil || len(hooks) == 0 {
		return err
	}
	return s.scheduleDeadline(ctx, *next)
}

// endOf returns when voting ends by itself, or zero for never.
func endOf(p *poll.Poll) time.Time {
	end := p.EndsAt()
	if end.IsZero() || !p.ExpiresAt.IsZero() && p.ExpiresAt.Before(end) {
		return p.ExpiresAt
	}
	return end
}

// deadline is the payload of the job that raises poll.closed when a poll's time is up.
type deadline struct {
	Poll string    `json:"poll"`
	End  time.Time `json:"end"`
}

func (d deadline) key() string { return fmt.Sprintf("%s-%d", d.Poll, d.End.UnixMilli()) }

func (s *Service) scheduleDeadline(ctx context.Context, p poll.Poll) error {
	job, now := deadline{p.ID, endOf(&p)}, s.Now()
	if job.End.IsZero() || p.Closed(now) {
		return nil
	}
	return s.deadlines.AddOnce(ctx, job.key(), job, min(job.End.Sub(now), deadlineRecheck))
}

func (s *Service) announceDeadline(ctx context.Context, job deadline) error {
	now := s.Now()
	p, err := s.stores.Polls.Get(ctx, job.Poll)
	if err != nil {
		return record.IgnoreNotFound(err)
	}
	stands := endOf(&p).Equal(job.End)
	if stands && now.Before(job.End) {
		return jobs.Again(min(job.End.Sub(now), deadlineRecheck))
	}
	closedByHand, reopenedSince := !p.ClosedAt.IsZero() && p.ClosedAt.Before(job.End), !p.ReopenedAt.Before(job.End)
	if (!stands || closedByHand) && !reopenedSince {
		return nil
	}
	hooks, err := s.takers(ctx, p.Workspace, pollClosed)
	if err != nil {
		return err
	}
	for _, hook := range hooks {
		// With the revision in its identity, a second run gives the same data wherever it gives the same id.
		message, err := newMessage(hook, fmt.Sprint(job.key(), " ", p.Revision), event[pollData]{pollClosed, job.End, s.dataOfPoll(&p)})
		if err != nil {
			return err
		}
		if err := s.insertOnce(ctx, message); err != nil {
			return err
		}
	}
	return nil
}

// pollScan is the payload of the job that schedules the deadlines of the polls that are older than a webhook.
type pollScan struct {
	Workspace string `json:"workspace"`
}

func (s *Service) watchPolls(ctx context.Context, hook store.Webhook) error {
	if !takes(hook, pollClosed) {
		return nil
	}
	_, err := s.pollScans.Start(ctx, pollScan{hook.Workspace}, jobs.RequestPatience)
	return err
}

func (s *Service) findDeadlines(ctx context.Context, job pollScan) error {
	return s.polls.ChangeEach(ctx, job.Workspace, s.scheduleDeadline)
}
