package client

import (
	"context"
	"net/http"
	"net/url"
	"time"
)

// Share is what the command line shows of a shared page.
type Share struct {
	ID        string    `json:"id"`
	URL       string    `json:"url"`
	ShortURL  string    `json:"short_url"`
	Tag       string    `json:"tag"`
	Name      string    `json:"name"`
	Status    string    `json:"status"`
	ExpiresAt time.Time `json:"expires_at"`
}

// NewShare is the body that shares a link or a tag.
type NewShare struct {
	Link      string `json:"link,omitempty"`
	Tag       string `json:"tag,omitempty"`
	Name      string `json:"name,omitempty"`
	ExpiresAt string `json:"expires_at,omitempty"`
}

// CreateShare makes a shared page.
func (c *Client) CreateShare(ctx context.Context, s NewShare) (Answer[Share], error) {
	return call[Share](ctx, c, withJSON(http.MethodPost, "/shares", s))
}

// Shares visits all shared pages, newest first.
func (c *Client) Shares(ctx context.Context, visit Visit[Share]) error {
	_, err := list(ctx, c, "/shares", url.Values{}, 0, visit)
	return err
}

// RevokeShare ends a shared page.
func (c *Client) RevokeShare(ctx context.Context, id string) error {
	_, err := c.fetchSoon(ctx, request{method: http.MethodDelete, path: "/shares/" + url.PathEscape(id)})
	return err
}
