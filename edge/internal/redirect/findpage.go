package redirect

import (
	"github.com/valyala/fasthttp"

	"waypost/edge/internal/lookup"
	"waypost/edge/internal/polls/pages"
	"waypost/shared/link"
	"waypost/shared/poll"
	"waypost/shared/room"
)

// findPage returns the poll or the room that has a page at a path which is no key: a page below
// an alias, a room's code with spaces or hyphens, or an id on the custom domain of its poll or room.
func (h *Handler) findPage(ctx *fasthttp.RequestCtx, domain *link.Domain, path []byte) (*lookup.Entry, pages.Page, error) {
	key, which := pages.Cut(path)
	if which != pages.Ballot {
		if e, err := h.find(ctx, domain, key); err != nil || e != nil && e.IsPage() {
			return e, which, err
		}
	}
	id, isCode := room.ParseCode(string(key[1:]))
	switch {
	case isCode && (domain != nil || len(key) > 1+room.CodeLength):
	case domain != nil && len(key) == 1+poll.IDLength:
		id = string(key[1:])
	default:
		return nil, pages.Ballot, nil
	}
	e, err := h.Cache.Lookup([]byte("/"+id), ctx.Time())
	if e == nil || !e.IsPage() || domain != nil && (e.PageName().Domain != domain.Host || cutOff(domain, e)) {
		return nil, pages.Ballot, err
	}
	return e, which, nil
}
