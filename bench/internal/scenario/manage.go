package scenario

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"waypost/bench/internal/load"
	"waypost/bench/internal/report"
	"waypost/bench/internal/rig"
)

type linkPage struct {
	Items []struct {
		ID, Workspace string
		Clicks        int64
	}
	NextCursor string `json:"next_cursor"`
}

func (s *session) linkID(ctx context.Context, i int) (string, error) {
	page, err := rig.Get[linkPage](ctx, s.api, "/api/v1/links?key="+s.links.Key(i))
	if err != nil || len(page.Items) != 1 {
		return "", errors.Join(fmt.Errorf("the link %s was not found", s.links.Key(i)), err)
	}
	return page.Items[0].ID, nil
}

// timed returns the median time of do, in milliseconds.
func timed(repeats int, do func() error) (float64, error) {
	took := make([]time.Duration, repeats)
	for i := range took {
		began := time.Now()
		if err := do(); err != nil {
			return 0, err
		}
		took[i] = time.Since(began)
	}
	return median(took, milliseconds), nil
}

// timeLists returns the time in milliseconds of each kind of list.
func (s *session) timeLists(ctx context.Context) (times []report.Bar, err error) {
	for _, list := range []struct {
		name, query string
		finds       bool
	}{
		{"a page of links", "", true},
		{"a tag", "tag=team07", true},
		{"a search for a common word", "q=report", true},
		{"a search for the start of a word", "q=topic0", true},
		{"a search for two words", "q=" + url.QueryEscape("spring topic004"), true},
		{"a search for one link's key", "q=" + s.links.Key(0), true},
		{"a search for two words that never meet", "q=" + url.QueryEscape("spring winter"), false},
	} {
		took, err := timed(5*s.Rounds, func() error {
			page, err := rig.Get[linkPage](ctx, s.api, "/api/v1/links?limit=50&"+list.query)
			if err == nil && (len(page.Items) > 0) != list.finds {
				return fmt.Errorf("%s found %d links", list.name, len(page.Items))
			}
			return err
		})
		if err != nil {
			return nil, err
		}
		times = append(times, report.Bar{Name: list.name, Value: took})
	}
	return times, nil
}

func (s *session) lists(ctx context.Context) error {
	times, err := s.timeLists(ctx)
	for _, list := range times {
		s.report.Add(list.Name, list.Value, "ms", nil)
	}
	return err
}

func (s *session) create(ctx context.Context) error {
	before, err := s.countCreated(ctx)
	if err == nil && s.local != nil {
		err = s.local.Spread(ctx)
		s.report.Note("Every process may use every core.")
	}
	if err != nil {
		return err
	}
	creating := &runner{name: "new links", drive: s.wrk(s.api.URL, s.creations())}
	if err := errors.Join(race(ctx, 1, creating), s.profiled(ctx, "create", creating)); err != nil {
		return err
	}
	after, err := s.countCreated(ctx)
	if err := errors.Join(err, creating.sent.check("links", after-before)); err != nil {
		return err
	}
	s.show(creating)
	return nil
}

// countCreated counts the links that were made one at a time.
func (s *session) countCreated(ctx context.Context) (n int64, err error) {
	for cursor := ""; ; {
		page, err := rig.Get[linkPage](ctx, s.api, "/api/v1/links?q=benchmark&limit=100&cursor="+url.QueryEscape(cursor))
		if n += int64(len(page.Items)); err != nil || page.NextCursor == "" {
			return n, err
		}
		cursor = page.NextCursor
	}
}

// owner returns a script of requests that carry the API key.
func (s *session) owner(method, path, body string, status int) *load.Script {
	return &load.Script{Method: method, Paths: []string{path}, Body: body, Status: status, Visitors: []http.Header{{"Authorization": {"Bearer " + s.api.Key}}}}
}

func (s *session) creations() *load.Script {
	return s.owner(http.MethodPost, "/api/v1/links", `{"url": "https://example.com/new", "title": "Made by the benchmark", "expires_in": "1d"}`, http.StatusCreated)
}
