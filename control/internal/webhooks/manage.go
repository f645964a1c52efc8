package webhooks

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"net/url"
	"slices"
	"time"

	"waypost/control/internal/access"
	"waypost/control/internal/audit"
	"waypost/control/internal/input"
	"waypost/control/internal/record"
	"waypost/shared/account"
	"waypost/shared/secret"
	"waypost/shared/store"
)

const (
	maxPerWorkspace = 10
	secretPurpose   = "webhook secret"
)

// Status says how a webhook is doing.
type Status string

// The statuses of a webhook.
const (
	Active Status = "active"
	// Failing is for a webhook whose receiver took nothing of the last messages.
	Failing  Status = "failing"
	Disabled Status = "disabled"
	// Stopped is for a webhook that was disabled because it kept failing.
	Stopped Status = "stopped"
)

// Webhook is a webhook as its owner sees it.
type Webhook struct {
	store.Webhook
	Status       Status
	FailingSince time.Time
	// GivenUp counts the messages that were dropped undelivered.
	GivenUp int64
	// Attempts are the last ones, the newest first.
	Attempts []store.WebhookAttempt
	// Secret is set once, when the webhook is made.
	Secret string
}

// Host is the part of the URL that cannot be a secret.
func (w Webhook) Host() string { return hostOf(w.URL) }

func hostOf(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return parsed.Host
}

func describe(w store.Webhook) audit.Snapshot {
	return audit.Snapshot{Type: "webhook", ID: w.ID, Name: hostOf(w.URL), Workspace: w.Workspace, Fields: []audit.Field{
		audit.Value("host", hostOf(w.URL)), audit.Secret("url", w.URL), audit.Value("events", w.Events), audit.Value("disabled", w.Disabled),
	}}
}

// Create adds a webhook to the actor's workspace.
func (s *Service) Create(ctx context.Context, actor access.Actor, in Input) (Webhook, error) {
	if err := actor.Need(account.Owner); err != nil {
		return Webhook{}, err
	}
	key := make([]byte, 32)
	_, _ = rand.Read(key) // never fails
	hook := store.Webhook{ID: secret.NewID(), Workspace: actor.Workspace, SealedSecret: s.Secret.Box(secretPurpose).Seal(key), CreatedAt: s.Now()}
	in.URL, in.Events = input.Set(in.URL.Value), input.Set(in.Events.Value)
	if err := s.apply(&hook, in); err != nil {
		return Webhook{}, err
	}
	if err := record.CheckLimit(ctx, s.stores.Webhooks, record.ByWorkspace(actor.Workspace), maxPerWorkspace, "webhooks in a workspace"); err != nil {
		return Webhook{}, err
	}
	if err := audit.Logged(s.audit, s.stores.Webhooks, describe).Insert(ctx, actor, hook); err != nil {
		return Webhook{}, err
	}
	view := viewOf(hook, store.WebhookState{})
	view.Secret = "whsec_" + base64.StdEncoding.EncodeToString(key)
	return view, s.watchPolls(ctx, hook)
}

// List lists the webhooks of the actor's workspace, oldest first.
func (s *Service) List(ctx context.Context, actor access.Actor) ([]Webhook, error) {
	if err := actor.Need(account.Owner); err != nil {
		return nil, err
	}
	hooks, err := s.stores.Webhooks.All(ctx, record.ByWorkspace(actor.Workspace))
	views := make([]Webhook, len(hooks))
	for i := 0; i < len(hooks) && err == nil; i++ {
		views[i], err = s.withState(ctx, hooks[i])
	}
	return views, err
}

// Get returns one webhook with its attempts.
func (s *Service) Get(ctx context.Context, actor access.Actor, id string) (Webhook, error) {
	hook, err := s.authorized(ctx, actor, id)
	if err != nil {
		return Webhook{}, err
	}
	return s.withState(ctx, hook)
}

