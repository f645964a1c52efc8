package redirect

import (
	"strconv"
	"time"

	"github.com/valyala/fasthttp"

	"waypost/edge/internal/lookup"
	"waypost/shared/link"
)

// rememberedFor is how long a browser may keep a permanent redirect. Without a limit it would never ask again.
const rememberedFor = 24 * time.Hour

// keepsMethod reports whether a link sends a POST on as a POST.
func keepsMethod(o *link.Options) bool {
	return o.RedirectStatus == fasthttp.StatusTemporaryRedirect || o.RedirectStatus == fasthttp.StatusPermanentRedirect
}

// applyStatus gives a redirect the status that its link asks for.
func applyStatus(ctx *fasthttp.RequestCtx, e *lookup.Entry) {
	o := e.Options
	// The gate's post stays 303, or the browser would send the password on to the destination.
	if o.RedirectStatus == 0 || guarded(o) && ctx.IsPost() {
		return
	}
	ctx.SetStatusCode(int(o.RedirectStatus))
	// A remembered click id would stand for many clicks.
	if guarded(o) || o.TrackConversions || o.RedirectStatus != fasthttp.StatusMovedPermanently && o.RedirectStatus != fasthttp.StatusPermanentRedirect {
		return
	}
	millis := rememberedFor.Milliseconds()
	if e.ExpiresAt != 0 {
		millis = min(millis, e.ExpiresAt-ctx.Time().UnixMilli())
	}
	// Private, because rules and variants give each visitor a destination of their own.
	var room [32]byte
	ctx.Response.Header.SetCanonical(cacheControl, strconv.AppendInt(append(room[:0], "private, max-age="...), millis/1000, 10))
}
