package redirect

import (
	"github.com/valyala/fasthttp"

	"waypost/edge/internal/polls/pages"
	"waypost/shared/link"
)

// noKey answers for a path that no link or poll has. domain is nil for the default one.
func (h *Handler) noKey(ctx *fasthttp.RequestCtx, domain *link.Domain) error {
	path, settings := ctx.Path(), domain
	if domain == nil {
		if _, _, pollPage := pages.Split(path); pollPage || ctx.IsPost() {
			return errUnknown // a voter must learn that the poll is gone
		}
		settings = &h.Default
	}
	if file := settings.AppFile(path); file != "" && !ctx.IsPost() {
		ctx.SuccessString("application/json", file)
		ctx.Response.Header.Set(fasthttp.HeaderXContentTypeOptions, "nosniff")
		return nil
	}
	if ctx.IsGet() {
		h.Misses.Count(domain, path[1:])
	}
	location := settings.NotFoundURL
	if len(path) == 1 { // never NotFoundURL, which may be this very root
		location = settings.RootURL
	}
	if location == "" {
		return errUnknown
	}
	sendTo(ctx, []byte(location))
	return nil
}
