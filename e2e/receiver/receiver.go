// Package receiver is a webhook's receiver for tests. It verifies each delivery with the Standard Webhooks library.
package receiver

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"waypost/e2e/stack"
)

// Hang is the status with which a receiver does not answer, until the sender hangs up or Answer is called again.
const Hang = 0

// Event is what tests need of a delivery.
type Event struct {
	ID, Body string `json:"-"`
	Type     string
	Data     struct {
		ID, Title, Workspace string
		Clicks               []struct{ Link, Country string }
	}
}

// Receiver listens on loopback. It fails the test if a signature is wrong, or if one id comes with two bodies.
type Receiver struct {
	// URL is where it listens, and API is the path of its webhook.
	URL, API string
	t        *testing.T

	mu       sync.Mutex
	verifier *standardwebhooks.Webhook
	status   int
	changed  chan struct{}
	bodies   map[string]string
	requests int
	taken    []Event
}

// Subscribe starts a receiver that answers 204, and adds its webhook as the owner.
func Subscribe(t *testing.T, owner stack.Client, events ...string) *Receiver {
	t.Helper()
	r := &Receiver{t: t, status: http.StatusNoContent, changed: make(chan struct{}), bodies: map[string]string{}}
	server := httptest.NewServer(r)
	t.Cleanup(func() { r.Answer(http.StatusGone); server.Close() })
	r.URL = server.URL + "/private-path?token=private-token"
	names, err := json.Marshal(events)
	stack.Must(t, err)
	made := stack.Decode[struct{ ID, Secret string }](t, owner.Post(t, "/api/v1/webhooks", fmt.Sprintf(`{"url":%q,"events":%s}`, r.URL, names)).Expect(t, http.StatusCreated))
	r.mu.Lock()
	defer r.mu.Unlock()
	r.API = "/api/v1/webhooks/" + made.ID
	r.verifier, err = standardwebhooks.NewWebhook(made.Secret)
	stack.Must(t, err)
	return r
}

// Answer sets the status of the next answers, and cuts off the requests that hang.
func (r *Receiver) Answer(status int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	close(r.changed)
	r.status, r.changed = status, make(chan struct{})
}

func (r *Receiver) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	body, err := io.ReadAll(request.Body)
	if err != nil {
		return // the sender was killed
	}
	status, changed := r.note(request.Header, body)
	if status != Hang {
		w.WriteHeader(status)
		return
	}
	select {
	case <-changed:
	case <-request.Context().Done():
	}
	panic(http.ErrAbortHandler)
}

func (r *Receiver) note(header http.Header, body []byte) (status int, changed <-chan struct{}) {
	r.mu.Lock()
	defer r.mu.Unlock()
	event := Event{ID: header.Get(standardwebhooks.HeaderWebhookID), Body: string(body)}
	for _, err := range []error{r.verifier.Verify(body, header), json.Unmarshal(body, &event)} {
		if err != nil {
			r.t.Errorf("%v in %s", err, body)
		}
	}
	if earlier, repeat := r.bodies[event.ID]; repeat && earlier != event.Body {
		r.t.Errorf("%s came as %s, and again as %s", event.ID, earlier, body)
	}
	r.bodies[event.ID] = event.Body
	r.requests++
	if r.status/100 == 2 && !slices.ContainsFunc(r.taken, func(e Event) bool { return e.ID == event.ID }) {
		r.taken = append(r.taken, event)
	}
	return r.status, r.changed
}

// Seen returns the number of requests, and of the distinct ids among them.
func (r *Receiver) Seen() (requests, ids int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.requests, len(r.bodies)
}

// Taken returns the events that were answered with success, once for each id.
func (r *Receiver) Taken() []Event {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.taken)
}

// Has returns an error unless the receiver has taken exactly so many events of each type. Clicks count one by one.
func (r *Receiver) Has(want map[string]int) error {
	got := map[string]int{}
	for _, event := range r.Taken() {
		got[event.Type] += max(len(event.Data.Clicks), 1)
	}
	if fmt.Sprint(got) != fmt.Sprint(want) {
		return fmt.Errorf("the receiver has %v, want %v", got, want)
	}
	return nil
}
