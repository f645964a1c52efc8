package links

import (
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"waypost/e2e/stack"
)

func TestAStaleIfMatchChangesNothing(t *testing.T) {
	t.Parallel()
	stack.Each(t, stack.Options{}, func(t *testing.T, s *stack.Stack) {
		owner := s.SignUp(t, "owner@example.com")
		made := owner.Post(t, "/api/v1/links", `{"url": "example.com", "max_visits": 9}`).Expect(t, http.StatusCreated)
		l, stale := stack.Decode[stack.Link](t, made), owner.With("If-Match", made.Header.Get("ETag"))
		s.Client().Get(t, l.Path()).Expect(t, http.StatusFound)

		var saved atomic.Int64
		var editors sync.WaitGroup
		for range 4 {
			editors.Go(func() {
				r, err := stale.Try(t.Context(), http.MethodPatch, l.API(), `{"title": "Mine"}`)
				if r.Status == http.StatusOK {
					saved.Add(1)
				} else if r.Status != http.StatusPreconditionFailed || !strings.Contains(r.Body, `"changed_meanwhile"`) {
					t.Errorf("got %d %s, %v", r.Status, r.Body, err)
				}
			})
		}
		editors.Wait()
		if saved.Load() != 1 {
			t.Errorf("%d edits of one revision were saved", saved.Load())
		}
		stale.Do(t, http.MethodDelete, l.API(), "").Expect(t, http.StatusPreconditionFailed)

		read := owner.Get(t, l.API()).Header.Get("ETag")
		renamed := owner.With("If-Match", "W/"+read).Do(t, http.MethodPatch, l.API(), `{"alias": "moved"}`).Expect(t, http.StatusOK)
		owner.With("If-Match", renamed.Header.Get("ETag")).Do(t, http.MethodDelete, l.API(), "").Expect(t, http.StatusNoContent)
	})
}
