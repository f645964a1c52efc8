package redirect

import (
	"cmp"

	"github.com/valyala/fasthttp"

	"waypost/edge/internal/lookup"
	"waypost/edge/internal/server"
	"waypost/shared/link"
	"waypost/shared/page"
)

// previewView is the page /{key}+.
type previewView struct {
	page.Meta
	Name     link.Name
	ShortURL string
	// Destination and Host are empty where a plain visit would not reveal them.
	Destination, Host string
	// Varies says that other visitors may be sent elsewhere.
	Varies bool
	IsPoll bool
	Form   *page.Form
}

// preview shows where a link would send this visitor, and a form to report it. It is not a click.
func (h *Handler) preview(ctx *fasthttp.RequestCtx, site *lookup.Sites, domain *link.Domain, e *lookup.Entry, rest string) error {
	view := previewView{Meta: page.Meta{Title: server.Language(ctx).T("Where this link leads")}, Name: nameOn(domain, e.Key()), IsPoll: e.IsPage(), Form: page.NewForm(nil)}
	if e.IsPage() {
		view.Name = e.PageName()
	}
	view.ShortURL = h.shortURL(view.Name, rest)

	o := e.Options
	switch {
	case e.IsPage():
	case site.Blocks(e), o != nil && (o.Blocked || o.Disabled), expired(ctx, e):
		return errEnded
	case o == nil:
		view.Destination = string(e.Location)
	case ctx.Time().Before(o.StartsAt):
		return errUnknown
	case guarded(o):
		if usedUp, err := h.usedUp(e); err != nil {
			return err
		} else if usedUp {
			return errEnded
		}
	default:
		v := h.describe(ctx, e)
		v.Trim()
		view.Destination = string(h.choose(ctx, &v, e, rest))
		view.Varies = len(o.Rules)+len(o.Variants) > 0
	}
	if d, err := link.ParseStored(view.Destination); err == nil {
		view.Host = cmp.Or(d.Scheme, d.Host) // under another scheme, an app decides what the host means
	}
	h.replies.Page(ctx, fasthttp.StatusOK, page.Strict, "preview", view)
	return nil
}

// shortURL is the address that was visited, without its query.
func (h *Handler) shortURL(name link.Name, rest string) string {
	if rest == "" {
		return name.ShortURL(h.baseURL)
	}
	return link.WithPath(name.ShortURL(h.baseURL), rest)
}
