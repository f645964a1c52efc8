package pages

import (
	"bytes"
	"fmt"
	"hash/fnv"
	"strconv"

	"github.com/valyala/fasthttp"

	"waypost/edge/internal/polls/results"
	"waypost/shared/fault"
	"waypost/shared/page"
	"waypost/shared/page/pollview"
	"waypost/shared/poll"
)

// follow is what live.js needs to keep a page true. Every answer from Path names a state. While that is the
// page's own, only the results are drawn again. When it differs, the page asks for itself anew.
type follow struct {
	State, Path string
	// Page is where to ask for the page, if it is the answer to a form.
	Page string
	// Ballot says that the page shows no results, whoever may see them.
	Ballot bool
}

// stateOf names all that a page shows of a poll, apart from its votes.
func stateOf(p *poll.Poll, closed, withResults bool) string {
	sum := fnv.New64a()
	_, _ = fmt.Fprintln(sum, p.Title, p.Gate().Shape, p.AllowChange, p.ShowResults, p.ClosesAt.Unix(), p.Blocked, closed, withResults) // never fails
	return strconv.FormatUint(sum.Sum64(), 36)
}

// stream sends the block "live" anew for each state, so the charts are drawn by one template, with JavaScript or without.
func (h *Handler) stream(ctx *fasthttp.RequestCtx, p *poll.Poll) error {
	if ctx.QueryArgs().Has("once") {
		return h.showState(ctx, p)
	}
	sight, err := h.sight(ctx, p, ctx.QueryArgs().Has("projected"))
	if err != nil {
		return err
	}
	return h.board.Stream(ctx, p, h.booth.StillSees(ctx, sight), results.AsHTML(h.renderResults))
}

// showState answers with the present state alone, for a page that holds no stream.
func (h *Handler) showState(ctx *fasthttp.RequestCtx, p *poll.Poll) error {
	withResults, err := !ctx.QueryArgs().Has("ballot"), p.CheckPublic(ctx.Time())
	if withResults {
		if _, err = h.sight(ctx, p, ctx.QueryArgs().Has("projected")); fault.Is(err, fault.ResultsHidden) {
			err, withResults = nil, false
		}
	}
	switch {
	case err != nil:
		return err
	case withResults:
		state, err := h.board.Read(p)
		if err != nil {
			return err
		}
		ctx.SetBody(results.AsHTML(h.renderResults).Data(state))
	default:
		ctx.SetBody(h.renderPart("state", resultsView{frame: frame{Follow: follow{State: stateOf(p, p.Closed(ctx.Time()), false)}}}))
	}
	for _, header := range page.Headers(page.Strict) {
		ctx.Response.Header.Set(header.Name, header.Value)
	}
	return nil
}

func (h *Handler) renderResults(state *results.State) []byte {
	closed := state.Results.Poll.Closed
	return h.renderPart("live", resultsView{
		frame:   frame{Poll: state.Poll, Closed: closed, Follow: follow{State: stateOf(state.Poll, closed, true)}},
		Results: new(pollview.New(state.Results)),
	})
}

func (h *Handler) renderPart(block string, v resultsView) []byte {
	var part bytes.Buffer
	if err := h.replies.Pages.RenderPart(&part, "results", block, v); err != nil {
		h.env.Log.Error("a page failed", "error", err)
	}
	return part.Bytes()
}
