package web

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"slices"

	"waypost/control/internal/caller"
	"waypost/control/internal/once"
	"waypost/shared/fault"
	"waypost/shared/page"
)

// Every form acts once and ends in a redirect, with no help from its handler or its template:
//
//   - render gives each form that posts a random hidden field.
//   - A post that repeats that field, the other fields and the sender gets the first one's redirect.
//   - A page that answers a post with 200, as one with a new key does, is saved, and shown after a redirect.
//   - A refusal is not saved, since it changed nothing.

// postingForm matches only what templates wrote, since users' text is escaped.
var postingForm = regexp.MustCompile(`<form\s[^>]*method="post"[^>]*>`)

// markForms adds the hidden field to a page's forms. It comes first, so that it precedes a file.
func (x *request) markForms(html []byte) []byte {
	marked := postingForm.ReplaceAllFunc(html, func(tag []byte) []byte { return slices.Concat(tag, []byte(page.OnceInput())) })
	if len(marked) > len(html) && !x.user.LoggedIn() && x.cookie(senderCookie) == "" {
		x.setCookie(senderCookie, rand.Text(), "/", 0)
	}
	return marked
}

// savedRedirect is the answer to a form that acted.
type savedRedirect struct {
	Location string   `json:"location"`
	Cookies  []string `json:"cookies"`
	// FileHash is that of the form's upload, which is read too late to be part of the post's id.
	FileHash []byte `json:"file_hash,omitempty"`
}

// bufferedResponse keeps an answer from the client until it is saved.
type bufferedResponse struct {
	http.ResponseWriter
	body bytes.Buffer
}

func (h *bufferedResponse) WriteHeader(int)             {} // the request knows its status
func (h *bufferedResponse) Write(p []byte) (int, error) { return h.body.Write(p) }
func (h *bufferedResponse) Unwrap() http.ResponseWriter { return h.ResponseWriter }

// postID is the same only for the same form, filled in alike and sent by the same browser with that session.
func (x *request) postID(session string) string {
	return fmt.Sprintf("post %q", []string{
		session, x.cookie(senderCookie), x.cookie(manageCookie), x.r.URL.RequestURI(), x.r.PostForm.Encode(), x.file.name,
	})
}

// runOnce runs the steps of a post, unless the same post has acted before.
func (x *request) runOnce(steps []handler) error {
	wait, cancel := context.WithTimeout(x.ctx(), once.Life)
	defer cancel()
	x.extendDeadline(once.Life)
	held := &bufferedResponse{ResponseWriter: x.w}
	earlier, err := x.app.Answers.Do(wait, x.postID(caller.Session(x.r)), func() []byte { return x.act(held, steps) })
	switch {
	case x.answered:
		x.logCause(err)
		x.w.WriteHeader(x.status)
		_, _ = held.body.WriteTo(x.w) // a client that has left needs no answer
		return nil
	case err != nil:
		return err
	}
	return x.repeat(earlier)
}

// act runs the steps into held, and returns the redirect to save, or nil.
func (x *request) act(held *bufferedResponse, steps []handler) []byte {
	// A second tap makes the browser drop the first request, which must still finish.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(x.ctx()), caller.TransferTime)
	defer cancel()
	x.w, x.r = held, x.r.WithContext(ctx)
	defer func() { x.w = held.ResponseWriter }()
	x.extendDeadline(formTime)
	if err := x.run(steps); err != nil {
		x.fail(err)
	}
	if x.status == http.StatusOK {
		x.logCause(x.redirectToResult(&held.body))
	}
	if x.status != http.StatusSeeOther {
		return nil
	}
	header := x.w.Header()
	hash, _ := x.fileHash()                                                                     // a file that broke off equals no other
	saved, _ := json.Marshal(savedRedirect{header.Get("Location"), header["Set-Cookie"], hash}) // strings and bytes always encode
	// The second tap may already carry the session that the first one began or ended.
	for _, line := range header["Set-Cookie"] {
		if cookie, err := http.ParseSetCookie(line); err == nil && cookie.Name == caller.CookieName {
			x.logCause(x.app.Answers.Save(ctx, x.postID(cookie.Value), saved))
		}
	}
	return saved
}

// repeat answers as the first post was answered.
func (x *request) repeat(saved []byte) error {
	var first savedRedirect
	if err := json.Unmarshal(saved, &first); err != nil {
		return fmt.Errorf("reading the answer to a form: %w", err)
	}
	if hash, err := x.fileHash(); err != nil {
		return uploadFault(err)
	} else if !bytes.Equal(hash, first.FileHash) {
		return fault.New(fault.Conflict, "This form was already sent with another file of that name. Go back, reload the page and send it again.")
	}
	x.w.Header()["Set-Cookie"] = first.Cookies
	return x.redirect(first.Location, "")
}

func (x *request) resultID(token string) string {
	return fmt.Sprintf("result %q", []string{token, caller.Session(x.r)})
}

// redirectToResult saves the page that answered a post, and redirects to the nearest path that can be reloaded.
func (x *request) redirectToResult(html *bytes.Buffer) error {
	token := rand.Text()
	if err := x.app.Answers.Save(x.ctx(), x.resultID(token), html.Bytes()); err != nil {
		return err
	}
	html.Reset()
	target := &url.URL{Path: x.r.URL.Path, RawQuery: x.r.URL.RawQuery}
	for target.Path != "/" && !x.hasPage(target) {
		target.Path = path.Dir(target.Path)
	}
	x.setCookie(resultCookie, url.Values{target.Path: {token}}.Encode(), target.EscapedPath(), once.Life)
	return x.redirect(target.String(), "")
}

func (s *site) hasPage(target *url.URL) bool {
	_, pattern := s.mux.Handler(&http.Request{Method: http.MethodGet, URL: target})
	return s.routes[pattern] != nil
}

// showResult is the step that shows the page which a post left for this path, once.
func showResult(x *request) error {
	tokens, _ := url.ParseQuery(x.cookie(resultCookie)) // a damaged cookie holds none
	token := tokens.Get(x.r.URL.Path)
	if token == "" || x.r.Method != http.MethodGet {
		return nil
	}
	html, err := x.app.Answers.Find(x.ctx(), x.resultID(token))
	if err != nil {
		return err
	}
	x.setCookie(resultCookie, "", x.r.URL.EscapedPath(), 0)
	if html != nil {
		_, err = x.Write(html)
	}
	return err
}

// logCause logs a failure that does not change the answer.
func (x *request) logCause(err error) {
	if err != nil {
		caller.Of(x.r).Cause = err
	}
}
