package polls

import (
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"waypost/e2e/stack"
	"waypost/shared/fault"
)

func TestAPI(t *testing.T) {
	stack.Each(t, stack.Options{Edges: 2, EdgeFlags: []string{"--trusted-proxies", "127.0.0.1", "--max-viewers", "40"}}, func(t *testing.T, s *stack.Stack) {
		checkAll(t, s, []behaviour{
			{"a Surway client works unchanged", surwayClientWorks},
			{"a bad ballot gets its error and changes no count", badBallotsChangeNothing},
			{"a vote sent again is counted once", repeatsCountOnce},
			{"a vote racing the close is counted and 200, or neither", closeIsExact},
			{"300 people behind one address all count", hallVotes},
			{"each kind of one_vote_per stops a second vote", secondVotesAreStopped},
			{"a second ballot can replace the first", ballotsCanChange},
			{"the first vote freezes the options, not the title", firstVoteFreezes},
			{"a deadline closes, and expiry leaves the results to the owner", pollsEnd},
			{"a ranked poll is counted both ways", rankedPollsAreCounted},
			{"a rating has its average", ratingsAreAveraged},
			{"words are joined, and a removed one stays out", wordsAreJoinedAndRemoved},
			{"questions are approved, upvoted once, answered and removed", questionsAreModeratedAndUpvoted},
			{"a quiz keeps its right answer until voting ends", aQuizKeepsItsSecret},
			{"show_results holds on every route", resultsStayHidden},
			{"a stream of hidden results ends with the right to them", streamsEndWithTheRight},
			{"an owner's browser sees hidden results, and a projector waits for the close", ownersBrowserSees},
			{"one form can change a vote and change it back", formChangesBack},
			{"viewers get every newer state and no older", viewersFollow},
			{"users' text stays text", textStaysText},
			{"the form counts once and keeps what was chosen", formsAreSafe},
			{"a closed poll is reopened, and its results say so", pollsReopen},
			{"a stale If-Match changes nothing", staleEditsAreRefused},
			{"an option of 15 flags has 15 characters", flagsAreCharacters},
			{"a pass is good for one poll and one ballot", passesAreNarrow},
			{"streams end when the edge stops", streamsEndAtShutdown}, // last, for it stops an edge
		})
	})
}

func surwayClientWorks(t *testing.T, s *stack.Stack) {
	c := s.Client().With("Origin", "https://front.example")
	p := create(t, c, "")
	if p.VoteURL != s.URL+p.api+"/vote" || p.ResultsURL != s.URL+p.api+"/results" || p.PageURL != s.URL+"/"+p.ID || len(p.ID) != 7 {
		t.Errorf("created %+v", p)
	}
	voted := p.vote(t, c, "0, 2").Expect(t, http.StatusOK)
	if want := `{"success":true,"message":"Votes registered successfully (2 options)"}`; strings.TrimSpace(voted.Body) != want {
		t.Errorf("got %s, want %s", voted.Body, want)
	}
	results := lastEdge(s).Get(t, p.api+"/results").Expect(t, http.StatusOK)
	if want := `"votes":{"Go":1,"Rust":0,"Zig":1},"total":2,"voters":1}`; !strings.Contains(results.Body, want) {
		t.Errorf("got %s, want it to have %s", results.Body, want)
	}
	if about := p.results(t).Poll; about.ExpiresAt.Sub(about.CreatedAt) != 168*time.Hour {
		t.Errorf("the poll lasts from %v to %v, want a week", about.CreatedAt, about.ExpiresAt)
	}
	for _, r := range []stack.Response{
		voted, results, p.vote(t, c, "9"), c.Get(t, "/health"),
		c.Do(t, http.MethodOptions, p.api+"/vote", "").Expect(t, http.StatusNoContent),
		c.Do(t, http.MethodOptions, "/api/v1/polls", "").Expect(t, http.StatusNoContent),
	} {
		if got := r.Header.Values("Access-Control-Allow-Origin"); !slices.Equal(got, []string{"*"}) {
			t.Errorf("an answer with status %d allows the origins %q", r.Status, got)
		}
	}
}

