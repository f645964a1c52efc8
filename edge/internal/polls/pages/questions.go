package pages

import (
	"net/url"

	"github.com/valyala/fasthttp"

	"waypost/edge/internal/polls/voting"
	"waypost/edge/internal/server"
	"waypost/shared/fault"
	"waypost/shared/page"
	"waypost/shared/page/pollview"
	"waypost/shared/poll"
)

// questionsView is the ballot of a poll of questions, which also has their live list, to upvote from.
type questionsView struct {
	ballotView
	// Results is nil while they are hidden or cannot be read, and Hidden then says why.
	Results *pollview.Results
	Hidden  string
	// Asked and Upvoted confirm the form that was just sent.
	Asked, Upvoted, Private bool
	// Room is the path of the room whose presenter the page follows, or empty.
	Room string
}

// showForm answers with the ballot page.
func (h *Handler) showForm(ctx *fasthttp.RequestCtx, status int, ballot ballotView) {
	if ballot.Poll.Kind != poll.Questions {
		h.replies.Page(ctx, status, page.Embeddable, "ballot", ballot)
		return
	}
	v := questionsView{ballotView: ballot}
	v.Asked, v.Upvoted = ballot.Voter.Voted && ctx.QueryArgs().Has("asked"), ballot.Voter.Voted && ctx.QueryArgs().Has("voted")
	if err := h.addEntries(ctx, &v); err != nil {
		v.Hidden = page.Explain(server.Language(ctx), fault.From(err))
	}
	if v.Poll.Room != "" && !v.Embedded {
		v.Room, v.Scripts = "/"+v.Poll.Room, append(v.Scripts, "aside.js", "follow.js")
	}
	v.Follow.State, v.Follow.Ballot = stateHash(v.Poll, v.Closed, v.Results != nil), false
	h.replies.Page(ctx, status, page.Embeddable, "questions", v)
}

func (h *Handler) addEntries(ctx *fasthttp.RequestCtx, v *questionsView) error {
	access, err := h.votes.Authorize(ctx, v.Poll)
	if err != nil {
		return err
	}
	state, err := h.reader.Read(v.Poll)
	if err == nil {
		v.Results, v.Private = new(pollview.New(state.Results)), access == voting.Owner
	}
	return err
}

// afterVotePath is where a counted form leads: to the results, or for a question or an upvote back to the list.
func afterVotePath(p *poll.Poll, from Page, answer poll.Answer, query url.Values) string {
	if p.Kind != poll.Questions {
		return resultsPath(p, from, query)
	}
	if answer.Upvote == "" {
		query = with(query, "asked", "1")
	}
	return path(p.ID, from, query)
}
