package store

import (
	"fmt"
	"time"
)

// WebhookTables are the tables of webhooks.
type WebhookTables struct {
	Webhooks        Table[Webhook]
	WebhookStates   Table[WebhookState]
	WebhookMessages Table[WebhookMessage]
}

// addWebhookTables names the states before the messages. A backup copies tables in this
// order, and so holds the messages of all the clicks that its positions have passed.
func (t *Tables) addWebhookTables() {
	t.Webhooks = addTable(t, "webhooks", Webhook.keys)
	t.WebhookStates = addTable(t, "webhook_states", func(s WebhookState) RecordKeys { return RecordKeys{ID: s.Webhook, Workspace: s.Workspace} })
	t.WebhookMessages = addTable(t, "webhook_messages", func(m WebhookMessage) RecordKeys {
		return RecordKeys{ID: m.Key(), Workspace: m.Workspace, User: m.Webhook}
	})
}

// Webhook is an address that a workspace's events are posted to.
type Webhook struct {
	ID        string   `json:"id"`
	Workspace string   `json:"workspace"`
	URL       string   `json:"url"`
	Events    []string `json:"events"`
	// SealedSecret is the signing key, encrypted.
	SealedSecret []byte    `json:"sealed_secret"`
	CreatedAt    time.Time `json:"created_at"`

	Disabled bool `json:"disabled,omitempty"`
	// StoppedAt is set if it was disabled because its receiver kept failing.
	StoppedAt time.Time `json:"stopped_at,omitzero"`
	// ClicksSince is when it began to take clicks, and is zero while it takes none.
	ClicksSince time.Time `json:"clicks_since,omitzero"`
}

// WebhooksOfClicks selects the webhooks that take clicks.
func WebhooksOfClicks() Where { return Where{By: ByUser, Value: "clicks"} }

func (w Webhook) keys() RecordKeys {
	keys := RecordKeys{ID: w.ID, Workspace: w.Workspace}
	if !w.ClicksSince.IsZero() {
		keys.User = WebhooksOfClicks().Value
	}
	return keys
}

// WebhookState is what sending changes. It is apart from the webhook, which every event reads.
type WebhookState struct {
	Webhook   string `json:"webhook"`
	Workspace string `json:"workspace"`
	// Attempts are the last ones, the newest first.
	Attempts []WebhookAttempt `json:"attempts,omitempty"`
	// FailingSince and LastFailure span the failures since the receiver last took a message.
	FailingSince time.Time `json:"failing_since,omitzero"`
	LastFailure  time.Time `json:"last_failure,omitzero"`
	// GivenUp counts the messages that were dropped undelivered.
	GivenUp int64         `json:"given_up,omitempty"`
	Clicks  ClickPosition `json:"clicks,omitzero"`
}

// WebhookAttempt is one try to deliver a message.
type WebhookAttempt struct {
	Message string `json:"message"`
	Type    string `json:"type"`
	// Number counts the message's attempts from 1.
	Number int       `json:"number"`
	At     time.Time `json:"at"`
	Millis int64     `json:"millis"`
	// Status is that of the answer, or 0 without one. Failure is empty if the message was taken.
	Status  int    `json:"status,omitempty"`
	Failure string `json:"failure,omitempty"`
	// RetryAt is zero unless the message is to be sent again.
	RetryAt time.Time `json:"retry_at,omitzero"`
}

// ClickPosition says which arrivals of a feed of clicks a webhook has been given, by their numbers.
type ClickPosition struct {
	// Since is the webhook's ClicksSince. Once that has changed, the position is void.
	Since time.Time `json:"since"`
	// Revision is raised with each change.
	Revision int64 `json:"revision"`
	// All arrivals up to After are taken, and beyond it those in Taken, which is sorted.
	After int64   `json:"after"`
	Taken []int64 `json:"taken,omitempty"`
	// Settling becomes After at SettlesAt, when no arrival with a lower number can appear any more.
	Settling  int64     `json:"settling,omitempty"`
	SettlesAt time.Time `json:"settles_at,omitzero"`
	// Taking are the arrivals that were taken at TakingAt, until their messages are stored.
	Taking   []int64   `json:"taking,omitempty"`
	TakingAt time.Time `json:"taking_at,omitzero"`
}

// WebhookMessage is an event that waits to be delivered to one webhook.
type WebhookMessage struct {
	// ID is sent as webhook-id.
	ID        string `json:"id"`
	Webhook   string `json:"webhook"`
	Workspace string `json:"workspace"`
	Type      string `json:"type"`
	// Body is a string so that no store changes its bytes.
	Body     string    `json:"body"`
	RaisedAt time.Time `json:"raised_at"`
	DueAt    time.Time `json:"due_at"`
	Attempts int       `json:"attempts,omitempty"`
}

// Key is the id of the message's record. It sorts by webhook, and then by the due time.
func (m WebhookMessage) Key() string {
	return fmt.Sprintf("%s/%016d/%s", m.Webhook, m.DueAt.UnixMilli(), m.ID)
}

// MessagesOf selects a webhook's messages, which are found in the order in which they are due.
func MessagesOf(webhook string) Where { return Where{By: ByUser, Value: webhook} }

// AfterMessagesOf sorts after the keys of a webhook's messages, and before those of the next webhook's.
func AfterMessagesOf(webhook string) string { return webhook + "/~" }
