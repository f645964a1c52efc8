package polls

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"waypost/e2e/stack"
	"waypost/shared/fault"
	"waypost/shared/poll"
)

// ballotBox is a poll, with a stranger's client and its owner's.
type ballotBox struct {
	ID          string `json:"poll_id"`
	VoteURL     string `json:"vote_url"`
	ResultsURL  string `json:"results_url"`
	PageURL     string `json:"page_url"`
	ManageToken string `json:"manage_token"`

	api             string
	stranger, owner stack.Client
}

// create makes a poll of Go, Rust and Zig. fields are JSON members that are added, or replace those.
func create(t *testing.T, c stack.Client, fields string) ballotBox {
	t.Helper()
	body := map[string]json.RawMessage{}
	stack.Must(t, json.Unmarshal([]byte(`{"title": "Best language?", "options": ["Go", "Rust", "Zig"]}`), &body))
	stack.Must(t, json.Unmarshal([]byte("{"+fields+"}"), &body))
	text, err := json.Marshal(body)
	stack.Must(t, err)
	p := stack.Decode[ballotBox](t, c.Post(t, "/api/v1/polls", string(text)).Expect(t, http.StatusCreated))
	p.api, p.stranger, p.owner = "/api/v1/polls/"+p.ID, c.As(""), c
	if p.ManageToken != "" {
		p.owner = c.As(p.ManageToken)
	}
	return p
}

func ballot(indices string) string { return `{"option_indices": [` + indices + `]}` }

func (p ballotBox) vote(t *testing.T, c stack.Client, indices string) stack.Response {
	t.Helper()
	return c.Post(t, p.api+"/vote", ballot(indices))
}

func (p ballotBox) results(t *testing.T) poll.Results {
	t.Helper()
	return stack.Decode[poll.Results](t, p.owner.Get(t, p.api+"/results").Expect(t, http.StatusOK))
}

func (p ballotBox) expectVotes(t *testing.T, want ...int64) {
	t.Helper()
	var got []int64
	for _, count := range p.results(t).Votes {
		got = append(got, count.Votes)
	}
	if !slices.Equal(got, want) {
		t.Fatalf("the votes are %v, want %v", got, want)
	}
}

func (p ballotBox) edit(t *testing.T, fields string) stack.Response {
	t.Helper()
	return p.owner.Do(t, http.MethodPatch, p.api, "{"+fields+"}")
}

// remove deletes the poll, and waits until the edge knows.
func (p ballotBox) remove(t *testing.T) {
	t.Helper()
	p.owner.Do(t, http.MethodDelete, p.api, "").Expect(t, http.StatusNoContent)
	stack.Eventually(t, func() error { return p.stranger.Get(t, "/"+p.ID).Is(http.StatusNotFound) })
}

type invite struct{ Token, URL string }

func (p ballotBox) invites(t *testing.T, count int) []invite {
	t.Helper()
	made := p.owner.Post(t, p.api+"/invites", fmt.Sprintf(`{"count": %d}`, count)).Expect(t, http.StatusCreated)
	return stack.Decode[struct{ Invites []invite }](t, made).Invites
}

func (p ballotBox) voteInvited(t *testing.T, token, indices string) stack.Response {
	t.Helper()
	return p.stranger.Post(t, p.api+"/vote", fmt.Sprintf(`{"option_indices": [%s], "invite": %q}`, indices, token))
}

func refused(t *testing.T, r stack.Response, code fault.Code) {
	t.Helper()
	if got := stack.Decode[fault.Error](t, r.Expect(t, code.Status())); got.Code != code || got.Message == "" {
		t.Fatalf("got %s, want the error %s", r.Body, code)
	}
}

// withCookies returns a client that sends back the cookies that an answer set.
func withCookies(c stack.Client, r stack.Response) stack.Client {
	var pairs []string
	for _, line := range r.Header.Values("Set-Cookie") {
		pair, _, _ := strings.Cut(line, ";")
		pairs = append(pairs, pair)
	}
	return c.With("Cookie", strings.Join(pairs, "; "))
}

func inSeconds(n int) string {
	return `"` + time.Now().Add(time.Duration(n)*time.Second).UTC().Format(time.RFC3339Nano) + `"`
}

// viewer reads a poll's event stream.
type viewer struct {
	*http.Response
	lines *bufio.Scanner
}

func (p ballotBox) watch(t *testing.T, c stack.Client) viewer {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, c.Base+p.api+"/events", http.NoBody)
	stack.Must(t, err)
	if c.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.Token)
	}
	response, err := (&http.Client{Timeout: time.Minute}).Do(request)
	stack.Must(t, err)
	t.Cleanup(func() { _ = response.Body.Close() })
	if response.StatusCode != http.StatusOK {
		t.Fatalf("the stream answered %s", response.Status)
	}
	return viewer{response, bufio.NewScanner(response.Body)}
}

// next returns the next event, or false once the server has ended the stream.
func (v viewer) next(t *testing.T) (r poll.Results, ok bool) {
	t.Helper()
	for v.lines.Scan() {
		if data, isData := strings.CutPrefix(v.lines.Text(), "data: "); isData {
			stack.Must(t, json.Unmarshal([]byte(data), &r))
			return r, true
		}
	}
	stack.Must(t, v.lines.Err())
	return r, false
}

// until reads up to the state with so many voters, and fails if an older state follows a newer.
func (v viewer) until(t *testing.T, voters int64) {
	t.Helper()
	for seen := int64(-1); seen < voters; {
		r, ok := v.next(t)
		if !ok || r.Voters < seen || r.Voters > voters {
			t.Fatalf("waiting for %d voters: after %d came %d (stream open: %v)", voters, seen, r.Voters, ok)
		}
		seen = r.Voters
	}
}

// behaviour is one promise, tried on a stack that others share.
type behaviour struct {
	name  string
	check func(*testing.T, *stack.Stack)
}

func checkAll(t *testing.T, s *stack.Stack, behaviours []behaviour) {
	for _, b := range behaviours {
		t.Run(b.name, func(t *testing.T) { b.check(t, s) })
	}
}

func lastEdge(s *stack.Stack) stack.Client { return s.Edges[len(s.Edges)-1].Client() }
