package pages

import (
	"bytes"
	"fmt"
	"hash/fnv"
	"strconv"

	"github.com/valyala/fasthttp"

	"waypost/edge/internal/polls/results"
	"waypost/edge/internal/server"
	"waypost/shared/fault"
	"waypost/shared/i18n"
	"waypost/shared/page"
	"waypost/shared/page/pollview"
	"waypost/shared/poll"
)

// liveUpdates is what live.js needs to keep a page current. Every answer from Path carries a state hash. If it equals
// State, only the results are redrawn. Otherwise the script fetches the whole page again.
type liveUpdates struct {
	State, Path string
	// Page is the URL to fetch, if the page itself was the answer to a POST.
	Page string
	// Ballot says that the page shows no results, even to those who may see them.
	Ballot bool
}

// stateHash hashes everything that a page shows of a poll, apart from its votes.
func stateHash(p *poll.Poll, closed, withResults bool) string {
	sum := fnv.New64a()
	_, _ = fmt.Fprintln(sum, p.Title, p.Resets, p.Gate().Shape, p.AllowChange, p.ShowResults, p.EndsAt().Unix(), p.Waiting, p.Moderated, p.Blocked, closed, withResults) // never fails
	return strconv.FormatUint(sum.Sum64(), 36)
}

// stream sends the block "live" for each state, so that one template draws the charts with and without JavaScript.
func (h *Handler) stream(ctx *fasthttp.RequestCtx, p *poll.Poll) error {
	if ctx.QueryArgs().Has("once") {
		return h.showState(ctx, p)
	}
	access, err := h.authorize(ctx, p, ctx.QueryArgs().Has("projected"))
	if err != nil {
		return err
	}
	return h.reader.Stream(ctx, p, h.votes.Reauthorizer(ctx, access), h.asHTML(server.Language(ctx)))
}

// showState answers once with the current state, for a page that polls instead of streaming.
func (h *Handler) showState(ctx *fasthttp.RequestCtx, p *poll.Poll) error {
	withResults, err := !ctx.QueryArgs().Has("ballot"), p.CheckPublic(ctx.Time())
	if withResults {
		if _, err = h.authorize(ctx, p, ctx.QueryArgs().Has("projected")); fault.Is(err, fault.ResultsHidden) {
			err, withResults = nil, false
		}
	}
	switch {
	case err != nil:
		return err
	case withResults:
		state, err := h.reader.Read(p)
		if err != nil {
			return err
		}
		ctx.SetBody(h.asHTML(server.Language(ctx)).Data(state))
	default:
		ctx.SetBody(h.renderPart(i18n.English, "state", resultsView{baseView: baseView{Follow: liveUpdates{State: stateHash(p, p.Closed(ctx.Time()), false)}}}))
	}
	server.SetPageHeaders(ctx, page.Strict)
	return nil
}

func (h *Handler) asHTML(l i18n.Language) results.Format {
	return results.AsHTML(l, func(state *results.State) []byte { return h.renderResults(l, state) })
}

func (h *Handler) renderResults(l i18n.Language, state *results.State) []byte {
	closed := state.Results.Poll.Closed
	return h.renderPart(l, "live", resultsView{
		baseView: baseView{Poll: state.Poll, Closed: closed, Follow: liveUpdates{State: stateHash(state.Poll, closed, true)}},
		Results:  new(pollview.New(state.Results)),
	})
}

func (h *Handler) renderPart(l i18n.Language, block string, v resultsView) []byte {
	var part bytes.Buffer
	if err := h.replies.Pages.In(l).RenderPart(&part, "results", block, v); err != nil {
		h.env.Log.Error("a page failed", "error", err)
	}
	return part.Bytes()
}
