package shlink

import (
	"context"
	"time"

	"waypost/control/internal/stats"
)

// summary splits a total. Clicks that are no longer kept singly, or never were, count as people's.
type summary struct {
	Total int64 `json:"total"`
	// NonBots and Bots are null if they were not counted.
	NonBots *int64 `json:"nonBots"`
	Bots    *int64 `json:"bots"`
}

func split(total, bots int64) *summary {
	bots = min(bots, total)
	return &summary{Total: total, NonBots: new(total - bots), Bots: &bots}
}

// Bots take a query for each link or tag that has clicks, so one answer spends only so much on them.
const (
	botQueries = 200
	botTime    = 5 * time.Second
)

// summaries counts the bots for one answer.
type summaries struct {
	*request
	left     int
	deadline time.Time
}

func (q *request) summaries() *summaries {
	return &summaries{request: q, left: botQueries, deadline: time.Now().Add(botTime)}
}

func (s *summaries) of(total int64, f stats.ClickFilter) *summary {
	if total == 0 {
		return split(0, 0)
	}
	if s.left <= 0 || time.Now().After(s.deadline) {
		return &summary{Total: total}
	}
	s.left--
	ctx, cancel := context.WithDeadline(s.ctx, s.deadline)
	defer cancel()
	found, err := s.app.Stats.Clicks(ctx, s.Actor, f, 0, 0)
	if err != nil {
		s.app.Log.Warn("answering without the counts of bots", "error", err)
		s.left = 0
		return &summary{Total: total}
	}
	return split(total, found.Bots)
}

type visitTotals struct {
	NonOrphanVisits *summary `json:"nonOrphanVisits"`
	// OrphanVisits is zero, as it is in Shlink for a key that may not see them.
	OrphanVisits *summary `json:"orphanVisits"`
}

func (q *request) visitTotals() error {
	_, total, err := q.app.Links.Totals(q.ctx, q.Actor)
	if err != nil {
		return err
	}
	return answerIn(q, "visits", visitTotals{q.summaries().of(total, stats.ClickFilter{}), split(0, 0)})
}
