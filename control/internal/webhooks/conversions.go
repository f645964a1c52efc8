package webhooks

import (
	"context"
	"errors"
	"fmt"
	"time"

	"waypost/control/internal/jobs"
	"waypost/shared/click"
	"waypost/shared/secret"
	"waypost/shared/store"
)

const (
	// conversionDelay is when the job first looks for its conversion, and conversionPatience is when it stops looking.
	conversionDelay    = time.Second
	conversionPatience = 2 * time.Minute
	conversionsAtOnce  = 8
)

type conversionData struct {
	Workspace string    `json:"workspace"`
	ClickID   string    `json:"click_id"`
	Link      string    `json:"link"`
	Event     string    `json:"event"`
	Value     float64   `json:"value"`
	Click     clickData `json:"click"`
}

// ExpectConversion stores the job that raises conversion.created. Call it before the conversion
// is stored: the job raises nothing if that fails, or if the report turns out to be a repeat.
func (s *Service) ExpectConversion(ctx context.Context, report click.Conversion) error {
	hooks, err := s.takers(ctx, report.Click.Workspace, conversionCreated)
	if err != nil || len(hooks) == 0 {
		return err
	}
	return s.conversions.AddOnce(ctx, fmt.Sprint(conversionKey(report), "-", report.UnixMilli), report, conversionDelay)
}

func conversionKey(c click.Conversion) string { return secret.Hash(c.ClickID + " " + c.Event)[:32] }

func (s *Service) announceConversion(ctx context.Context, report click.Conversion) error {
	reportedAt := time.UnixMilli(report.UnixMilli).UTC()
	stored, err := s.stores.Analytics.Conversion(ctx, report)
	if errors.Is(err, store.ErrNotFound) {
		if age := s.Now().Sub(reportedAt); age < conversionPatience {
			return jobs.Again(max(age/2, conversionDelay))
		}
		return nil
	}
	if err != nil || stored.UnixMilli != report.UnixMilli { // the first report has a job of its own
		return err
	}
	hooks, err := s.takers(ctx, report.Click.Workspace, conversionCreated)
	if err != nil {
		return err
	}
	data := conversionData{
		Workspace: report.Click.Workspace, ClickID: stored.ClickID, Link: stored.Click.Link, Event: stored.Event, Value: stored.Value, Click: dataOfClick(stored.Click),
	}
	for _, hook := range hooks {
		message, err := newMessage(hook, conversionKey(stored), event[conversionData]{conversionCreated, reportedAt, data})
		if err != nil {
			return err
		}
		if err := s.insertOnce(ctx, message); err != nil {
			return err
		}
		_ = s.wake(ctx, hook.ID) // findDue makes up for a failure
	}
	return nil
}
