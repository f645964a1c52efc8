// Package client calls Waypost's JSON API for the command line.
package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"waypost/shared/fault"
)

const (
	// callTimeout bounds every request but the transfer of a file.
	callTimeout   = time.Minute
	largestAnswer = 64 << 20
)

// Client calls one server.
type Client struct {
	Server *url.URL
	// Key is an API key, a session token or a manage token. Without one the calls are anonymous.
	Key       string
	Workspace string
}

// Answer is a decoded answer with its original text, which also has the members that T leaves out.
type Answer[T any] struct {
	Value T
	Raw   json.RawMessage
}

// UnmarshalJSON decodes the value and keeps the text.
func (a *Answer[T]) UnmarshalJSON(text []byte) error {
	a.Raw = bytes.Clone(text)
	return json.Unmarshal(text, &a.Value)
}

// request is one call. Its path is below /api/v1, and escaped.
type request struct {
	method, path string
	query        url.Values
	body         io.Reader
	contentType  string
	// length is the body's, where the body's type does not tell it.
	length int64
}

func get(path string, query url.Values) request {
	return request{method: http.MethodGet, path: path, query: query}
}

func withJSON[T any](method, path string, body T) request {
	text, _ := json.Marshal(body) // the bodies are plain data
	return request{method: method, path: path, body: bytes.NewReader(text), contentType: "application/json"}
}

// open returns the body of a successful answer. A refusal by the API is a *fault.Error.
func (c *Client) open(ctx context.Context, r request) (io.ReadCloser, error) {
	query := url.Values{}
	for name := range r.query {
		if value := r.query.Get(name); value != "" {
			query.Set(name, value)
		}
	}
	if c.Workspace != "" {
		query.Set("workspace", c.Workspace)
	}
	req, err := http.NewRequestWithContext(ctx, r.method, c.Server.String()+"/api/v1"+r.path, r.body)
	if err != nil {
		return nil, err
	}
	req.URL.RawQuery = query.Encode()
	req.Header.Set("Accept", "application/json")
	if r.body != nil {
		req.Header.Set("Content-Type", r.contentType)
	}
	if r.length > 0 {
		req.ContentLength = r.length
	}
	if c.Key != "" {
		req.Header.Set("Authorization", "Bearer "+c.Key)
	}
	// The transport alone follows no redirect, which would turn a POST into a GET that seems to succeed.
	resp, err := http.DefaultTransport.RoundTrip(req)
	if err != nil {
		return nil, fmt.Errorf("no answer from %s (see --server): %w", c.Server, err)
	}
	if resp.StatusCode/100 == 2 {
		return resp.Body, nil
	}
	defer resp.Body.Close()
	refusal := new(fault.Error)
	if json.NewDecoder(io.LimitReader(resp.Body, largestAnswer)).Decode(refusal) != nil || refusal.Code == "" {
		return nil, fmt.Errorf("%s answered %d %s, which is not an answer of Waypost's API (see --server)", c.Server, resp.StatusCode, http.StatusText(resp.StatusCode))
	}
	return nil, refusal
}

// fetch returns a whole answer.
func (c *Client) fetch(ctx context.Context, r request) ([]byte, error) {
	body, err := c.open(ctx, r)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	return io.ReadAll(io.LimitReader(body, largestAnswer))
}

func (c *Client) fetchSoon(ctx context.Context, r request) ([]byte, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, callTimeout, errors.New("a minute has passed"))
	defer cancel()
	return c.fetch(ctx, r)
}

func call[T any](ctx context.Context, c *Client, r request) (Answer[T], error) {
	return decode[T](c.fetchSoon(ctx, r))
}

func decode[T any](text []byte, err error) (answer Answer[T], _ error) {
	if err != nil {
		return answer, err
	}
	if err := json.Unmarshal(text, &answer); err != nil {
		return answer, fmt.Errorf("the answer is not one of Waypost's API (see --server): %w", err)
	}
	return answer, nil
}