func badBallotsChangeNothing(t *testing.T, s *stack.Stack) {
	c := s.Client()
	p := create(t, c, `"max_choices": 2`)
	for body, code := range map[string]fault.Code{
		"": fault.InvalidRequest, "{}": fault.InvalidRequest, "{": fault.InvalidRequest, ballot(""): fault.InvalidRequest,
		ballot("9, -1"): fault.InvalidRequest, ballot("null"): fault.InvalidRequest, ballot(`"0"`): fault.InvalidRequest,
		ballot("0.5"): fault.InvalidRequest, ballot("0, 1, 2"): fault.InvalidRequest,
		ballot("0, 0, 3"): fault.InvalidOption, ballot("99999999999999999999"): fault.InvalidOption,
		ballot("1, 1"): fault.DuplicateOption, ballot("0" + strings.Repeat(" ", 4096)): fault.TooLarge,
	} {
		refused(t, c.Post(t, p.api+"/vote", body), code)
	}
	refused(t, p.vote(t, c.With("Idempotency-Key", "short"), "0"), fault.InvalidRequest)
	refused(t, c.Post(t, "/api/v1/polls/unknown/vote", ballot("")), fault.InvalidRequest)
	refused(t, c.Post(t, "/api/v1/polls/unknown/vote", ballot("9")), fault.PollNotFound)
	refused(t, c.Get(t, "/api/v1/polls/unknown/results"), fault.PollNotFound)
	refused(t, c.Get(t, p.api+"/vote"), fault.WrongMethod)
	p.expectVotes(t, 0, 0, 0)
}

func repeatsCountOnce(t *testing.T, s *stack.Stack) {
	p := create(t, s.Client(), "")
	first := p.vote(t, s.Client().With("Idempotency-Key", "0123456789abcdef"), "0, 1").Expect(t, http.StatusOK)
	p.owner.Post(t, p.api+"/close", "").Expect(t, http.StatusOK)
	if again := p.vote(t, lastEdge(s).With("Idempotency-Key", "0123456789abcdef"), "2").Expect(t, http.StatusOK); again.Body != first.Body {
		t.Errorf("the repeat got %s, want %s", again.Body, first.Body)
	}
	refused(t, p.vote(t, lastEdge(s).With("Idempotency-Key", "another 16 letters"), "2"), fault.PollClosed)
	p.expectVotes(t, 1, 1, 0)
}

func closeIsExact(t *testing.T, s *stack.Stack) {
	p := create(t, s.Client(), "")
	var counted atomic.Int64
	var voters sync.WaitGroup
	defer voters.Wait()
	for i := range 8 {
		voters.Go(func() {
			for range 300 {
				r, err := s.Edges[i%len(s.Edges)].Client().Try(t.Context(), http.MethodPost, p.api+"/vote", ballot("1"))
				if r.Status != http.StatusOK {
					if r.Status != http.StatusConflict {
						t.Errorf("a vote got %d %s, %v", r.Status, r.Body, err)
					}
					return
				}
				counted.Add(1)
			}
		})
	}
	p.watch(t, s.Client()).next(t)
	p.vote(t, s.Client(), "0").Expect(t, http.StatusOK)
	p.owner.Post(t, p.api+"/close", "").Expect(t, http.StatusOK)
	atClose := p.results(t).Voters
	voters.Wait()
	if p.expectVotes(t, 1, counted.Load(), 0); atClose != 1+counted.Load() {
		t.Errorf("the poll closed with %d voters, and has %d", atClose, 1+counted.Load())
	}
}

func hallVotes(t *testing.T, s *stack.Stack) {
	p := create(t, s.Client(), "")
	var hall sync.WaitGroup
	for range 300 {
		hall.Go(func() {
			if r, err := s.Client().Try(t.Context(), http.MethodPost, p.api+"/vote", ballot("2")); r.Status != http.StatusOK {
				t.Errorf("a vote got %d %s, %v", r.Status, r.Body, err)
			}
		})
	}
	hall.Wait()
	p.expectVotes(t, 0, 0, 300)
}

