package client

import (
	"context"
	"io"
	"net/http"
)

// Logo is the size in pixels at which a logo is stored.
type Logo struct {
	Width  int `json:"width"`
	Height int `json:"height"`
}

// SetLogo uploads a PNG or JPEG file of size bytes as the workspace's logo.
func (c *Client) SetLogo(ctx context.Context, file io.Reader, size int64) (Answer[Logo], error) {
	return call[Logo](ctx, c, request{method: http.MethodPut, path: "/logo", body: file, length: size, contentType: "application/octet-stream"})
}

// LogoFile returns the workspace's logo as a PNG file.
func (c *Client) LogoFile(ctx context.Context) ([]byte, error) {
	return c.fetchSoon(ctx, get("/logo", nil))
}

// DeleteLogo removes the workspace's logo.
func (c *Client) DeleteLogo(ctx context.Context) error {
	_, err := c.fetchSoon(ctx, request{method: http.MethodDelete, path: "/logo"})
	return err
}
