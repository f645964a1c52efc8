package upgrade

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"waypost/e2e/stack"
)

// loss is an event that the docs say some data does not survive.
type loss string

const (
	backup loss = "backup"
	wipe   loss = "wipe"
)

// check is a request, and the answer that a release gave to it.
type check struct {
	// Login is the e-mail address of an account to log in to. Token is a session token, an API key or a manage token.
	Login  string            `json:"login,omitempty"`
	Token  string            `json:"token,omitempty"`
	Header map[string]string `json:"header,omitempty"`
	// The request is a POST if it has a body.
	Path string `json:"path"`
	Body string `json:"body,omitempty"`

	Status   int             `json:"status"`
	Location string          `json:"location,omitempty"`
	Answer   json.RawMessage `json:"answer,omitempty"`

	LostBy []loss `json:"lost_by,omitempty"`
}

// sender sends checks to one stack, and logs in once to each account.
type sender struct {
	stack    *stack.Stack
	sessions map[string]string
}

func newSender(s *stack.Stack) sender { return sender{s, map[string]string{}} }

func (s sender) send(t *testing.T, c check) stack.Response {
	t.Helper()
	if c.Login != "" && s.sessions[c.Login] == "" {
		s.sessions[c.Login] = field(t, s.stack.Client().Post(t, "/api/v1/auth/login", credentials(c.Login)).Expect(t, http.StatusOK), "token")
	}
	client := s.stack.Client().As(cmp.Or(c.Token, s.sessions[c.Login]))
	for name, value := range c.Header {
		client = client.With(name, value)
	}
	if c.Body != "" {
		return client.Post(t, c.Path, c.Body)
	}
	return client.Get(t, c.Path)
}

func credentials(email string) string {
	return fmt.Sprintf(`{"email": %q, "password": %q}`, email, stack.Password)
}

// field returns a string of a JSON answer.
func field(t *testing.T, r stack.Response, name string) (value string) {
	t.Helper()
	if err := json.Unmarshal(stack.Decode[map[string]json.RawMessage](t, r)[name], &value); err != nil {
		t.Fatalf("%q in %s: %v", name, r.Body, err)
	}
	return value
}

// answered returns the checks with the stack's answers filled in. Each must get the status that it states.
func answered(t *testing.T, s *stack.Stack, checks []check) []check {
	s.AwaitShipped(t)
	to := newSender(s)
	for i, c := range checks {
		r := to.send(t, c).Expect(t, c.Status)
		checks[i].Location = r.Header.Get("Location")
		if strings.HasPrefix(r.Header.Get("Content-Type"), "application/json") {
			checks[i].Answer = json.RawMessage(r.Body)
		}
	}
	return checks
}

// replay sends the checks in order, once the spool is shipped.
func replay(t *testing.T, s *stack.Stack, checks []check) {
	s.AwaitShipped(t)
	to := newSender(s)
	for _, c := range checks {
		r := to.send(t, c)
		if location := r.Header.Get("Location"); r.Status != c.Status || location != c.Location {
			t.Errorf("%s %s %v: got %d %s, want %d %s\n%.300s", c.Path, c.Body, c.Header, r.Status, location, c.Status, c.Location, r.Body)
		} else if c.Answer != nil {
			for _, difference := range missing("", stack.Decode[any](t, stack.Response{Body: string(c.Answer)}), stack.Decode[any](t, r)) {
				t.Errorf("%s %s: %s", c.Path, c.Body, difference)
			}
		}
	}
}

// missing lists what the JSON value was has and is lacks. An object may gain fields, and a message may be reworded.
func missing(path string, was, is any) (differences []string) {
	switch was := was.(type) {
	case map[string]any:
		if is, ok := is.(map[string]any); ok {
			for name, value := range was {
				if now, kept := is[name]; !kept {
					differences = append(differences, fmt.Sprintf("%s.%s is gone, and was %v", path, name, value))
				} else if name != "message" {
					differences = append(differences, missing(path+"."+name, value, now)...)
				}
			}
			return differences
		}
	case []any:
		if is, ok := is.([]any); ok && len(is) == len(was) {
			for i := range was {
				differences = append(differences, missing(fmt.Sprintf("%s[%d]", path, i), was[i], is[i])...)
			}
			return differences
		}
	default:
		if was == is {
			return nil
		}
	}
	return []string{fmt.Sprintf("%s is %v, and was %v", path, is, was)}
}

func TestOnlyAddedFieldsAndRewordedMessagesPass(t *testing.T) {
	const was = `{"items": [{"clicks": 2, "expires_at": null}], "message": "a"}`
	for is, want := range map[string]int{
		`{"items": [{"clicks": 2, "expires_at": null, "new": 1}], "message": "b"}`: 0,
		`{"items": [{"clicks": 1, "expires_at": null}], "message": "a"}`:           1,
		`{"items": [{"clicks": 2}]}`:                                               2,
		`{"items": [], "message": "a"}`:                                            1,
		`[]`:                                                                       1,
	} {
		if got := missing("", stack.Decode[any](t, stack.Response{Body: was}), stack.Decode[any](t, stack.Response{Body: is})); len(got) != want {
			t.Errorf("%s: got %q, want %d differences", is, got, want)
		}
	}
}