func secondVotesAreStopped(t *testing.T, s *stack.Stack) {
	c := s.Client()
	p := create(t, c, "")
	browser := withCookies(lastEdge(s), p.vote(t, c, "0").Expect(t, http.StatusOK))
	refused(t, p.vote(t, browser, "1"), fault.AlreadyVoted)
	create(t, c, "").vote(t, browser, "1").Expect(t, http.StatusOK)
	madeUp := c.With("Cookie", "waypost_voter=AAAAAAAAAAAAAAAAAAAAAA")
	if p.vote(t, madeUp, "2").Expect(t, http.StatusOK).Header.Get("Set-Cookie") == "" {
		t.Error("a cookie that no edge made was not replaced")
	}

	p = create(t, c, `"one_vote_per": "ip"`)
	p.vote(t, c.With("X-Forwarded-For", "2001:db8::1"), "0").Expect(t, http.StatusOK)
	refused(t, p.vote(t, lastEdge(s).With("X-Forwarded-For", "2001:db8::2"), "1"), fault.AlreadyVoted)
	p.vote(t, c.With("X-Forwarded-For", "192.0.2.7"), "2").Expect(t, http.StatusOK)
	p.expectVotes(t, 1, 0, 1)

	p = create(t, c, `"one_vote_per": "none"`)
	p.vote(t, browser, "0").Expect(t, http.StatusOK)
	p.vote(t, browser, "0").Expect(t, http.StatusOK)

	p = create(t, c, `"one_vote_per": "invite"`)
	invites := append(p.invites(t, 2), p.invites(t, 1)...)
	c.Get(t, strings.TrimPrefix(invites[0].URL, s.URL)).Expect(t, http.StatusOK) // as a mail scanner would
	for _, token := range []string{"", invites[0].Token + "x", create(t, c, `"one_vote_per": "invite"`).invites(t, 1)[0].Token} {
		refused(t, p.voteInvited(t, token, "0"), fault.InvalidInvite)
	}
	p.voteInvited(t, invites[0].Token, "0").Expect(t, http.StatusOK)
	p.voteInvited(t, invites[2].Token, "2").Expect(t, http.StatusOK)
	refused(t, p.voteInvited(t, invites[0].Token, "1"), fault.AlreadyVoted)
	p.expectVotes(t, 1, 0, 1)
}

func ballotsCanChange(t *testing.T, s *stack.Stack) {
	p := create(t, s.Client(), `"allow_change": true`)
	p.vote(t, withCookies(lastEdge(s), p.vote(t, s.Client(), "0, 1")), "1, 2").Expect(t, http.StatusOK)
	if p.expectVotes(t, 0, 1, 1); p.results(t).Voters != 1 {
		t.Error("a changed ballot was counted as another voter's")
	}
}

func firstVoteFreezes(t *testing.T, s *stack.Stack) {
	p := create(t, s.Client(), "")
	p.expectVotes(t, 0, 0, 0)
	emoji := strings.Repeat("🎉", 100)
	p.edit(t, `"options": ["C", "D", "E", "`+emoji+`"]`).Expect(t, http.StatusOK)
	stack.Eventually(t, func() error { return p.vote(t, s.Client(), "3").Is(http.StatusOK) })
	refused(t, p.edit(t, `"options": ["C", "D"]`), fault.Conflict)
	refused(t, p.edit(t, `"kind": "ranked"`), fault.Conflict)
	p.edit(t, `"title": "Best letter?", "closes_at": `+inSeconds(3600)).Expect(t, http.StatusOK)
	p.vote(t, lastEdge(s), "0").Expect(t, http.StatusOK)
	p.expectVotes(t, 1, 0, 0, 1)
}

func pollsEnd(t *testing.T, s *stack.Stack) {
	p := create(t, s.Client(), "")
	p.vote(t, s.Client(), "1").Expect(t, http.StatusOK)
	watching := p.watch(t, s.Client())
	p.edit(t, `"closes_at": `+inSeconds(1)).Expect(t, http.StatusOK)
	for r, ok := watching.next(t); !r.Poll.Closed; r, ok = watching.next(t) {
		if !ok {
			t.Fatal("the stream ended before it told of the close")
		}
	}
	refused(t, p.vote(t, lastEdge(s), "0"), fault.PollClosed)

	p.edit(t, `"expires_in": "1s"`).Expect(t, http.StatusOK)
	stack.Eventually(t, func() error { return s.Client().Get(t, p.api+"/results").Is(http.StatusNotFound) })
	refused(t, p.vote(t, s.Client(), "0"), fault.PollNotFound)
	s.Client().Get(t, "/"+p.ID).Expect(t, http.StatusNotFound)
	p.expectVotes(t, 0, 1, 0)

	p.owner.Do(t, http.MethodDelete, p.api, "").Expect(t, http.StatusNoContent)
	stack.Eventually(t, func() error { return p.owner.Get(t, p.api+"/results").Is(http.StatusNotFound) })
}

func rankedPollsAreCounted(t *testing.T, s *stack.Stack) {
	p := create(t, s.Client(), `"kind": "ranked", "options": ["A", "B", "C", "D"]`)
	for order, times := range map[string]int{"0,2,3,1": 8, "1,0,3,2": 2, "2,3,1,0": 4, "3,1,0,2": 4, "3,2,1,0": 3} {
		for range times {
			p.vote(t, s.Client(), order).Expect(t, http.StatusOK)
		}
	}
	p.expectVotes(t, 8, 2, 4, 7)
	if r := p.results(t).Ranked; !slices.Equal(r.Schulze.Winners, []string{"D"}) || len(r.IRV.Rounds) != 3 || r.IRV.Rounds[2].Votes[1].Votes != 11 {
		t.Errorf("got %+v", r)
	}
}
