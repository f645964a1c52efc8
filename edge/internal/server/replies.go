package server

import (
	"bytes"
	"encoding/json"
	"log/slog"
	"strconv"
	"sync"
	"time"
	"unsafe"

	"github.com/valyala/fasthttp"
	"golang.org/x/time/rate"

	"waypost/shared/fault"
	"waypost/shared/i18n"
	"waypost/shared/page"
)

// Replies writes errors and pages: JSON for programs, HTML for browsers. It is safe for concurrent use.
type Replies struct {
	Pages *page.Set

	log *slog.Logger
	// outages keeps an unavailable store from filling the log.
	outages rate.Sometimes
	// notices are the pages that a flood or an outage asks for, rendered once in each language.
	notices map[int]*[i18n.Count]func() ([]byte, error)
}

// NewReplies returns Replies with the shared pages and those of src.
func NewReplies(src page.Source, log *slog.Logger) (*Replies, error) {
	pages, err := page.NewSet(src)
	if err != nil {
		return nil, err
	}
	r := &Replies{Pages: pages, log: log, outages: rate.Sometimes{Interval: 10 * time.Second}, notices: map[int]*[i18n.Count]func() ([]byte, error){}}
	for _, status := range []int{fasthttp.StatusNotFound, fasthttp.StatusGone, fasthttp.StatusServiceUnavailable} {
		r.notices[status] = new([i18n.Count]func() ([]byte, error))
		for _, l := range i18n.Languages() {
			r.notices[status][l] = sync.OnceValues(func() ([]byte, error) {
				var body bytes.Buffer
				err := pages.In(l).Render(&body, page.NoticePage, page.StatusNoticeIn(l, status))
				return body.Bytes(), err
			})
		}
	}
	return r, nil
}

// ReplyJSON answers with a body that is already encoded.
func ReplyJSON(ctx *fasthttp.RequestCtx, status int, body []byte) {
	ctx.SetStatusCode(status)
	ctx.SetContentType("application/json")
	ctx.Response.Header.Set(fasthttp.HeaderCacheControl, "private, no-store")
	ctx.SetBody(body)
}

// WantsPage reports whether the request is a browser's navigation.
func WantsPage(ctx *fasthttp.RequestCtx) bool {
	return bytes.Contains(ctx.Request.Header.Peek(fasthttp.HeaderAccept), []byte("text/html"))
}

// Language returns the language in which to answer the request with a page.
func Language(ctx *fasthttp.RequestCtx) i18n.Language {
	header := ctx.Request.Header.Peek(fasthttp.HeaderAcceptLanguage)
	return i18n.Negotiate(unsafe.String(unsafe.SliceData(header), len(header))) // Negotiate keeps none of it
}

// SetPageHeaders sets the headers of a page, or of a part of one, that is in the request's Language.
func SetPageHeaders(ctx *fasthttp.RequestCtx, policy page.Policy) {
	setHeaders(ctx, page.Headers(policy))
	language := page.LanguageHeaders(Language(ctx))
	setHeaders(ctx, language[:])
}

// Error answers with err as a page or as JSON. It is where the edge's errors are logged.
func (r *Replies) Error(ctx *fasthttp.RequestCtx, err error) {
	f := fault.From(err)
	switch f.Code {
	case fault.Internal:
		r.log.Error("a request failed", "error", err)
	case fault.Unavailable:
		r.outages.Do(func() { r.log.Warn("answering 503", "error", err) })
	}
	if seconds := f.RetrySeconds(); seconds > 0 {
		ctx.Response.Header.Set(fasthttp.HeaderRetryAfter, strconv.Itoa(seconds))
	}
	status := f.Code.Status()
	if !WantsPage(ctx) {
		body, _ := json.Marshal(f) // three strings cannot fail
		ReplyJSON(ctx, status, append(body, '\n'))
		return
	}
	l := Language(ctx)
	if rendered, ok := r.notices[status]; ok {
		if body, err := rendered[l](); err == nil { // if not, Page below fails likewise and logs why
			ctx.SetStatusCode(status)
			SetPageHeaders(ctx, page.Strict)
			ctx.SetBody(body)
			return
		}
	}
	notice := page.StatusNoticeIn(l, status)
	notice.Message = page.Explain(l, f)
	r.Page(ctx, status, page.Strict, page.NoticePage, notice)
}

// Page answers with the named page, in the request's Language.
func (r *Replies) Page(ctx *fasthttp.RequestCtx, status int, policy page.Policy, name string, view page.View) {
	ctx.ResetBody()
	if err := r.Pages.In(Language(ctx)).Render(ctx, name, view); err != nil {
		r.log.Error("a page failed", "error", err)
		ctx.Error("Something went wrong on our side.", fasthttp.StatusInternalServerError)
		return
	}
	ctx.SetStatusCode(status)
	SetPageHeaders(ctx, policy)
}

// Asset answers with the stylesheet, script or image at the request's path, and reports whether there is one.
func (r *Replies) Asset(ctx *fasthttp.RequestCtx) bool {
	asset, ok := r.Pages.Asset(string(ctx.Path()))
	if ok {
		setHeaders(ctx, asset.Headers)
		ctx.Response.SetBodyRaw(asset.Body)
	}
	return ok
}

func setHeaders(ctx *fasthttp.RequestCtx, headers []page.Header) {
	for _, h := range headers {
		ctx.Response.Header.Set(h.Name, h.Value)
	}
}