// Edit changes the fields that are set. Messages that wait go to the new URL.
func (s *Service) Edit(ctx context.Context, actor access.Actor, id string, in Input) (Webhook, error) {
	was, err := s.authorized(ctx, actor, id)
	if err != nil {
		return Webhook{}, err
	}
	hook, err := audit.Logged(s.audit, s.stores.Webhooks, describe).Update(ctx, actor, id, func(hook *store.Webhook) error { return s.apply(hook, in) })
	if err == nil && (hook.URL != was.URL || was.Disabled && !hook.Disabled) {
		_, err = s.changeState(ctx, id, func(state *store.WebhookState) error { state.FailingSince = time.Time{}; return nil })
	}
	if err == nil && hook.Disabled {
		err = s.wake(ctx, id) // its job drops the messages that wait
	} else if err == nil {
		err = s.watchPolls(ctx, hook)
	}
	if err != nil {
		return Webhook{}, record.OrNotFound(err, "webhook")
	}
	return s.withState(ctx, hook)
}

// Delete deletes a webhook. Its job drops the messages that wait.
func (s *Service) Delete(ctx context.Context, actor access.Actor, id string) error {
	if _, err := s.authorized(ctx, actor, id); err != nil {
		return err
	}
	if err := audit.Logged(s.audit, s.stores.Webhooks, describe).Delete(ctx, actor, id); err != nil {
		return record.OrNotFound(err, "webhook")
	}
	return s.wake(ctx, id)
}

// Test sends a test event at once, and only once. A receiver's failure is in the attempt, and is no error.
func (s *Service) Test(ctx context.Context, actor access.Actor, id string) (attempt store.WebhookAttempt, _ error) {
	hook, err := s.authorized(ctx, actor, id)
	if err != nil {
		return attempt, err
	}
	if err := s.access.Limit(ctx, "webhook_test", actor.ID(), store.Rate{Count: 30, Per: time.Minute}); err != nil {
		return attempt, err
	}
	message, err := newMessage(hook, secret.NewID(), event[testData]{testEvent, s.Now(), testData{Webhook: id, Workspace: hook.Workspace}})
	if err != nil {
		return attempt, err
	}
	tested := describe(hook)
	tested.Fields = nil
	if err := s.audit.Append(ctx, actor, audit.Did("tested", tested)); err != nil {
		return attempt, err
	}
	attempt = s.post(ctx, hook, message)
	_, err = s.changeState(ctx, id, func(state *store.WebhookState) error {
		if logAttempts(state, attempt); attempt.Failure == "" {
			state.FailingSince = time.Time{}
		}
		return nil
	})
	return attempt, record.OrNotFound(err, "webhook")
}

func (s *Service) authorized(ctx context.Context, actor access.Actor, id string) (store.Webhook, error) {
	if err := actor.NeedAccount(); err != nil {
		return store.Webhook{}, err
	}
	hook, err := s.stores.Webhooks.Get(ctx, id)
	if err != nil {
		return hook, record.OrNotFound(err, "webhook")
	}
	return hook, s.access.Authorize(ctx, actor, access.Owner{Workspace: hook.Workspace}, account.Owner, "webhook")
}

func (s *Service) withState(ctx context.Context, hook store.Webhook) (Webhook, error) {
	state, err := s.stateOf(ctx, hook.ID)
	return viewOf(hook, state), err
}

func viewOf(hook store.Webhook, state store.WebhookState) Webhook {
	view := Webhook{Webhook: hook, Status: Active, FailingSince: state.FailingSince, GivenUp: state.GivenUp, Attempts: state.Attempts}
	view.SealedSecret = nil
	switch {
	case !hook.StoppedAt.IsZero():
		view.Status = Stopped
	case hook.Disabled:
		view.Status = Disabled
	case !state.FailingSince.IsZero():
		view.Status = Failing
	}
	return view
}

func takes(hook store.Webhook, eventType string) bool {
	return !hook.Disabled && slices.Contains(hook.Events, eventType)
}
