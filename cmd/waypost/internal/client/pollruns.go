package client

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"time"

	"waypost/shared/poll"
)

// PollRun is one run of a poll. Only a list has Voters, and only a single run has Results.
type PollRun struct {
	Run       int          `json:"run"`
	StartedAt time.Time    `json:"started_at"`
	EndedAt   time.Time    `json:"ended_at"`
	Voters    int64        `json:"voters"`
	Results   poll.Results `json:"results"`
}

// ResetPoll starts a new run of a poll.
func (c *Client) ResetPoll(ctx context.Context, id string) (Answer[Poll], error) {
	return call[Poll](ctx, c, request{method: http.MethodPost, path: pollPath(id) + "/reset"})
}

// DuplicatePoll copies a poll.
func (c *Client) DuplicatePoll(ctx context.Context, id string) (Answer[Poll], error) {
	return call[Poll](ctx, c, request{method: http.MethodPost, path: pollPath(id) + "/duplicate"})
}

// PollRuns visits a poll's runs, the oldest first.
func (c *Client) PollRuns(ctx context.Context, id string, visit Visit[PollRun]) (bool, error) {
	return list(ctx, c, pollPath(id)+"/runs", url.Values{}, 0, visit)
}

// PollRun returns a run with its results.
func (c *Client) PollRun(ctx context.Context, id string, number int) (Answer[PollRun], error) {
	return call[PollRun](ctx, c, get(pollPath(id)+"/runs/"+strconv.Itoa(number), nil))
}

// ExportPoll copies the results of every run to w as "csv" or "json". After an error, what was written is incomplete.
func (c *Client) ExportPoll(ctx context.Context, id, format string, w io.Writer) error {
	return c.download(ctx, get(pollPath(id)+"/export", url.Values{"format": {format}}), w)
}

var shortlink = regexp.MustCompile(`^</(\w+)>; rel="shortlink"$`)

// PollBehindAlias returns the id of the poll whose ballot is at an address with an alias, or else "". It sends no credentials.
func PollBehindAlias(ctx context.Context, address string) string {
	r, err := http.NewRequestWithContext(ctx, http.MethodHead, address, nil)
	if err != nil {
		return ""
	}
	response, err := http.DefaultTransport.RoundTrip(r) // it follows no redirect
	if err != nil {
		return ""
	}
	defer response.Body.Close()
	if match := shortlink.FindStringSubmatch(response.Header.Get("Link")); match != nil {
		return match[1]
	}
	return ""
}
