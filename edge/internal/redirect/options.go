package redirect

import (
	"github.com/cespare/xxhash/v2"
	"github.com/valyala/fasthttp"

	"waypost/edge/internal/clicks"
	"waypost/edge/internal/lookup"
	"waypost/shared/link"
)

// decide answers for a link that has options. rest is the raw path that it is to forward, if any.
func (h *Handler) decide(ctx *fasthttp.RequestCtx, domain *link.Domain, e *lookup.Entry, rest string) error {
	o := e.Options
	v := h.describe(ctx, e)
	v.Trim()
	switch {
	case o.Blocked || o.Disabled:
		return errEnded
	case ctx.Time().Before(o.StartsAt):
		return errUnknown
	case expired(ctx, e):
		return h.fallBack(ctx, &v, o)
	case h.wantsCard(ctx, &v, o):
		return h.showCard(ctx, &v, domain, e, rest)
	case guarded(o):
		return h.guard(ctx, &v, e, rest)
	case ctx.IsPost() && !keepsMethod(o):
		return WrongMethod(ctx)
	}
	h.sendOn(ctx, &v, o, h.choose(ctx, &v, e, rest))
	applyStatus(ctx, e)
	return nil
}

// fallBack answers for a link that has expired or is used up.
func (h *Handler) fallBack(ctx *fasthttp.RequestCtx, v *clicks.Visit, o *link.Options) error {
	if o.FallbackURL == "" {
		return errEnded
	}
	h.sendOn(ctx, v, o, []byte(o.FallbackURL))
	return nil
}

// sendOn is send for a link that has options. A HEAD is no click, and so gets no click id.
func (h *Handler) sendOn(ctx *fasthttp.RequestCtx, v *clicks.Visit, o *link.Options, location []byte) {
	if o.TrackConversions && !ctx.IsHead() {
		location = h.withClickID(location, v)
	}
	h.send(ctx, v, location)
}

// choose returns this visitor's destination, and notes in v which rule or variant gave it.
func (h *Handler) choose(ctx *fasthttp.RequestCtx, v *clicks.Visit, e *lookup.Entry, rest string) []byte {
	o, location := e.Options, e.Location
	if v.Rule = h.firstMatch(v, o.Rules); v.Rule > 0 {
		location = []byte(o.Rules[v.Rule-1].URL)
	} else if len(o.Variants) > 0 {
		i := link.PickVariant(o.Variants, draw(v))
		location, v.Variant = []byte(o.Variants[i].URL), uint8(i+1)
	}
	if rest != "" {
		location = []byte(link.WithPath(string(location), rest))
	}
	if query := ctx.URI().QueryString(); o.ForwardQuery && len(query) > 0 {
		location = []byte(link.WithQuery(string(location), link.WithoutScanMark(string(query))))
	}
	return location
}

// firstMatch returns the number of the first rule that the visitor meets, from 1, or 0.
func (h *Handler) firstMatch(v *clicks.Visit, rules []link.Rule) uint8 {
	if len(rules) == 0 {
		return 0
	}
	agent := h.Classifier.Agent(v.Agent)
	visitor := link.Visitor{
		Country: h.Classifier.Place(v.Addr).Country, System: agent.System, Device: agent.Device, Language: h.Classifier.Language(v.Language).Tag,
	}
	for i := range rules {
		if rules[i].Matches(visitor) {
			return uint8(i + 1)
		}
	}
	return 0
}

// draw is a number that is the same on every edge for one address, browser and link, so a variant needs no cookie.
func draw(v *clicks.Visit) uint64 {
	var hash xxhash.Digest
	hash.Reset()
	addr := v.Addr.As16()
	linkID, _, _, _ := v.Owner.Fields()
	for _, part := range [...][]byte{addr[:], linkID, v.Agent} {
		_, _ = hash.Write(part) // never fails
	}
	return hash.Sum64()
}
