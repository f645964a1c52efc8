// Package webhooks tells a workspace's own servers what happens in it.
//
// An event is stored as a message for each webhook that takes it. Each webhook with due messages
// has one job that sends them, so a receiver that fails or hangs holds up only its own.
package webhooks

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"waypost/control/internal/access"
	"waypost/control/internal/audit"
	"waypost/control/internal/batch"
	"waypost/control/internal/config"
	"waypost/control/internal/jobs"
	"waypost/control/internal/links"
	"waypost/control/internal/paging"
	"waypost/control/internal/parallel"
	"waypost/control/internal/polls"
	"waypost/control/internal/record"
	"waypost/shared/click"
	"waypost/shared/store"
)

// receiversAtOnce is how many webhooks one control sends to at a time.
const receiversAtOnce = 256

// Service manages webhooks, and sends their events.
type Service struct {
	*config.Settings
	stores stores
	access *access.Service
	audit  *audit.Service
	polls  *polls.Service
	client *http.Client
	// reads lets the concurrent changes in a workspace share one read of its webhooks.
	reads *batch.Group[string, []store.Webhook]

	sendings    jobs.Kind[sending]
	deadlines   jobs.Kind[deadline]
	pollScans   jobs.Kind[pollScan]
	conversions jobs.Kind[click.Conversion]
}

type stores struct {
	Webhooks  store.Table[store.Webhook]
	States    store.Table[store.WebhookState]
	Messages  store.Table[store.WebhookMessage]
	Polls     store.Polls
	Analytics store.Analytics
}

// New returns the service of one installation, and has it told of the changes to links and polls.
func New(settings *config.Settings, all store.Stores, queue *jobs.Queue, access *access.Service, audit *audit.Service, links *links.Service, polls *polls.Service) *Service {
	own := stores{all.Webhooks, all.WebhookStates, all.WebhookMessages, all.Polls, all.Analytics}
	s := &Service{Settings: settings, stores: own, access: access, audit: audit, polls: polls}
	s.client = newClient(s.checkAddress)
	s.reads = batch.NewGroup(func(ctx context.Context, workspaces []string) ([][]store.Webhook, error) {
		hooks, err := s.stores.Webhooks.All(ctx, record.ByWorkspace(workspaces[0]))
		return slices.Repeat([][]store.Webhook{hooks}, len(workspaces)), err
	})
	s.sendings = jobs.Register(queue, "send_webhook", s.send).AtOnce(receiversAtOnce)
	s.deadlines = jobs.Register(queue, "announce_poll_deadline", s.announceDeadline)
	s.pollScans = jobs.Register(queue, "find_poll_deadlines", s.findDeadlines)
	s.conversions = jobs.Register(queue, "announce_conversion", s.announceConversion).AtOnce(conversionsAtOnce)
	queue.Every(time.Second, "find_webhook_messages", s.findDue)
	queue.Every(2*time.Second, "collect_webhook_clicks", s.collectClicks)
	links.Observe(s.linksChanged)
	polls.Observe(s.pollChanged)
	return s
}

// Erase deletes a workspace's webhooks and all that is kept about them. It checks no rights.
func (s *Service) Erase(ctx context.Context, workspace string) error {
	in := record.ByWorkspace(workspace)
	if err := record.DeleteWhere(ctx, s.stores.Webhooks, in, func(w store.Webhook) (string, bool) { return w.ID, true }); err != nil {
		return err
	}
	if err := record.DeleteWhere(ctx, s.stores.States, in, func(s store.WebhookState) (string, bool) { return s.Webhook, true }); err != nil {
		return err
	}
	_, err := s.dropMessages(ctx, in)
	return err
}

// dropMessages deletes the selected messages, and returns how many.
func (s *Service) dropMessages(ctx context.Context, where store.Where) (dropped int64, _ error) {
	for {
		messages, err := s.stores.Messages.Find(ctx, where, "", paging.MaxSize/10)
		if err != nil || len(messages) == 0 {
			return dropped, err
		}
		if err := errors.Join(parallel.Each(len(messages), func(i int) error { return s.remove(ctx, messages[i]) })...); err != nil {
			return dropped, err
		}
		dropped += int64(len(messages))
	}
}

func (s *Service) remove(ctx context.Context, m store.WebhookMessage) error {
	return record.IgnoreNotFound(s.stores.Messages.Delete(ctx, m.Key()))
}

// insertOnce stores a message, unless an earlier try has.
func (s *Service) insertOnce(ctx context.Context, m store.WebhookMessage) error {
	if err := s.stores.Messages.Insert(ctx, m); !errors.Is(err, store.ErrExists) {
		return err
	}
	return nil
}

// stateOf returns a webhook's state, which is empty until something has changed it.
func (s *Service) stateOf(ctx context.Context, id string) (store.WebhookState, error) {
	state, err := s.stores.States.Get(ctx, id)
	return state, record.IgnoreNotFound(err)
}

// changeState updates a webhook's state. It returns store.ErrNotFound if the webhook has been deleted.
func (s *Service) changeState(ctx context.Context, id string, change func(*store.WebhookState) error) (store.WebhookState, error) {
	state, err := s.stores.States.Update(ctx, id, change)
	if !errors.Is(err, store.ErrNotFound) {
		return state, err
	}
	hook, err := s.stores.Webhooks.Get(ctx, id)
	if err == nil {
		err = s.stores.States.Insert(ctx, store.WebhookState{Webhook: id, Workspace: hook.Workspace})
	}
	if err != nil && !errors.Is(err, store.ErrExists) {
		return state, err
	}
	return s.stores.States.Update(ctx, id, change)
}
