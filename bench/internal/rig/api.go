package rig

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"waypost/e2e/stack"
)

// API calls a Waypost with an API key.
type API struct {
	URL, Key string
}

// SignUp makes an account, and returns its API.
func SignUp(ctx context.Context, base string) (API, error) {
	api := API{URL: base}
	account := fmt.Sprintf(`{"email": "bench-%d@example.com", "password": %q}`, time.Now().UnixNano(), stack.Password)
	login, err := Post[struct{ Token string }](ctx, api, "/api/v1/auth/signup", account)
	if err != nil {
		return api, err
	}
	key, err := Post[struct{ Key string }](ctx, API{base, login.Token}, "/api/v1/keys", `{"name": "bench", "scopes": ["read", "write"]}`)
	return API{base, key.Key}, err
}

// Get returns the JSON at a path.
func Get[T any](ctx context.Context, api API, path string) (T, error) {
	return call[T](ctx, api, http.MethodGet, path, "", http.NoBody)
}

// Post sends JSON and returns the answer.
func Post[T any](ctx context.Context, api API, path, body string) (T, error) {
	return call[T](ctx, api, http.MethodPost, path, "application/json", strings.NewReader(body))
}

// Patch is Post for an edit.
func Patch[T any](ctx context.Context, api API, path, body string) (T, error) {
	return call[T](ctx, api, http.MethodPatch, path, "application/json", strings.NewReader(body))
}

func call[T any](ctx context.Context, api API, method, path, contentType string, body io.Reader) (answer T, err error) {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Minute) // an import is one request
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, api.URL+path, body)
	if err != nil {
		return answer, err
	}
	if contentType != "" {
		request.Header.Set("Content-Type", contentType)
	}
	if api.Key != "" {
		request.Header.Set("Authorization", "Bearer "+api.Key)
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return answer, fmt.Errorf("%s %s: %w", method, path, err)
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode >= http.StatusMultipleChoices {
		return answer, fmt.Errorf("%s %s: %s: %.300s", method, path, response.Status, text)
	}
	if err != nil {
		return answer, err
	}
	return answer, json.Unmarshal(text, &answer)
}

// Import sends a CSV file, and fails unless it creates count links.
func (api API) Import(ctx context.Context, path string, count int) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	outcome, err := call[struct {
		Created int
		Failed  []struct{ Message string }
	}](ctx, api, http.MethodPost, "/api/v1/imports", "text/csv", file)
	if err == nil && outcome.Created != count {
		return fmt.Errorf("the import created %d of %d links: %v", outcome.Created, count, outcome.Failed[:min(len(outcome.Failed), 3)])
	}
	return err
}

// ClicksSince counts the workspace's stored clicks from a moment on.
func (api API) ClicksSince(ctx context.Context, from time.Time) (int64, error) {
	stats, err := Get[struct{ Clicks int64 }](ctx, api, "/api/v1/stats?from="+url.QueryEscape(from.Format(time.RFC3339Nano)))
	return stats.Clicks, err
}

// CreatePoll makes a poll with default settings, and returns its path in the API.
func (api API) CreatePoll(ctx context.Context) (string, error) {
	poll, err := Post[struct {
		ID string `json:"poll_id"`
	}](ctx, api, "/api/v1/polls", `{"title": "Benchmark", "options": ["Red", "Green", "Blue", "Yellow"]}`)
	return "/api/v1/polls/" + poll.ID, err
}

// Voters adds up the ballots of polls.
func (api API) Voters(ctx context.Context, polls []string) (sum int64, err error) {
	for _, poll := range polls {
		results, err := Get[struct{ Voters int64 }](ctx, api, poll+"/results")
		if err != nil {
			return 0, err
		}
		sum += results.Voters
	}
	return sum, nil
}
