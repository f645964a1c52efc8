package client

import (
	"context"
	"net/http"
	"net/url"
	"time"

	"waypost/shared/link"
	"waypost/shared/poll"
)

// Poll is what the command line shows of a poll.
type Poll struct {
	ID          string    `json:"poll_id"`
	Title       string    `json:"title"`
	Kind        poll.Kind `json:"kind"`
	PageURL     string    `json:"page_url"`
	CreatedAt   time.Time `json:"created_at"`
	Status      string    `json:"status"`
	Voters      int64     `json:"voters"`
	Run         int       `json:"run"`
	ManageToken string    `json:"manage_token"`
}

// NewPoll is the body that makes a poll.
type NewPoll struct {
	Title   string   `json:"title"`
	Options []string `json:"options,omitempty"`
	Correct []int    `json:"correct,omitempty"`
	Waiting bool     `json:"waiting,omitempty"`
	poll.Settings
	link.Address
	ClosesAt  string     `json:"closes_at,omitempty"`
	ExpiresAt *Clearable `json:"expires_at,omitempty"`
}

// Vote is a ballot.
type Vote struct {
	Options  []int    `json:"option_indices,omitempty"`
	Words    []string `json:"words,omitempty"`
	Nickname string   `json:"nickname,omitempty"`
	Invite   string   `json:"invite,omitempty"`
}

// Receipt answers a vote.
type Receipt struct {
	Message string `json:"message"`
}

func pollPath(id string) string { return "/polls/" + url.PathEscape(id) }

// CreatePoll makes a poll.
func (c *Client) CreatePoll(ctx context.Context, p NewPoll) (Answer[Poll], error) {
	return call[Poll](ctx, c, withJSON(http.MethodPost, "/polls", p))
}

// Polls visits up to limit polls, or all if limit is 0, newest first, and reports whether more follow.
func (c *Client) Polls(ctx context.Context, limit int, visit Visit[Poll]) (bool, error) {
	return list(ctx, c, "/polls", url.Values{}, limit, visit)
}

// Vote casts a ballot.
func (c *Client) Vote(ctx context.Context, id string, v Vote) (Answer[Receipt], error) {
	return call[Receipt](ctx, c, withJSON(http.MethodPost, pollPath(id)+"/vote", v))
}

// Results returns a poll's results.
func (c *Client) Results(ctx context.Context, id string) (Answer[poll.Results], error) {
	return call[poll.Results](ctx, c, get(pollPath(id)+"/results", nil))
}

// ClosePoll ends the voting.
func (c *Client) ClosePoll(ctx context.Context, id string) (Answer[Poll], error) {
	return call[Poll](ctx, c, request{method: http.MethodPost, path: pollPath(id) + "/close"})
}

// ReopenPoll lets a closed poll take votes again.
func (c *Client) ReopenPoll(ctx context.Context, id string) (Answer[Poll], error) {
	return call[Poll](ctx, c, request{method: http.MethodPost, path: pollPath(id) + "/reopen"})
}

// DeletePoll deletes a poll and its votes.
func (c *Client) DeletePoll(ctx context.Context, id string) error {
	_, err := c.fetchSoon(ctx, request{method: http.MethodDelete, path: pollPath(id)})
	return err
}
