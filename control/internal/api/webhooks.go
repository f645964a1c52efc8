package api

import (
	"context"
	"net/http"
	"time"

	"waypost/control/internal/access"
	"waypost/control/internal/webhooks"
	"waypost/shared/store"
)

// webhookFields is a new webhook, or the changes to one.
type webhookFields struct {
	URL      optional[string]   `json:"url,omitzero" doc:"http or https, up to 2,048 bytes. A new webhook needs it."`
	Events   optional[[]string] `json:"events,omitzero" doc:"Some of link.created, link.updated, link.deleted, link.clicked, poll.created, poll.closed and conversion.created. A new webhook needs them."`
	Disabled optional[bool]     `json:"disabled,omitzero" doc:"A disabled webhook gets no events, and drops those that wait. false also starts one that was stopped."`
}

func (f *webhookFields) input() webhooks.Input {
	return webhooks.Input{URL: f.URL.Field, Events: f.Events.Field, Disabled: f.Disabled.Field}
}

type webhookBody struct {
	ID           string     `json:"id"`
	Secret       string     `json:"secret,omitempty" doc:"Verifies the deliveries, as Standard Webhooks says. Shown once."`
	URL          string     `json:"url"`
	Events       []string   `json:"events" nullable:"false"`
	Workspace    string     `json:"workspace"`
	CreatedAt    time.Time  `json:"created_at"`
	Disabled     bool       `json:"disabled"`
	Status       string     `json:"status" enum:"active,failing,disabled,stopped" doc:"stopped is disabled after three days of failures."`
	FailingSince *time.Time `json:"failing_since" doc:"null while the receiver takes what is sent."`
	GivenUp      int64      `json:"given_up" doc:"How many events were dropped undelivered."`
}

func bodyOfWebhook(w webhooks.Webhook) webhookBody {
	return webhookBody{
		ID: w.ID, Secret: w.Secret, URL: w.URL, Events: w.Events, Workspace: w.Workspace, CreatedAt: w.CreatedAt,
		Disabled: w.Disabled, Status: string(w.Status), FailingSince: orNull(w.FailingSince), GivenUp: w.GivenUp,
	}
}

type deliveryBody struct {
	ID         string     `json:"id" doc:"The header webhook-id, which is the same in each attempt of an event."`
	Type       string     `json:"type"`
	Attempt    int        `json:"attempt" doc:"Counted from 1. 0 is an event that was dropped for its age."`
	At         time.Time  `json:"at"`
	DurationMS int64      `json:"duration_ms"`
	Delivered  bool       `json:"delivered"`
	Status     int        `json:"status,omitempty" doc:"Of the receiver's answer, if it gave one."`
	Error      string     `json:"error,omitempty" doc:"Why the attempt failed."`
	RetryAt    *time.Time `json:"retry_at" doc:"The earliest time of the next attempt; null if there is none."`
}

func bodyOfDelivery(a store.WebhookAttempt) deliveryBody {
	return deliveryBody{
		ID: a.Message, Type: a.Type, Attempt: a.Number, At: a.At, DurationMS: a.Millis,
		Delivered: a.Failure == "", Status: a.Status, Error: a.Failure, RetryAt: orNull(a.RetryAt),
	}
}

func (a *API) webhookRoutes() {
	const tag = "Webhooks"
	route(a, operation{
		route: "POST /api/v1/webhooks", id: "createWebhook", tag: tag, summary: "Add a webhook", status: http.StatusCreated, inWorkspace: true,
		about: "For a workspace's owners, as all routes of webhooks are. Each event is posted as {type, timestamp, data}, at least once.",
	}, func(ctx context.Context, actor access.Actor, in *request[webhookFields]) (*reply[webhookBody], error) {
		hook, err := a.app.Webhooks.Create(ctx, actor, in.Body.input())
		return answer(bodyOfWebhook(hook), err)
	})
	route(a, operation{route: "GET /api/v1/webhooks", id: "listWebhooks", tag: tag, summary: "List the workspace's webhooks", inWorkspace: true},
		listsAll(a.app.Webhooks.List, bodyOfWebhook))
	route(a, operation{route: "GET /api/v1/webhooks/{id}", id: "getWebhook", tag: tag, summary: "Read a webhook"},
		func(ctx context.Context, actor access.Actor, in *ByID) (*reply[webhookBody], error) {
			hook, err := a.app.Webhooks.Get(ctx, actor, in.ID)
			return answer(bodyOfWebhook(hook), err)
		})
	route(a, operation{route: "PATCH /api/v1/webhooks/{id}", id: "editWebhook", tag: tag, summary: "Edit a webhook", about: "A field that is absent keeps its value."},
		func(ctx context.Context, actor access.Actor, in *requestOn[webhookFields]) (*reply[webhookBody], error) {
			hook, err := a.app.Webhooks.Edit(ctx, actor, in.ID, in.Body.input())
			return answer(bodyOfWebhook(hook), err)
		})
	route(a, operation{route: "DELETE /api/v1/webhooks/{id}", id: "deleteWebhook", tag: tag, summary: "Delete a webhook, and the events that wait for it"},
		onID(a.app.Webhooks.Delete))
	route(a, operation{
		route: "POST /api/v1/webhooks/{id}/test", id: "testWebhook", tag: tag, summary: "Send a test event",
		about: "Sends webhook.test once, and answers with the attempt, also if it failed.",
	}, func(ctx context.Context, actor access.Actor, in *ByID) (*reply[deliveryBody], error) {
		attempt, err := a.app.Webhooks.Test(ctx, actor, in.ID)
		return answer(bodyOfDelivery(attempt), err)
	})
	route(a, operation{route: "GET /api/v1/webhooks/{id}/deliveries", id: "listDeliveries", tag: tag, summary: "List the last 100 attempts, newest first"},
		func(ctx context.Context, actor access.Actor, in *ByID) (*reply[listBody[deliveryBody]], error) {
			hook, err := a.app.Webhooks.Get(ctx, actor, in.ID)
			return answer(listBody[deliveryBody]{Items: each(hook.Attempts, bodyOfDelivery)}, err)
		})
}
