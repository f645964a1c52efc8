package redirect

import (
	"bytes"
	"context"
	"crypto/rand"
	"time"

	"github.com/valyala/fasthttp"

	"waypost/edge/internal/clicks"
	"waypost/edge/internal/lookup"
	"waypost/edge/internal/server"
	"waypost/shared/fault"
	"waypost/shared/i18n"
	"waypost/shared/link"
	"waypost/shared/page"
	"waypost/shared/peer"
	"waypost/shared/store"
)

const (
	storeTimeout = 2 * time.Second
	// attemptsPerMinute is for one address on one link. It leaves room for a class that shares both.
	attemptsPerMinute = 30
)

var (
	errWrongPassword = fault.Translated(fault.Forbidden, i18n.M("That is not the password of this link.")).On("password")
	// A browser shows a prefetched 2xx when the link is opened, and asks again after anything else.
	errPrefetch = fault.Translated(fault.Forbidden, i18n.M("A link with a limited number of visits cannot be fetched ahead. Open it."))
)

// guarded reports whether a link's destination is given only for a password or a visit.
func guarded(o *link.Options) bool { return o.PasswordHash != "" || o.MaxVisits > 0 }

// gateView is the page in front of a guarded link. It says nothing about the destination.
type gateView struct {
	page.Meta
	Password bool
	// Nonce comes back with the form, and tells a double tap from a second visit.
	Nonce string
	Form  *page.Form
}

// guard answers for a link with a password or a visit limit.
func (h *Handler) guard(ctx *fasthttp.RequestCtx, v *clicks.Visit, e *lookup.Entry, rest string) error {
	o := e.Options
	var form gateForm
	var err error
	switch {
	case o.MaxVisits > 0 && isPrefetch(&ctx.Request.Header):
		return errPrefetch
	case ctx.IsPost():
		if form, err = readGateForm(ctx); err != nil {
			return err
		}
	case o.PasswordHash != "" || ctx.IsHead() || h.Classifier.Agent(v.Agent).Crawler:
		return h.showGate(ctx, v, e, nil)
	}
	if o.PasswordHash != "" {
		if err := h.checkPassword(v, e, form.Password); fault.Is(err, fault.Forbidden) || fault.Is(err, fault.RateLimited) {
			return h.showGate(ctx, v, e, fault.From(err))
		} else if err != nil {
			return err
		}
	}
	if o.MaxVisits > 0 {
		granted, err := h.spend(e.LinkID(), attemptID(v, form.Nonce), o.MaxVisits)
		if err != nil {
			return err
		}
		if !granted {
			return h.fallBack(ctx, v, o)
		}
	}
	h.sendOn(ctx, v, o, h.choose(ctx, v, e, rest))
	applyStatus(ctx, e)
	return nil
}

// isPrefetch reports whether a browser is loading the link in case its user opens it.
func isPrefetch(header *fasthttp.RequestHeader) bool {
	for _, name := range [...]string{"Sec-Purpose", "Purpose", "X-Purpose", "X-Moz"} {
		purpose := bytes.ToLower(header.Peek(name))
		for _, word := range [...]string{"prefetch", "prerender", "preview"} {
			if bytes.Contains(purpose, []byte(word)) {
				return true
			}
		}
	}
	return false
}

// showGate answers with the gate, and with the refusal of its last post if there is one. A link that is used up has no gate.
func (h *Handler) showGate(ctx *fasthttp.RequestCtx, v *clicks.Visit, e *lookup.Entry, refusal *fault.Error) error {
	usedUp, err := h.usedUp(e)
	if err != nil {
		return err
	}
	if usedUp {
		return h.fallBack(ctx, v, e.Options)
	}
	l, status, form := server.Language(ctx), fasthttp.StatusOK, page.NewForm(nil)
	if refusal != nil {
		if !server.WantsPage(ctx) {
			return refusal
		}
		status = refusal.Code.Status()
		form.Refuse("password", refusal.In(l))
	}
	h.replies.Page(ctx, status, page.Outbound, "gate", gateView{
		Meta:     page.Meta{Title: l.T("A private link"), Description: l.T("Open it to see where it leads.")},
		Password: e.Options.PasswordHash != "", Nonce: rand.Text(), Form: form,
	})
	return nil
}

func (h *Handler) checkPassword(v *clicks.Visit, e *lookup.Entry, password string) error {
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
