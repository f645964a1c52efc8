package client

import (
	"context"
	"net/http"
	"net/url"

	"waypost/shared/poll"
)

// NewEntry is a question from the audience. Without Text it is the body of an upvote.
type NewEntry struct {
	Text   string `json:"text,omitempty"`
	Invite string `json:"invite,omitempty"`
}

// EntryChange holds the fields of an entry that its poll's owner sets.
type EntryChange struct {
	Approved *bool `json:"approved,omitempty"`
	Answered *bool `json:"answered,omitempty"`
}

// Entries is all of a poll's entries.
type Entries struct {
	Entries []poll.Entry `json:"entries"`
}

func entryPath(id, entry string) string { return pollPath(id) + "/entries/" + url.PathEscape(entry) }

// Ask adds a question to a poll.
func (c *Client) Ask(ctx context.Context, id string, e NewEntry) (Answer[poll.Entry], error) {
	return call[poll.Entry](ctx, c, withJSON(http.MethodPost, pollPath(id)+"/entries", e))
}

// Upvote upvotes an entry.
func (c *Client) Upvote(ctx context.Context, id, entry, invite string) (Answer[Receipt], error) {
	return call[Receipt](ctx, c, withJSON(http.MethodPost, entryPath(id, entry)+"/upvote", NewEntry{Invite: invite}))
}

// Entries lists a poll's entries for its owner, with those that wait for approval.
func (c *Client) Entries(ctx context.Context, id string) (Answer[Entries], error) {
	return call[Entries](ctx, c, get(pollPath(id)+"/entries", nil))
}

// EditEntry approves an entry, or marks it as answered.
func (c *Client) EditEntry(ctx context.Context, id, entry string, change EntryChange) (Answer[poll.Entry], error) {
	return call[poll.Entry](ctx, c, withJSON(http.MethodPatch, entryPath(id, entry), change))
}

// DeleteEntry removes an entry.
func (c *Client) DeleteEntry(ctx context.Context, id, entry string) error {
	_, err := c.fetchSoon(ctx, request{method: http.MethodDelete, path: entryPath(id, entry)})
	return err
}

// DeleteText removes a text from a poll's "words" or "nicknames".
func (c *Client) DeleteText(ctx context.Context, id, from, text string) error {
	_, err := c.fetchSoon(ctx, request{method: http.MethodDelete, path: pollPath(id) + "/" + from, query: url.Values{"text": {text}}})
	return err
}
