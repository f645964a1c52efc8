package web

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"mime"
	"net/http"
	"net/url"
	"strings"
	"time"

	"waypost/control/internal/access"
	"waypost/control/internal/caller"
	"waypost/shared/fault"
	"waypost/shared/i18n"
	"waypost/shared/page"
)

const (
	maxForm  = 64 << 10
	formTime = 30 * time.Second
	// longTime is for work on every link of a workspace.
	longTime = time.Hour
)

// request is one request with what the steps before a handler have found out.
type request struct {
	*site
	w http.ResponseWriter
	r *http.Request

	// user is whoever is logged in, or is anonymous. actor is on whose behalf the features are called:
	// the user in the workspace of the path, or the holder of a manage token.
	user, actor access.Actor
	// managed is set on the private page of a link or poll that has no workspace.
	managed *managed
	file    upload

	// language is English, except on the pages for visitors.
	language i18n.Language

	status   int
	answered bool
}

func (s *site) begin(w http.ResponseWriter, r *http.Request) *request {
	caller.SetHeaders(w, page.Headers(page.Strict))
	anonymous := access.Actor{Address: caller.Of(r).Address, UserAgent: r.UserAgent()}
	x := &request{site: s, w: w, r: r, user: anonymous, actor: anonymous, status: http.StatusOK}
	if forVisitors(r) {
		x.negotiateLanguage()
	}
	return x
}

func (x *request) ctx() context.Context { return x.r.Context() }

// prepare refuses posts from other sites, reads the form, and finds out who is logged in.
func (x *request) prepare() error {
	if x.origin.Check(x.r) != nil {
		return fault.New(fault.Forbidden, "This form was sent from another site. Open the page here and send it again.")
	}
	x.extendDeadline(formTime)
	if x.posted() {
		if err := x.readForm(); err != nil {
			return err
		}
	}
	user, err := x.authenticate(caller.Session(x.r), "")
	if fault.Is(err, fault.Unauthorized) {
		return nil
	}
	x.user, x.actor = user, user
	return err
}

func (x *request) readForm() error {
	if strings.HasPrefix(x.r.Header.Get("Content-Type"), "multipart/form-data") {
		x.file.err = x.readUpToFile() // shown beside the field, once the handler asks for the file
		return nil
	}
	x.r.Body = http.MaxBytesReader(x.w, x.r.Body, maxForm)
	err := x.r.ParseForm()
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return fault.New(fault.TooLarge, "A form holds at most 64 KiB. Go back and shorten what you typed.")
	} else if err != nil {
		return fault.New(fault.InvalidRequest, "The form could not be read. Go back and send it again.")
	}
	return nil
}

func (x *request) authenticate(token, workspace string) (access.Actor, error) {
	return x.app.Access.Authenticate(x.ctx(), access.Credentials{
		Address: x.user.Address, UserAgent: x.user.UserAgent, Token: token, Workspace: workspace,
		AllowSetup: true, // every route begins with the step secondFactorSetUp
	})
}

// extendDeadline gives the client this long to send its body and to read the answer.
func (x *request) extendDeadline(span time.Duration) {
	connection, end := http.NewResponseController(x.w), time.Now().Add(span)
	// These fail only where there is no connection to time out.
	_, _ = connection.SetReadDeadline(end), connection.SetWriteDeadline(end.Add(formTime))
}

func (x *request) posted() bool { return x.r.Method == http.MethodPost }

// postedFields returns the fields that were posted.
func (x *request) postedFields() *fields { return &fields{Values: x.r.PostForm} }

// submit handles a form and returns it for rendering. On GET it holds the stored values, which are nil for something new.
// On POST it calls accept with the typed fields, merged with what was stored since the form was opened, and
// holds those fields and accept's error. If accept redirects, later rendering is skipped.
func (x *request) submit(stored url.Values, accept func(*fields) error) *page.Form {
	if !x.posted() {
		return editForm(stored)
	}
	typed := x.postedFields()
	form := page.NewForm(typed.Values)
	var err error
	if opened := x.openedDigests(); opened != nil && stored != nil {
		opened, err = merge(typed.Values, opened, stored)
		form.Opened = encodeDigests(opened)
	}
	if err == nil {
		err = accept(typed)
	}
	if err == nil {
		return editForm(stored)
	}
	x.refuse(form, err)
	return form
}

// refuse shows an error in a form, and gives the page its status.
func (x *request) refuse(form *page.Form, err error) {
	shown := x.beginError(err)
	form.Refuse(shown.Field, shown.Message)
}

func (x *request) beginError(err error) *fault.Error {
	shown := *caller.BeginError(x.w, x.r, err)
	shown.Message = cmp.Or(shown.PageMessage, shown.Message)
	if x.language != i18n.English {
		shown.Message = shown.In(x.language)
	}
	x.status = shown.Code.Status()
	return &shown
}

// fail shows an error as a page of its own.
func (x *request) fail(err error) {
	if x.status == http.StatusSeeOther {
		return // what failed was for a page that the redirect has replaced
	}
	if x.answered {
		// Half a download must not pass for a whole one.
		caller.Of(x.r).Cause = err
		panic(http.ErrAbortHandler)
	}
	shown := x.beginError(err)
	notice := page.StatusNoticeIn(x.language, x.status)
	notice.Message, notice.Action = page.Explain(x.language, shown), page.Action{Label: x.language.T("Go to the start page"), URL: "/"}
	if x.user.LoggedIn() {
		notice.Action = page.Action{Label: x.language.T("Go to the dashboard"), URL: "/app"}
	}
	if err := x.render(page.NoticePage, notice); err != nil {
		http.Error(x.w, caller.Fault(x.r, err).Message, http.StatusInternalServerError)
	}
}

// render answers with a page, unless the request has been answered.
func (x *request) render(name string, view page.View) error {
	if x.answered {
		return nil
	}
	var html bytes.Buffer
	if err := x.pages.In(x.language).Render(&html, name, view); err != nil {
		return err
	}
	_, err := x.Write(x.markForms(html.Bytes()))
	return err
}

// Write sends the status before the first bytes, so that until then an error can still be shown.
func (x *request) Write(p []byte) (int, error) {
	if !x.answered {
		x.answered = true
		x.w.WriteHeader(x.status)
	}
	return x.w.Write(p)
}

// download makes the answer a file.
func (x *request) download(name, contentType string, write func() error) error {
	x.w.Header().Set("Content-Type", contentType)
	x.w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
	err := write()
	if err != nil && !x.answered {
		caller.SetHeaders(x.w, page.Headers(page.Strict))
	}
	return err
}

// redirect sends the browser on. The next page shows the message, if there is one.
func (x *request) redirect(path, message string) error {
	if message != "" {
		x.setCookie(flashCookie, url.QueryEscape(message), "/", time.Minute)
	}
	x.answered, x.status = true, http.StatusSeeOther
	http.Redirect(x.w, x.r, path, x.status)
	return nil
}

// finish ends an action that has no page of its own: it redirects, unless the action failed.
func (x *request) finish(err error, path, message string) error {
	if err != nil {
		return err
	}
	return x.redirect(path, message)
}

// submitNamed is submit for one of several forms on a page, which its button names in the field "form".
func (x *request) submitNamed(name string, defaults url.Values, accept func(*fields) error) *page.Form {
	if x.r.PostForm.Get("form") != name {
		return editForm(defaults)
	}
	return x.submit(defaults, accept)
}
