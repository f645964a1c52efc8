package enginetest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"waypost/deploy/local"
)

// Inbox is a mail server for one test.
type Inbox struct {
	*local.Mailpit
	t testing.TB
}

// StartInbox starts Mailpit.
func StartInbox(t testing.TB) Inbox {
	t.Helper()
	return Inbox{Start(t, local.StartMailpit), t}
}

// InboxOf returns the inbox of a Mailpit that the test has started.
func InboxOf(t testing.TB, server *local.Mailpit) Inbox { return Inbox{server, t} }

// Mail is a message as it arrived.
type Mail struct{ ID, MessageID, Subject, Text, HTML string }

var appLink = regexp.MustCompile(`https?://\S+/app/\S+`)

// Link returns the first link to the dashboard in the mail's text.
func (m Mail) Link() string { return appLink.FindString(m.Text) }

// Token returns the last part of Link.
func (m Mail) Token() string { return m.Link()[strings.LastIndex(m.Link(), "/")+1:] }

// Find returns the mails to an address whose subject has the words, newest first.
func (in Inbox) Find(address, subject string) []Mail {
	in.t.Helper()
	query := url.Values{"query": {fmt.Sprintf("to:%q subject:%q", address, subject)}}
	found := call[struct{ Messages []Mail }](in, http.MethodGet, "/search?"+query.Encode(), "").Messages
	for i, m := range found {
		found[i] = call[Mail](in, http.MethodGet, "/message/"+m.ID, "")
	}
	return found
}

// One is Find for a mail that has arrived exactly once.
func (in Inbox) One(address, subject string) Mail {
	in.t.Helper()
	found := in.Find(address, subject)
	if len(found) != 1 {
		in.t.Fatalf("%s has %d mails about %q, want 1", address, len(found), subject)
	}
	return found[0]
}

// Refuse makes the server answer every recipient with the SMTP code. 0 makes it accept them again.
func (in Inbox) Refuse(code int) {
	in.t.Helper()
	triggers := "{}"
	if code != 0 {
		triggers = fmt.Sprintf(`{"Recipient": {"ErrorCode": %d, "Probability": 100}}`, code)
	}
	call[struct{}](in, http.MethodPut, "/chaos", triggers)
}

func call[T any](in Inbox, method, path, body string) (answer T) {
	in.t.Helper()
	request, err := http.NewRequestWithContext(in.t.Context(), method, in.API+"/api/v1"+path, strings.NewReader(body))
	Check(in.t, err)
	request.Close = true // the server may be restarted before the next call
	response, err := http.DefaultClient.Do(request)
	Check(in.t, err)
	defer response.Body.Close()
	if err := json.NewDecoder(response.Body).Decode(&answer); err != nil || response.StatusCode != http.StatusOK {
		in.t.Fatalf("Mailpit answers %s %s with %s: %v", method, path, response.Status, err)
	}
	return answer
}
