package client

import (
	"context"
	"io"
	"net/url"

	"waypost/shared/click"
)

// Statistics is the clicks and conversions of a link, a campaign or a workspace.
type Statistics struct {
	click.Stats
	// Previous has the sums, series and groups of the span before, if that was asked for.
	Previous  *click.Stats      `json:"previous"`
	ShortURLs map[string]string `json:"short_urls"`
}

// Stats returns the statistics of a link or, with no id, of the workspace.
func (c *Client) Stats(ctx context.Context, id string, query url.Values) (Answer[Statistics], error) {
	path := "/stats"
	if id != "" {
		path = linkPath(id) + path
	}
	return call[Statistics](ctx, c, get(path, query))
}

// Clicks copies the single clicks that the query selects to w, in its format. After an error, what was written is incomplete.
func (c *Client) Clicks(ctx context.Context, query url.Values, w io.Writer) error {
	return c.download(ctx, get("/clicks", query), w)
}
