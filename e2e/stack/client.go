package stack

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"
	"testing"
)

// transport keeps enough connections for tests that put a server under load.
var transport = &http.Transport{MaxIdleConnsPerHost: 256}

// Client makes requests as one caller. It follows no redirect and keeps no cookie.
type Client struct {
	Base string
	// Token goes in Authorization: a session token, an API key or a manage token.
	Token string
	// Transport, if set, replaces the one for plain HTTP.
	Transport http.RoundTripper
	header    http.Header
}

// With returns a client that also sends the header, which may be Host.
func (c Client) With(name, value string) Client {
	header := http.Header{}
	maps.Copy(header, c.header)
	header.Set(name, value)
	c.header = header
	return c
}

// As returns a client that sends token.
func (c Client) As(token string) Client {
	c.Token = token
	return c
}

// At returns the same caller at another server.
func (c Client) At(s *Server) Client {
	c.Base = s.URL
	return c
}

// Response is a whole answer.
type Response struct {
	Status int
	Header http.Header
	Body   string

	request string
}

// Try sends a request, and may be called from any goroutine. A body that starts with { or [ is sent as JSON, any other as a form.
func (c Client) Try(ctx context.Context, method, path, body string) (Response, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, c.Base+path, strings.NewReader(body))
	if err != nil {
		return Response{}, err
	}
	if strings.HasPrefix(body, "{") || strings.HasPrefix(body, "[") {
		request.Header.Set("Content-Type", "application/json")
	} else if body != "" {
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	if c.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.Token)
	}
	maps.Copy(request.Header, c.header)
	request.Host = c.header.Get("Host")
	response, err := cmp.Or[http.RoundTripper](c.Transport, transport).RoundTrip(request)
	if err != nil {
		return Response{}, err
	}
	answer, err := io.ReadAll(response.Body)
	return Response{Status: response.StatusCode, Header: response.Header, Body: string(answer), request: method + " " + path}, errors.Join(err, response.Body.Close())
}

// Do is Try for the test's own goroutine.
func (c Client) Do(t testing.TB, method, path, body string) Response {
	t.Helper()
	response, err := c.Try(t.Context(), method, path, body)
	Must(t, err)
	return response
}

// Get sends a GET.
func (c Client) Get(t testing.TB, path string) Response {
	t.Helper()
	return c.Do(t, http.MethodGet, path, "")
}

// Post sends a POST.
func (c Client) Post(t testing.TB, path, body string) Response {
	t.Helper()
	return c.Do(t, http.MethodPost, path, body)
}

// Is returns an error unless the answer has the status.
func (r Response) Is(status int) error {
	if r.Status != status {
		return fmt.Errorf("%.200s: status %d, want %d: %.500s", r.request, r.Status, status, r.Body)
	}
	return nil
}

// Expect ends the test unless the answer has the status.
func (r Response) Expect(t testing.TB, status int) Response {
	t.Helper()
	Must(t, r.Is(status))
	return r
}

// Leads returns an error unless the answer is a 302 to location.
func (r Response) Leads(location string) error {
	if got := r.Header.Get("Location"); r.Status == http.StatusFound && got != location {
		return fmt.Errorf("%.200s leads to %q, want %q", r.request, got, location)
	}
	return r.Is(http.StatusFound)
}

// Decode returns the answer's JSON body.
func Decode[T any](t testing.TB, r Response) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(r.Body), &value); err != nil {
		t.Fatalf("%s: %v in %.500q", r.request, err, r.Body)
	}
	return value
}
