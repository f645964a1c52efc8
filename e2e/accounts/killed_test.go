package accounts

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"waypost/deploy/local/enginetest"
	"waypost/e2e/stack"
)

func TestAKillLosesNoAuditEntryAndNoMail(t *testing.T) {
	t.Parallel()
	inbox := enginetest.StartInbox(t)
	stack.Each(t, stack.Options{ControlFlags: []string{"--smtp-url=" + inbox.URL, "--mail-from=waypost@example.com"}}, func(t *testing.T, s *stack.Stack) {
		owner := s.SignUp(t, "owner@example.com")
		var editors sync.WaitGroup
		var edits atomic.Int64
		links, answered := make([]stack.Link, 4), make([]int, 4)
		for i := range links {
			links[i] = owner.Shorten(t, `{"url": "https://example.com/"}`)
			editors.Go(func() {
				for ; ; answered[i]++ {
					if r, err := owner.Try(t.Context(), "PATCH", links[i].API(), fmt.Sprintf(`{"title": "edit %d"}`, answered[i])); err != nil || r.Status != 200 {
						return
					}
					edits.Add(1)
				}
			})
		}
		stack.Eventually(t, func() error {
			if n := edits.Load(); n < 20 {
				return fmt.Errorf("%d edits so far", n)
			}
			return nil
		})
		guest := string(s.Setup) + "@example.com"
		owner.Post(t, "/api/v1/invitations", `{"role": "viewer", "email": "`+guest+`"}`).Expect(t, 201)
		stack.Must(t, s.Control.Kill())
		editors.Wait()
		stack.Must(t, s.Control.Start(t.Context()))

		for i, l := range links {
			var history stack.Response
			stack.Eventually(t, func() error { history = owner.Get(t, l.API()+"/history?limit=1000"); return history.Is(200) })
			titles := []string{stack.Decode[struct{ Title string }](t, owner.Get(t, l.API())).Title} // it may be of an edit that was not answered
			for n := range answered[i] {
				titles = append(titles, fmt.Sprint("edit ", n))
			}
			for _, title := range titles {
				if title != "" && !strings.Contains(history.Body, `"after":"`+title+`"`) {
					t.Errorf("the history lacks %q: %s", title, history.Body)
				}
			}
		}
		stack.Eventually(t, func() error {
			if len(inbox.Find(guest, "invited")) == 0 {
				return fmt.Errorf("%s has no invitation", guest)
			}
			return nil
		})
	})
}
