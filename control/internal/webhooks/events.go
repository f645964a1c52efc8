package webhooks

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"waypost/shared/secret"
	"waypost/shared/store"
)

const (
	linkCreated = "link.created"
	linkUpdated = "link.updated"
	linkDeleted = "link.deleted"
	linkClicked = "link.clicked"
	pollCreated = "poll.created"
	pollClosed  = "poll.closed"

	conversionCreated = "conversion.created"
	// testEvent is sent only on request, whatever the webhook takes.
	testEvent = "webhook.test"
)

// Events lists what a webhook can take.
func Events() []string {
	return []string{linkCreated, linkUpdated, linkDeleted, linkClicked, pollCreated, pollClosed, conversionCreated}
}

// event is the body of a delivery.
type event[D any] struct {
	Type      string    `json:"type"`
	Timestamp time.Time `json:"timestamp"`
	Data      D         `json:"data"`
}

type testData struct {
	Webhook   string `json:"webhook"`
	Workspace string `json:"workspace"`
}

// newMessage returns an event as a message that is due at once. The same webhook and identity give the same id.
func newMessage[D any](hook store.Webhook, identity string, e event[D]) (store.WebhookMessage, error) {
	var body strings.Builder
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(e); err != nil {
		return store.WebhookMessage{}, fmt.Errorf("encoding the event %s: %w", e.Type, err)
	}
	return store.WebhookMessage{
		ID: "msg_" + secret.Hash(hook.ID + " " + identity)[:24], Webhook: hook.ID, Workspace: hook.Workspace,
		Type: e.Type, Body: strings.TrimSpace(body.String()), RaisedAt: e.Timestamp, DueAt: e.Timestamp,
	}, nil
}

// takers returns a workspace's webhooks that take the event.
func (s *Service) takers(ctx context.Context, workspace, eventType string) ([]store.Webhook, error) {
	hooks, err := s.reads.Do(ctx, workspace, workspace)
	if err != nil {
		return nil, fmt.Errorf("reading the webhooks: %w", err)
	}
	return slices.DeleteFunc(slices.Clone(hooks), func(hook store.Webhook) bool { return !takes(hook, eventType) }), nil
}

// raise stores an event about each of the things, for those of the workspace's webhooks that take it.
func raise[T, D any](ctx context.Context, s *Service, workspace, eventType string, things []T, dataOf func(T) D) error {
	hooks, err := s.takers(ctx, workspace, eventType)
	if err != nil {
		return err
	}
	for _, hook := range hooks {
		messages, now := make([]store.WebhookMessage, len(things)), s.Now()
		for i, thing := range things {
			if messages[i], err = newMessage(hook, secret.NewID(), event[D]{eventType, now, dataOf(thing)}); err != nil {
				return err
			}
		}
		if err := s.stores.Messages.InsertMany(ctx, messages); err != nil {
			return fmt.Errorf("storing the event %s: %w", eventType, err)
		}
		_ = s.wake(ctx, hook.ID) // findDue makes up for a failure
	}
	return nil
}

// orNull writes the zero time, which means never, as null.
func orNull(t time.Time) *time.Time {
	if t.IsZero() {
		return nil
	}
	return &t
}
