package pages

import (
	"strings"

	"github.com/valyala/fasthttp"

	"waypost/edge/internal/polls/voting"
	"waypost/edge/internal/server"
	"waypost/shared/fault"
	"waypost/shared/page"
	"waypost/shared/page/pollview"
	"waypost/shared/page/qr"
	"waypost/shared/poll"
)

type resultsView struct {
	baseView
	// Results is nil while they are hidden, and Hidden then says why.
	Results *pollview.Results
	Hidden  string
	// Voted confirms a vote, and Private says that the viewer sees the results only as the owner.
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

// authorize hides after_close results from the projector view even for the owner, since the audience sees it.
func (h *Handler) authorize(ctx *fasthttp.RequestCtx, p *poll.Poll, projected bool) (voting.ResultsAccess, error) {
	if projected && p.ShowResults == poll.AfterClose {
		return voting.Anyone, voting.Anyone.Check(p, ctx.Time())
	}
	return h.votes.Authorize(ctx, p)
}

func (h *Handler) showResults(ctx *fasthttp.RequestCtx, p *poll.Poll, which Page) error {
	v, status, afterVote := resultsView{baseView: h.baseView(ctx, p, which, inviteOf(ctx))}, fasthttp.StatusOK, ctx.QueryArgs().Has("voted")
	v.Voted = afterVote && v.Voter.Voted
	access, err := h.authorize(ctx, p, which == present)
	switch {
	case fault.Is(err, fault.ResultsHidden):
		if v.Hidden = fault.From(err).In(server.Language(ctx)); !afterVote { // after a vote, this page is its confirmation
			status = fasthttp.StatusForbidden
		}
	case err != nil:
		return err
	default:
		state, err := h.reader.Read(p)
		if err != nil {
			return err
		}
		v.Results, v.Private = new(pollview.New(state.Results)), access == voting.Owner
		v.Poll, v.Closed = state.Poll, state.Results.Poll.Closed
	}
	v.Follow.State = stateHash(v.Poll, v.Closed, v.Results != nil)
	if v.QR, err = qr.New(v.URL); err != nil {
		return err
	}
	name := "results"
	if which == present {
		name, v.Scripts = "present", append(v.Scripts, "present.js")
	}
	h.replies.Page(ctx, status, page.Embeddable, name, v)
	return nil
}

func (h *Handler) download(ctx *fasthttp.RequestCtx, p *poll.Poll) error {
	if _, err := h.votes.Authorize(ctx, p); err != nil {
		return err
	}
	state, err := h.reader.Read(p)
	if err != nil {
		return err
	}
	ctx.SetContentType("text/csv; charset=utf-8")
	ctx.Response.Header.Set(fasthttp.HeaderContentDisposition, `attachment; filename="poll-`+p.ID+`.csv"`)
	ctx.Response.Header.Set(fasthttp.HeaderCacheControl, "private, no-store")
	ctx.Response.Header.Set(fasthttp.HeaderXContentTypeOptions, "nosniff")
	return pollview.CSV(ctx, state.Results)
}
