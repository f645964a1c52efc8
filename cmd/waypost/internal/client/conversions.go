package client

import (
	"context"
	"net/http"
	"net/url"
	"time"

	"waypost/shared/splittest"
)

// Conversion is an event that followed a click.
type Conversion struct {
	ClickID   string    `json:"click_id"`
	Event     string    `json:"event"`
	Value     float64   `json:"value"`
	CreatedAt time.Time `json:"created_at,omitzero"`
}

// ReportConversion reports a conversion. The answer to a repeat is the first report.
func (c *Client) ReportConversion(ctx context.Context, report Conversion) (Answer[Conversion], error) {
	return call[Conversion](ctx, c, withJSON(http.MethodPost, "/conversions", report))
}

// SplitTest returns how a link's variants have done.
func (c *Client) SplitTest(ctx context.Context, id string, query url.Values) (Answer[splittest.Result], error) {
	return call[splittest.Result](ctx, c, get(linkPath(id)+"/split-test", query))
}

// KeepVariant makes the variant with the number the link's only destination.
func (c *Client) KeepVariant(ctx context.Context, id string, number int) (Answer[Link], error) {
	return call[Link](ctx, c, withJSON(http.MethodPost, linkPath(id)+"/split-test/keep", struct {
		Variant int `json:"variant"`
	}{number}))
}
