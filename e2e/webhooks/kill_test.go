package webhooks

import (
	"errors"
	"net/http"
	"strings"
	"testing"

	"waypost/e2e/receiver"
	"waypost/e2e/stack"
)

var flags = []string{"--signup", "open", "--webhook-networks", "127.0.0.0/8"}

func TestEventsRaisedBeforeAKillAllArrive(t *testing.T) {
	t.Parallel()
	for _, setup := range []stack.Setup{stack.Standalone, stack.Cluster} {
		t.Run(string(setup), func(t *testing.T) {
			t.Parallel()
			s := stack.Start(t, stack.Options{Setup: setup, ControlFlags: flags})
			owner := s.SignUp(t, "owner@example.com")
			r := receiver.Subscribe(t, owner, "link.created", "link.deleted", "link.clicked")
			r.Answer(receiver.Hang)
			l := owner.Shorten(t, `{"url":"https://example.com/"}`)
			stack.Eventually(t, func() error {
				if requests, _ := r.Seen(); requests == 0 {
					return errors.New("no delivery is under way")
				}
				return nil
			})
			owner.Do(t, http.MethodDelete, owner.Shorten(t, `{"url":"https://example.org/"}`).API(), "").Expect(t, http.StatusNoContent)
			for range 20 {
				s.Client().Get(t, l.Path()).Expect(t, http.StatusFound)
			}

			stack.Must(t, s.Kill())
			r.Answer(http.StatusOK)
			stack.Must(t, s.Control.Start(t.Context()))
			if setup == stack.Cluster {
				stack.Must(t, s.Edges[0].Start(t.Context()))
			}
			stack.Eventually(t, func() error { return r.Has(map[string]int{"link.created": 2, "link.deleted": 1, "link.clicked": 20}) })
			if _, ids := r.Seen(); ids != len(r.Taken()) {
				t.Errorf("%d ids were sent, and %d arrived", ids, len(r.Taken()))
			}
			if output := s.Control.Output(); strings.Contains(output, "whsec_") || strings.Contains(output, "private-") {
				t.Errorf("the log has a secret:\n%s", output)
			}
		})
	}
}
