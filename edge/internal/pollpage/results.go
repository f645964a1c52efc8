package pollpage

import (
	"bytes"
	"strings"

	"github.com/valyala/fasthttp"

	"waypost/edge/internal/results"
	"waypost/edge/internal/voting"
	"waypost/shared/fault"
	"waypost/shared/page"
	"waypost/shared/page/pollview"
	"waypost/shared/page/qr"
	"waypost/shared/poll"
)

type resultsView struct {
	frame
	// Results is nil while they are hidden, and Hidden then says why.
	Results *pollview.Results
	Hidden  string
	// Private says that the viewer sees them only as the owner.
	Voted, Private bool
	QR             qr.Code
}

// Address is the ballot's address as people would type it.
func (v resultsView) Address() string {
	_, address, _ := strings.Cut(v.URL, "://")
	return address
}

// EmbedCode is the HTML that puts the ballot into another site.
func (v resultsView) EmbedCode() string {
	return `<iframe src="` + v.URL + string(embedded) + `" title="Poll" width="100%" height="480" style="border:0"></iframe>`
}

// sight keeps results that wait for the close off a projector, whoever has opened it, since it faces the room.
func (h *Handler) sight(ctx *fasthttp.RequestCtx, p *poll.Poll, projected bool) (voting.Sight, error) {
	if projected && p.ShowResults == poll.AfterClose {
		return voting.Anyone, voting.Anyone.Check(p, ctx.Time())
	}
	return h.booth.Sight(ctx, p)
}

func (h *Handler) showResults(ctx *fasthttp.RequestCtx, p *poll.Poll, which Page) error {
	v, status := resultsView{frame: h.frame(ctx, p, which, carried(ctx)), Voted: ctx.QueryArgs().Has("voted")}, fasthttp.StatusOK
	v.Scripts = []string{"live.js"}
	sight, err := h.sight(ctx, p, which == present)
	switch {
	case fault.Is(err, fault.ResultsHidden):
		if v.Hidden = fault.From(err).Message; !v.Voted { // after a vote, this page is its confirmation
			status = fasthttp.StatusForbidden
		}
	case err != nil:
		return err
	default:
		state, err := h.board.Read(p)
		if err != nil {
			return err
		}
		v.Results, v.Private = new(pollview.New(state.Results)), sight == voting.Owner
	}
	if v.QR, err = qr.New(v.URL); err != nil {
		return err
	}
	name := "results"
	if which == present {
		name, v.LivePath = "present", path(p, live, with(carried(ctx), "projected", "1"))
	}
	h.replies.Page(ctx, status, page.Embeddable, name, v)
	return nil
}

func (h *Handler) download(ctx *fasthttp.RequestCtx, p *poll.Poll) error {
	if _, err := h.booth.Sight(ctx, p); err != nil {
		return err
	}
	state, err := h.board.Read(p)
	if err != nil {
		return err
	}
	ctx.SetContentType("text/csv; charset=utf-8")
	ctx.Response.Header.Set(fasthttp.HeaderContentDisposition, `attachment; filename="poll-`+p.ID+`.csv"`)
	ctx.Response.Header.Set(fasthttp.HeaderCacheControl, "private, no-store")
	ctx.Response.Header.Set(fasthttp.HeaderXContentTypeOptions, "nosniff")
	return pollview.CSV(ctx, state.Results)
}

// stream sends the block "live" anew for each state, so the charts are drawn by one template, with JavaScript or without.
func (h *Handler) stream(ctx *fasthttp.RequestCtx, p *poll.Poll) error {
	sight, err := h.sight(ctx, p, ctx.QueryArgs().Has("projected"))
	if err != nil {
		return err
	}
	return h.board.Stream(ctx, p, h.booth.StillSees(ctx, sight), results.AsHTML(func(state *results.State) []byte {
		var part bytes.Buffer
		v := resultsView{frame: frame{Poll: state.Poll, Closed: state.Results.Poll.Closed}, Results: new(pollview.New(state.Results))}
		if err := h.replies.Pages.RenderPart(&part, "results", "live", v); err != nil {
			h.env.Log.Error("a page failed", "error", err)
		}
		return part.Bytes()
	}))
}
