package race

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"waypost/e2e/stack"
)

const (
	// Each kind of request is sent by so many clients at once, so many times by each.
	clients, rounds = 3, 12
	destination     = `"url": "https://example.com"`
)

// request has the client's number and the round in place of each NUMBER.
type request struct {
	as                 stack.Client
	method, path, body string
	want               int
}

func TestAMixedLoadIsServedAndCounted(t *testing.T) {
	stack.Each(t, stack.Options{Flags: []string{"--no-rate-limits"}, EdgeFlags: []string{"--access-log"}}, func(t *testing.T, s *stack.Stack) {
		owner, visitor := s.SignUp(t, "owner@example.com"), s.Client().With("User-Agent", "Mozilla/5.0 (X11; Linux x86_64; rv:130.0) Gecko/20100101 Firefox/130.0")
		browser := visitor.With("Cookie", "waypost_session="+owner.Token)
		workspace := "/app/w/" + stack.Decode[struct{ User struct{ Workspace string } }](t, owner.Get(t, "/api/v1/me")).User.Workspace
		hot, edited := owner.Shorten(t, `{`+destination+`}`), owner.Shorten(t, `{`+destination+`}`)
		limited := owner.Shorten(t, `{`+destination+`, "max_visits": 1000, "forward_query": true, "rules": [{"languages": ["de"], "url": "https://example.com/de"}]}`)
		poll := stack.Decode[struct {
			ID string `json:"poll_id"`
		}](t, owner.Post(t, "/api/v1/polls", `{"title": "Lunch?", "options": ["Soup", "Pie", "Rice"], "kind": "ranked"}`).Expect(t, http.StatusCreated)).ID
		pollAPI := "/api/v1/polls/" + poll

		var viewers, load sync.WaitGroup
		for range clients {
			watch(t, &viewers, s.URL+pollAPI+"/events")
			watch(t, &viewers, s.URL+"/"+poll+"/live")
		}
		for _, r := range []request{
			{visitor, http.MethodGet, hot.Path(), "", http.StatusFound},
			{visitor, http.MethodGet, edited.Path(), "", http.StatusFound},
			{visitor, http.MethodGet, limited.Path() + "?n=NUMBER", "", http.StatusFound},
			{visitor, http.MethodGet, hot.Path() + "+", "", http.StatusOK},
			{visitor, http.MethodGet, "/unknown-NUMBER", "", http.StatusNotFound},
			{visitor, http.MethodPost, pollAPI + "/vote", `{"option_indices": [2, 0]}`, http.StatusOK},
			{visitor, http.MethodGet, pollAPI + "/results", "", http.StatusOK},
			{visitor, http.MethodGet, "/" + poll, "", http.StatusOK},
			{owner, http.MethodPost, "/api/v1/links", `{` + destination + `, "title": "made NUMBER"}`, http.StatusCreated},
			{owner, http.MethodPatch, edited.API(), `{"url": "https://example.com/NUMBER"}`, http.StatusOK},
			{owner, http.MethodGet, "/api/v1/links?q=made", "", http.StatusOK},
			{owner, http.MethodGet, hot.API() + "/stats", "", http.StatusOK},
			{browser, http.MethodGet, workspace + "/links", "", http.StatusOK},
			{stack.Client{Base: s.Edges[0].OpsURL}, http.MethodGet, "/metrics", "", http.StatusOK},
		} {
			for client := range clients {
				load.Go(func() { r.repeat(t, client) })
			}
		}
		owner.With("Content-Type", "text/csv").Post(t, "/api/v1/imports", "key,url\na,https://example.com\nb,https://example.com\n").Expect(t, http.StatusOK)
		owner.Get(t, "/api/v1/exports/links").Expect(t, http.StatusOK)
		load.Wait()

		for _, l := range []stack.Link{hot, edited, limited} {
			owner.AwaitClicks(t, l, clients*rounds)
		}
		if voters := stack.Decode[struct{ Voters int }](t, visitor.Get(t, pollAPI+"/results")).Voters; voters != clients*rounds {
			t.Errorf("the poll has %d voters, want %d", voters, clients*rounds)
		}
		// Stopping has goroutines of its own, and ends the streams.
		stack.Must(t, cmp.Or(s.Edges[0].Stop(), s.Edges[0].Wait(), s.Control.Stop(), s.Control.Wait()))
		viewers.Wait()
	})
}

func (r request) repeat(t *testing.T, client int) {
	for round := range rounds {
		numbered := strings.NewReplacer("NUMBER", fmt.Sprintf("%d-%d", client, round))
		as := r.as
		if strings.HasSuffix(r.path, "/vote") {
			as = as.With("Idempotency-Key", rand.Text())
		}
		// The detector slows the servers until their limits on waiting can be reached. A 503 asks a client to come again.
		answer, err := stack.Response{Status: http.StatusServiceUnavailable}, error(nil)
		for tries := 0; tries < 20 && err == nil && answer.Status == http.StatusServiceUnavailable; tries++ {
			time.Sleep(time.Duration(tries) * 100 * time.Millisecond)
			answer, err = as.Try(t.Context(), r.method, numbered.Replace(r.path), numbered.Replace(r.body))
		}
		if err := cmp.Or(err, answer.Is(r.want)); err != nil && t.Context().Err() == nil {
			t.Error(err)
			return
		}
	}
}

// watch opens an event stream, and reads it in the background until the server ends it.
func watch(t *testing.T, viewers *sync.WaitGroup, url string) {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, http.NoBody)
	stack.Must(t, err)
	response, err := http.DefaultClient.Do(request)
	stack.Must(t, err)
	viewers.Go(func() {
		_, _ = io.Copy(io.Discard, response.Body)
		_ = response.Body.Close()
	})
	if response.StatusCode != http.StatusOK {
		t.Fatalf("%s: status %d", url, response.StatusCode)
	}
}
