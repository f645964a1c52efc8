package links

import (
	"fmt"
	"net/http"
	"sync"
	"testing"

	"waypost/e2e/stack"
)

func TestConcurrentNewLinksEachGetTheirOwnAnswer(t *testing.T) {
	stack.Each(t, stack.Options{Flags: []string{"--rate-limits=false"}}, func(t *testing.T, s *stack.Stack) {
		owner := s.SignUp(t, "owner@example.com")
		key := stack.Decode[struct{ ID, Key string }](t, owner.Post(t, "/api/v1/keys", `{"name": "script", "scopes": ["read", "write"]}`).Expect(t, http.StatusCreated))
		owner.Shorten(t, "url=example.com&alias=taken")
		owner.Do(t, http.MethodDelete, owner.Shorten(t, "url=example.com&alias=deleted").API(), "").Expect(t, http.StatusNoContent)

		const each = 16
		aliases := []string{"", "taken", "contested", "deleted"}
		answers := make([]stack.Response, each*len(aliases))
		var clients sync.WaitGroup
		for i := range answers {
			clients.Go(func() {
				var err error
				body := fmt.Sprintf("url=https://example.com/%d&alias=%s", i, aliases[i%len(aliases)])
				if answers[i], err = owner.As(key.Key).Try(t.Context(), http.MethodPost, "/api/v1/links", body); err != nil {
					t.Error(err)
				}
			})
		}
		clients.Wait()

		created := map[string]int{}
		for i, answer := range answers {
			if answer.Status != http.StatusConflict {
				l := stack.Decode[stack.Link](t, answer.Expect(t, http.StatusCreated))
				stack.Must(t, s.Client().Get(t, l.Path()).Leads(fmt.Sprint("https://example.com/", i)))
				created[aliases[i%len(aliases)]]++
			}
		}
		for alias, want := range map[string]int{"": each, "taken": 0, "contested": 1, "deleted": 1} {
			if created[alias] != want {
				t.Errorf("%d links were created with the alias %q, want %d", created[alias], alias, want)
			}
		}
	})
}
