package rooms

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"net/url"
	"time"

	"github.com/valyala/fasthttp"

	"waypost/edge/internal/polls/pages"
	"waypost/edge/internal/polls/voting"
	"waypost/edge/internal/server"
	"waypost/shared/fault"
	"waypost/shared/i18n"
	"waypost/shared/page"
	"waypost/shared/page/pollview"
	"waypost/shared/poll"
	"waypost/shared/room"
)

// sentParameter names the poll that a form was just counted for. A question or a vote without a limit leaves no ballot to tell by.
const sentParameter = "sent"

var errMovedOn = fault.Translated(fault.PollClosed, i18n.M("Voting on this question is closed."))

// phoneView is the audience's page: the stage, and what is this visitor's own.
type phoneView struct {
	stage
	HasAnswered       bool
	Nickname, Problem string
	Score             i18n.Message
}

// refusedForm is a form that was not counted, to be shown again as it was sent.
type refusedForm struct {
	pollID, nonce string
	answer        poll.Answer
	places        poll.Places
	err           error
}

func (h *Handler) showPhone(ctx *fasthttp.RequestCtx, r *room.Room, refused *refusedForm) error {
	s, err := h.current(r, phone)
	if err != nil {
		return err
	}
	l, status := server.Language(ctx), fasthttp.StatusOK
	v := phoneView{stage: newStage(s), Nickname: voting.Nickname(ctx), Score: h.ownScore(ctx, s)}
	v.Nonce, v.Meta = rand.Text(), page.Meta{
		Title: r.Title, URL: r.JoinURL(h.env.BaseURL), Description: l.T("Join the room, and answer from your phone."),
		Scripts: []string{"countdown.js", "upvote.js", "phone.js", "follow.js"}, ServerTime: time.Now().UnixMilli(),
	}
	// Also without a question, since the page may never be loaded again.
	h.Votes.EnsureCookie(ctx, cmp.Or(s.question, &poll.Poll{}))
	if p := s.question; p != nil {
		// While the live store is unavailable, the visitor is treated as new. Their vote is checked when it arrives.
		voter, _ := h.Votes.Status(ctx, p, "")
		v.HasAnswered = voter.HasBallot || string(ctx.QueryArgs().Peek(sentParameter)) == p.TallyID() && v.Again()
		v.Locked, v.Ballot = voter.HasBallot && !v.Again(), pollview.NewBallot(p, nil, voter.Answer.Options)
		v.Ballot.Typed = poll.Answer{Words: voter.Answer.Words, Nickname: cmp.Or(voter.Answer.Nickname, v.Nickname)}
		if refused != nil && refused.pollID == p.ID && !v.Locked {
			v.Nonce, v.Ballot = cmp.Or(refused.nonce, v.Nonce), pollview.NewBallot(p, refused.places, nil)
			v.Ballot.Typed = refused.answer
		}
	}
	if refused != nil {
		v.Problem, status = notCounted(l, refused.err), fault.From(refused.err).Code.Status()
	}
	h.replies.Page(ctx, status, page.Embeddable, string(phone), v)
	return nil
}

// ownScore returns the visitor's place while the leaderboard is shown, or the zero message.
func (h *Handler) ownScore(ctx *fasthttp.RequestCtx, s *state) i18n.Message {
	if s.standings != nil {
		if score, played := s.standings.Of(h.Votes.VoterID(ctx, s.question)); played {
			return i18n.M("Your points: %d. Your place: %d.", score.Points, score.Place)
		}
	}
	return i18n.Message{}
}

// vote handles the form. The page's script gets 204 or an error to show, and a plain form gets the page again.
func (h *Handler) vote(ctx *fasthttp.RequestCtx, r *room.Room) error {
	form, err := pages.ReadForm(ctx)
	if err != nil {
		return err
	}
	sent := &refusedForm{pollID: form.Get("poll"), nonce: form.Get("nonce")}
	p, err := h.cast(ctx, r, form, sent)
	if sent.err = err; errors.Is(err, voting.ErrClosed) || p != nil && p.Waiting && fault.Is(err, fault.PollClosed) {
		sent.err = errMovedOn
	}
	switch {
	case err == nil && bytes.Contains(ctx.Request.Header.Peek(fasthttp.HeaderAccept), []byte("application/json")):
		ctx.SetStatusCode(fasthttp.StatusNoContent)
	case err == nil:
		next := url.URL{Path: "/" + r.ID}
		if sent.answer.Upvote == "" {
			next.RawQuery = url.Values{sentParameter: {p.TallyID()}}.Encode()
		}
		ctx.Response.Header.Set(fasthttp.HeaderLocation, next.String())
		ctx.SetStatusCode(fasthttp.StatusSeeOther)
	case server.WantsPage(ctx):
		h.replies.Error(ctx, err) // logs it and sets Retry-After; the page replaces its body
		return h.showPhone(ctx, r, sent)
	default:
		h.replies.Error(ctx, err)
		body, _ := json.Marshal(fault.Error{Code: fault.From(err).Code, Message: notCounted(server.Language(ctx), sent.err)}) // strings cannot fail
		ctx.SetBody(body)
	}
	return nil
}

// cast counts the form for whichever of the room's polls it names. Only the live store knows whether that one is open.
func (h *Handler) cast(ctx *fasthttp.RequestCtx, r *room.Room, form url.Values, sent *refusedForm) (*poll.Poll, error) {
	p, err := h.Cache.Poll(sent.pollID)
	if p == nil || p.Room != r.ID {
		return nil, cmp.Or(err, error(errMovedOn))
	}
	if err := cmp.Or(p.CheckPublic(ctx.Time()), pages.CheckForm(ctx, p, form)); err != nil {
		return nil, err
	}
	if sent.answer, sent.places, err = p.ReadAnswer(form); err != nil {
		return nil, err
	}
	_, err = h.Votes.CastForm(ctx, p, voting.Form{Answer: sent.answer, Nonce: sent.nonce})
	return p, err
}

func notCounted(l i18n.Language, err error) string {
	return pages.NotCounted(l, fault.From(err), i18n.M("You have voted."))
}
