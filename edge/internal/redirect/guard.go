package redirect

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"mime/multipart"
	"net/url"
	"time"

	"github.com/valyala/fasthttp"

	"waypost/edge/internal/front"
	"waypost/edge/internal/keycache"
	"waypost/edge/internal/reply"
	"waypost/edge/internal/visit"
	"waypost/shared/fault"
	"waypost/shared/link"
	"waypost/shared/page"
	"waypost/shared/peer"
	"waypost/shared/store"
)

const (
	maxFormBytes = 64 << 10
	storeTimeout = 2 * time.Second
	// attemptsPerMinute is for one address on one link. It leaves room for a class that shares both.
	attemptsPerMinute = 30
)

var errWrongPassword = fault.New(fault.Forbidden, "That is not the password of this link.").On("password")

// guarded reports whether a link's destination is given only for a password or a visit.
func guarded(o *link.Options) bool { return o.PasswordHash != "" || o.MaxVisits > 0 }

// gateView is the page in front of a guarded link. It says nothing about the destination.
type gateView struct {
	page.Meta
	Password bool
	Form     *page.Form
}

// guard answers for a link with a password or a visit limit.
func (h *Handler) guard(ctx *fasthttp.RequestCtx, v *visit.Visit, e *keycache.Entry) error {
	o := e.Options
	if !ctx.IsPost() && (o.PasswordHash != "" || ctx.IsHead() || h.Audience.Agent(v.Agent).Preview) {
		h.showGate(ctx, fasthttp.StatusOK, o, page.NewForm(nil))
		return nil
	}
	if o.PasswordHash != "" {
		err := h.checkPassword(ctx, v, e)
		if f := fault.From(err); (f.Code == fault.Forbidden || f.Code == fault.RateLimited) && reply.WantsPage(ctx) {
			form := page.NewForm(nil)
			form.Refuse("password", f.Message)
			h.showGate(ctx, f.Code.Status(), o, form)
			return nil
		}
		if err != nil {
			return err
		}
	}
	if o.MaxVisits > 0 {
		granted, err := h.spend(e.LinkID(), o.MaxVisits)
		if err != nil {
			return err
		}
		if !granted {
			return h.fallBack(ctx, v, o)
		}
	}
	h.send(ctx, v, h.choose(ctx, v, e))
	return nil
}

func (h *Handler) showGate(ctx *fasthttp.RequestCtx, status int, o *link.Options, form *page.Form) {
	view := gateView{Meta: page.Meta{Title: "A private link", Description: "Open it to see where it leads."}, Password: o.PasswordHash != "", Form: form}
	h.replies.Page(ctx, status, page.Outbound, "gate", view)
}

func (h *Handler) checkPassword(ctx *fasthttp.RequestCtx, v *visit.Visit, e *keycache.Entry) error {
	password, err := postedPassword(ctx)
	if err != nil {
		return err
	}
	if h.rateLimits {
		deadline, cancel := context.WithTimeout(context.Background(), storeTimeout)
		defer cancel()
		wait, err := h.Stores.Limits.Take(deadline, "link-password:"+e.LinkID()+":"+peer.Subscriber(v.Addr), store.Rate{Count: attemptsPerMinute, Per: time.Minute})
		if err != nil {
			return err
		}
		if wait > 0 {
			return fault.Limited(wait)
		}
	}
	right, err := h.passwords.Check(context.Background(), password, e.Options.PasswordHash)
	if err == nil && !right {
		return errWrongPassword
	}
	return err
}

// postedPassword reads the password from a JSON object or a form.
func postedPassword(ctx *fasthttp.RequestCtx) (string, error) {
	body, err := front.Body(ctx, nil, maxFormBytes)
	if err != nil {
		return "", err
	}
	var fields struct {
		Password string `json:"password"`
	}
	if json.Unmarshal(body, &fields) == nil {
		return fields.Password, nil
	}
	if boundary := ctx.Request.Header.MultipartFormBoundary(); len(boundary) > 0 {
		form, err := multipart.NewReader(bytes.NewReader(body), string(boundary)).ReadForm(maxFormBytes)
		if err != nil {
			return "", fault.New(fault.InvalidRequest, "The multipart form cannot be read.")
		}
		return url.Values(form.Value).Get("password"), nil
	}
	form, _ := url.ParseQuery(string(body)) // a broken pair is a wrong password
	return form.Get("password"), nil
}

// spend takes one of a link's visits, and reports whether there was one.
func (h *Handler) spend(linkID string, limit int64) (bool, error) {
	ctx, cancel := context.WithTimeout(context.Background(), storeTimeout)
	defer cancel()
	attempt := rand.Text()
	granted, err := h.Stores.Visits.Spend(ctx, linkID, attempt, limit)
	if errors.Is(err, store.ErrNotFound) {
		if err := h.resumeVisits(ctx, linkID); err != nil {
			return false, fault.Away(err)
		}
	}
	if err != nil {
		// The count is there now, or the reply was lost and the attempt's id makes asking again safe.
		if granted, err = h.Stores.Visits.Spend(ctx, linkID, attempt, limit); err != nil {
			return false, fault.Away(err)
		}
	}
	return granted, nil
}

// resumeVisits starts a link's count from the catalog's copy, or from zero if it never had a visit.
func (h *Handler) resumeVisits(ctx context.Context, linkID string) error {
	archived, err := h.Stores.VisitCounts.Get(ctx, linkID)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return err
	}
	return h.Stores.Visits.Resume(ctx, link.Visits{Link: linkID, Spent: archived.Spent})
}
