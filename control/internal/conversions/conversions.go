// Package conversions takes the reports of what visitors did after a click, and judges split tests by them.
package conversions

import (
	"context"
	"time"

	"waypost/control/internal/access"
	"waypost/control/internal/config"
	"waypost/control/internal/input"
	"waypost/control/internal/links"
	"waypost/control/internal/stats"
	"waypost/control/internal/webhooks"
	"waypost/shared/account"
	"waypost/shared/click"
	"waypost/shared/clickid"
	"waypost/shared/fault"
	"waypost/shared/store"
)

const maxEvent = 64

// Service records conversions.
type Service struct {
	*config.Settings
	analytics store.Analytics
	ids       clickid.Codec
	links     *links.Service
	stats     *stats.Service
	webhooks  *webhooks.Service
}

// New returns the service of one installation.
func New(settings *config.Settings, all store.Stores, links *links.Service, stats *stats.Service, webhooks *webhooks.Service) *Service {
	return &Service{Settings: settings, analytics: all.Analytics, ids: clickid.New(settings.Secret), links: links, stats: stats, webhooks: webhooks}
}

// Input is one report.
type Input struct {
	ClickID, Event string
	Value          float64
}

// Report stores a conversion, once for each click and event. A repeat gets the first report back, and added is false.
func (s *Service) Report(ctx context.Context, actor access.Actor, in Input) (c click.Conversion, added bool, err error) {
	if err := actor.NeedAccount(); err != nil {
		return c, false, err
	}
	if c, err = s.parse(in); err != nil {
		return c, false, err
	}
	l, err := s.links.Authorized(ctx, actor, c.Click.Link, account.Editor)
	if fault.Is(err, fault.NotFound) {
		return c, false, fault.New(fault.NotFound, "This click's link has been deleted, or is in another workspace.").On("click_id")
	}
	if err != nil {
		return c, false, err
	}
	if s.ClickRetention > 0 && time.UnixMilli(c.Click.UnixMilli).Before(s.Now().Add(-s.ClickRetention)) {
		return c, false, fault.Invalid("click_id", "This click is older than the clicks that this server keeps.")
	}
	c.Click.Workspace, c.Click.Domain = l.Workspace, l.Domain
	if err := s.webhooks.ExpectConversion(ctx, c); err != nil {
		return c, false, err
	}
	return s.analytics.AddConversion(ctx, c)
}

func (s *Service) parse(in Input) (c click.Conversion, err error) {
	c = click.Conversion{ClickID: in.ClickID, Value: in.Value, UnixMilli: s.Now().UnixMilli()}
	if c.Click, err = s.ids.Read(in.ClickID); err != nil {
		return c, fault.Invalid("click_id", "This is not a click id of this server. Send the whole value of the parameter wp_id, as the destination got it.")
	}
	if c.Event, err = input.Text("event", in.Event, maxEvent); err != nil {
		return c, fault.Invalid("event", "Give the event a name of 1 to %d characters, such as signup.", maxEvent)
	}
	if !(in.Value >= 0 && in.Value <= click.MaxValue) {
		return c, fault.Invalid("value", "The value is a number from 0 to 1,000,000,000.")
	}
	return c, nil
}
