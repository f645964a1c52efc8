package upgrade

import (
	"cmp"
	"net/http"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"waypost/e2e/stack"
)

// The order is that of docs/upgrading.md: control first, while an edge of the release goes on serving.
func TestAnOldEdgeServesWhileTheFleetIsUpgraded(t *testing.T) {
	eachRelease(t, func(t *testing.T, f fixture) {
		s := stack.Start(t, options(t, stack.Cluster, stack.BuildRelease(t, f.revision()).Bin))
		today, edge, owner, visitor := stack.Bin(t), s.Edges[0], s.SignUp(t, ownerEmail), s.Client()
		upgrade := func(server *stack.Server) {
			stack.Must(t, server.Stop())
			server.Args[0] = filepath.Join(today, filepath.Base(server.Args[0]))
			stack.Must(t, server.Start(t.Context()))
		}
		hot := owner.Shorten(t, `{"url": "https://example.com/hot"}`)
		cold := owner.Shorten(t, `{"url": "https://example.com/cold", "alias": "Café"}`)
		edited := owner.Shorten(t, `{"url": "https://example.com/before"}`)
		once := owner.Shorten(t, `{"url": "https://example.com/once", "max_visits": 1}`)
		stack.Must(t, visitor.Get(t, edited.Path()).Leads(edited.URL))
		m := &sample{t: t, stack: s}
		poll, _ := m.addPoll(owner, `"kind": "ranked"`)
		voters := []string{m.newVoter(poll, "[0, 1]")}

		stopVisiting := keepVisiting(t, visitor, hot)
		upgrade(s.Control)

		fresh := owner.Shorten(t, `{"url": "https://example.com/fresh", "alias": "Fresh"}`)
		for _, l := range []stack.Link{cold, fresh, once} {
			stack.Must(t, visitor.Get(t, l.Path()).Leads(l.URL))
		}
		owner.Do(t, http.MethodPatch, edited.API(), `{"url": "https://example.com/after"}`).Expect(t, http.StatusOK)
		stack.Eventually(t, func() error { return visitor.Get(t, edited.Path()).Leads("https://example.com/after") })
		voters = append(voters, m.newVoter(poll, "[1, 2]"))
		newPoll, _ := m.addPoll(owner, `"max_choices": 2`)
		newVoter := m.newVoter(newPoll, "[0, 2]")
		visits := stopVisiting()

		upgrade(edge)
		owner.AwaitClicks(t, hot, visits)
		visitor.Get(t, once.Path()).Expect(t, http.StatusGone)
		for _, cookie := range voters {
			m.do(vote(poll, "[2]", http.StatusConflict, "Cookie", cookie))
		}
		m.do(vote(newPoll, "[1]", http.StatusConflict, "Cookie", newVoter))
		m.newVoter(poll, "[2]")
		for path, want := range map[string]int{poll: 3, newPoll: 1} {
			results := stack.Decode[struct {
				Ballots int `json:"voters"`
			}](t, owner.Get(t, path+"/results").Expect(t, http.StatusOK))
			if results.Ballots != want {
				t.Errorf("%s has %d ballots, want %d", path, results.Ballots, want)
			}
		}
	})
}

// keepVisiting follows a link until stop is called, which returns how often. Every visit must be redirected.
func keepVisiting(t *testing.T, visitor stack.Client, l stack.Link) (stop func() (visits int64)) {
	stack.Must(t, visitor.Get(t, l.Path()).Leads(l.URL))
	var stopped atomic.Bool
	var visiting sync.WaitGroup
	visits := int64(1)
	visiting.Go(func() {
		for ; !stopped.Load() && t.Context().Err() == nil; time.Sleep(10 * time.Millisecond) {
			r, err := visitor.Try(t.Context(), http.MethodGet, l.Path(), "")
			if err := cmp.Or(err, r.Leads(l.URL)); err != nil {
				t.Errorf("visit %d: %v", visits+1, err)
				return
			}
			visits++
		}
	})
	t.Cleanup(visiting.Wait)
	return func() int64 {
		stopped.Store(true)
		visiting.Wait()
		return visits
	}
}
