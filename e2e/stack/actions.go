package stack

import (
	"fmt"
	"net/http"
	"regexp"
	"testing"
)

// Password is that of every account that this package makes.
const Password = "correct horse battery"

// Link is what tests need of the API's link.
type Link struct {
	ID          string `json:"id"`
	Key         string `json:"key"`
	ShortURL    string `json:"short_url"`
	URL         string `json:"url"`
	Clicks      int64  `json:"clicks"`
	ManageToken string `json:"manage_token"`
}

// Path is where the link is visited.
func (l Link) Path() string { return "/" + l.Key }

// API is the path at which the link is read, edited and deleted.
func (l Link) API() string { return "/api/v1/links/" + l.ID }

// Shorten creates a link from a JSON or form body.
func (c Client) Shorten(t testing.TB, body string) Link {
	t.Helper()
	return Decode[Link](t, c.Post(t, "/api/v1/links", body).Expect(t, http.StatusCreated))
}

// Clicks returns a link's count. It uses the link's manage token, if it has one.
func (c Client) Clicks(t testing.TB, l Link) int64 {
	t.Helper()
	if l.ManageToken != "" {
		c = c.As(l.ManageToken)
	}
	return Decode[Link](t, c.Get(t, l.API()).Expect(t, http.StatusOK)).Clicks
}

// AwaitClicks waits until a link's count is want.
func (c Client) AwaitClicks(t testing.TB, l Link, want int64) {
	t.Helper()
	Eventually(t, func() error {
		if got := c.Clicks(t, l); got != want {
			return fmt.Errorf("/%s has %d clicks, want %d", l.Key, got, want)
		}
		return nil
	})
}

// AwaitShipped waits until no edge has a click in its spool.
func (s *Stack) AwaitShipped(t testing.TB) {
	t.Helper()
	for _, edge := range s.Edges {
		Eventually(t, func() error {
			pending, err := edge.Metric(t.Context(), "waypost_spool_pending_clicks")
			if pending > 0 {
				return fmt.Errorf("%s has %v clicks in its spool", edge.Name, pending)
			}
			return err
		})
	}
}

// SignUp creates an account, and returns a client that is logged in to it.
func (s *Stack) SignUp(t testing.TB, email string) Client {
	t.Helper()
	return s.signUp(t, fmt.Sprintf(`{"email": %q, "password": %q}`, email, Password))
}

// Admin creates the first administrator, admin@example.com, from the link that control printed. Call it before SignUp.
func (s *Stack) Admin(t testing.TB) Client {
	t.Helper()
	var ticket []string
	Eventually(t, func() error {
		if ticket = regexp.MustCompile(`(?s).*/app/setup/(\w+)`).FindStringSubmatch(s.Control.Output()); ticket == nil {
			return fmt.Errorf("%s has printed no link for the first administrator", s.Control.Name)
		}
		return nil
	})
	return s.signUp(t, fmt.Sprintf(`{"email": "admin@example.com", "password": %q, "ticket": %q}`, Password, ticket[1]))
}

func (s *Stack) signUp(t testing.TB, body string) Client {
	t.Helper()
	type login struct {
		Token string `json:"token"`
	}
	return s.Client().As(Decode[login](t, s.Client().Post(t, "/api/v1/auth/signup", body).Expect(t, http.StatusCreated)).Token)
}
