// Package shlink reads a running Shlink through its REST API, and writes what it finds in the form that Waypost imports.
package shlink

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"waypost/cmd/waypost/internal/retry"
)

const (
	callTimeout   = 2 * time.Minute
	largestAnswer = 64 << 20
)

// errNotFound is a link that was deleted meanwhile, or a route that this Shlink does not have.
var errNotFound = errors.New("not found")

// Client reads one Shlink. It changes nothing there. Its errors never hold the key.
type Client struct {
	base  *url.URL
	key   string
	retry retry.Policy
	// now is the time of the last answer by Shlink's clock, and is zero before the first.
	now time.Time
}

// New returns a client for the Shlink at an address such as https://s.example.com.
func New(address, key string, policy retry.Policy) (*Client, error) {
	base, err := url.Parse(strings.TrimRight(address, "/"))
	// The address is not repeated, since it might hold a secret.
	if err != nil || base.Scheme != "http" && base.Scheme != "https" || base.Host == "" || base.User != nil || base.RawQuery != "" || base.Fragment != "" {
		return nil, errors.New("give Shlink's address as https://s.example.com, without a user, a password or a query")
	}
	if key = strings.TrimSpace(key); key == "" || strings.ContainsFunc(key, func(r rune) bool { return r < ' ' || r > '~' }) {
		return nil, errors.New("give an API key of Shlink with --from-key or WAYPOST_FROM_KEY; 'shlink api-key:generate' makes one")
	}
	return &Client{base: base, key: key, retry: policy}, nil
}

// Address is where the Shlink is.
func (c *Client) Address() *url.URL { return c.base }

// get decodes the answer for an escaped path below /rest/v3, and tries again after a failure that may pass.
func get[T any](ctx context.Context, c *Client, path string, query url.Values) (answer T, err error) {
	policy := c.retry
	if c.now.IsZero() { // a server that has never answered is more likely mistyped than busy
		policy.Attempts = min(policy.Attempts, 3)
	}
	err = policy.Do(ctx, func() error {
		body, err := c.fetch(ctx, path, query)
		if err == nil && json.Unmarshal(body, &answer) != nil {
			return c.notShlink()
		}
		return err
	})
	return answer, err
}

func (c *Client) notShlink() error {
	return fmt.Errorf("%s does not answer as version 3 of Shlink's API does", c.base)
}

func (c *Client) fetch(ctx context.Context, path string, query url.Values) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, c.base.String()+"/rest/v3"+path, nil)
	if err != nil {
		return nil, err
	}
	req.URL.RawQuery = query.Encode()
	req.Header.Set("Accept", "application/json")
	req.Header.Set("X-Api-Key", c.key)
	// The transport alone follows no redirect, which would take the key to another host.
	resp, err := http.DefaultTransport.RoundTrip(req)
	if err != nil {
		return nil, retry.Later(c.unreadable(err), 0)
	}
	defer resp.Body.Close()
	if c.now, err = http.ParseTime(resp.Header.Get("Date")); err != nil {
		c.now = time.Now()
	}
	if resp.StatusCode != http.StatusOK {
		return nil, c.refusal(resp)
	}
	body, err := io.ReadAll(io.LimitReader(resp.Body, largestAnswer))
	if err != nil {
		return nil, retry.Later(c.unreadable(err), 0)
	}
	return body, nil
}

// unreadable removes the key, since the error for a malformed answer quotes it.
func (c *Client) unreadable(cause error) error {
	return fmt.Errorf("no answer from %s: %s", c.base, strings.ReplaceAll(cause.Error(), c.key, "…"))
}

// refusal quotes nothing of the answer, which a proxy may have made from the request.
func (c *Client) refusal(resp *http.Response) error {
	status := resp.StatusCode
	answered := fmt.Errorf("%s answered %d %s", c.base, status, http.StatusText(status))
	switch {
	case status == http.StatusNotFound:
		return errNotFound
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return fmt.Errorf("%w: check --from-key or WAYPOST_FROM_KEY", answered)
	case status/100 == 3:
		return fmt.Errorf("%w: give the address at which its API answers, since a redirect is not followed", answered)
	case status == http.StatusTooManyRequests, status == http.StatusRequestTimeout, status >= http.StatusInternalServerError:
		seconds, _ := strconv.Atoi(resp.Header.Get("Retry-After")) // without one, the policy decides
		return retry.Later(answered, time.Duration(seconds)*time.Second)
	}
	return answered
}
