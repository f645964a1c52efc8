package redirect

import (
	"cmp"

	"github.com/valyala/fasthttp"

	"waypost/edge/internal/clicks"
	"waypost/edge/internal/lookup"
	"waypost/shared/link"
	"waypost/shared/page"
)

// cardView is the page that a chat app's fetcher gets in place of the redirect.
type cardView struct {
	page.Meta
	ImageURL string
	// Destination is for a person who was taken for a fetcher. It is empty for a guarded link.
	Destination string
}

// wantsCard reports whether a chat app is fetching the preview of a link that has a card.
func (h *Handler) wantsCard(ctx *fasthttp.RequestCtx, v *clicks.Visit, o *link.Options) bool {
	return !o.Card.IsZero() && !ctx.IsPost() && h.Classifier.Agent(v.Agent).Unfurler
}

// showCard answers with a link's card. It is no click, and spends no visit. A link that is used up has no card.
func (h *Handler) showCard(ctx *fasthttp.RequestCtx, v *clicks.Visit, domain *link.Domain, e *lookup.Entry, rest string) error {
	usedUp, err := h.usedUp(e)
	if err != nil {
		return err
	}
	if usedUp {
		return h.fallBack(ctx, v, e.Options)
	}
	card, shortURL := e.Options.Card, h.shortURL(nameOn(domain, e.Key()), rest)
	view := cardView{Meta: page.Meta{Title: cmp.Or(card.Title, shortURL), Description: card.Description, URL: shortURL}, ImageURL: card.ImageURL}
	if !guarded(e.Options) {
		view.Destination = string(h.choose(ctx, v, e, rest))
	}
	h.replies.Page(ctx, fasthttp.StatusOK, page.Strict, "card", view)
	return nil
}
