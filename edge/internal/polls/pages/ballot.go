package pages

import (
	"cmp"
	"crypto/rand"
	"errors"
	"net/url"

	"github.com/valyala/fasthttp"

	"waypost/edge/internal/polls/voting"
	"waypost/edge/internal/server"
	"waypost/shared/fault"
	"waypost/shared/i18n"
	"waypost/shared/page"
	"waypost/shared/page/pollview"
	"waypost/shared/poll"
)

type ballotView struct {
	baseView
	Ballot pollview.Ballot
	// Shape ties the form to the options that it shows. Nonce makes sending it twice count once.
	Shape, Nonce string
	// Invite is a form field and not part of Action, so that no URL holds it after the vote.
	Invite, Action string
	SeesResults    bool
	Problem        string
}

// Counted describes the ballot that is stored for this visitor. It says "you" only if this browser cast it.
func (v ballotView) Counted() i18n.Message {
	switch {
	case v.Voter.Voted || v.Poll.OneVotePer == poll.PerBrowser:
		return i18n.M("You have voted.")
	case v.Poll.OneVotePer == poll.PerIP:
		return i18n.M("A vote from your network is counted.")
	}
	return i18n.M("A vote with this invitation is counted.")
}

// ballotView takes the places of a rejected form, or nil.
func (h *Handler) ballotView(ctx *fasthttp.RequestCtx, p *poll.Poll, which Page, invite string, places poll.Places) ballotView {
	v := ballotView{baseView: h.baseView(ctx, p, which, invite), Shape: p.Gate().Shape, Nonce: rand.Text(), Invite: invite}
	v.Action = path(p.ID, which, with(url.Values{}, voting.PassParameter, v.Voter.Pass))
	access := voting.Anyone
	if v.Voter.HasBallot || v.Voter.Voted {
		access = voting.Voter
	}
	v.SeesResults = access.Check(p, ctx.Time()) == nil
	v.Follow.State, v.Follow.Ballot = stateHash(p, v.Closed, false), true
	v.Ballot = pollview.NewBallot(p, places, v.Voter.Answer.Options)
	v.Ballot.Typed = poll.Answer{Words: v.Voter.Answer.Words, Nickname: cmp.Or(v.Voter.Answer.Nickname, voting.Nickname(ctx))}
	if script := p.Kind.Info().Script; script != "" {
		v.Scripts = append(v.Scripts, script)
	}
	return v
}

func (h *Handler) showBallot(ctx *fasthttp.RequestCtx, p *poll.Poll, which Page) error {
	if err := p.CheckPublic(ctx.Time()); err != nil {
		return err
	}
	v := h.ballotView(ctx, p, which, inviteOf(ctx), nil)
	h.votes.EnsureCookie(ctx, p)
	h.showForm(ctx, fasthttp.StatusOK, v)
	return nil
}

// ReadForm reads the body of a ballot's form.
func ReadForm(ctx *fasthttp.RequestCtx) (url.Values, error) {
	body, err := server.ReadBody(ctx, nil, voting.MaxTextBody)
	if err != nil {
		return nil, err
	}
	form, err := url.ParseQuery(string(body))
	if err != nil {
		return nil, fault.Translated(fault.InvalidRequest, i18n.M("The form cannot be read. Open the poll again."))
	}
	return form, nil
}

// CheckForm refuses a form that another site sent, or that showed other options than the poll has now.
func CheckForm(ctx *fasthttp.RequestCtx, p *poll.Poll, form url.Values) error {
	switch {
	case voting.CrossSite(ctx):
		return fault.Translated(fault.Forbidden, i18n.M("Another site sent it. You can vote here."))
	case form.Has("shape") && form.Get("shape") != p.Gate().Shape:
		return fault.Translated(fault.Conflict, i18n.M("The options changed after you opened this poll. Choose again."))
	}
	return nil
}

// vote handles the form. It redirects to the results, or shows the form again with an error.
func (h *Handler) vote(ctx *fasthttp.RequestCtx, p *poll.Poll, which Page) error {
	form, err := ReadForm(ctx)
	if err := cmp.Or(err, p.CheckPublic(ctx.Time())); err != nil {
		return err
	}
	vote := voting.Form{Nonce: form.Get("nonce"), Invite: cmp.Or(form.Get("invite"), inviteOf(ctx))}
	var places poll.Places
	if err = CheckForm(ctx, p, form); err == nil {
		if vote.Answer, places, err = p.ReadAnswer(form); err == nil {
			err = h.cast(ctx, p, which, vote)
		}
	}
	if err != nil {
		h.showRefusal(ctx, p, which, vote, places, err)
	}
	return nil
}

func (h *Handler) cast(ctx *fasthttp.RequestCtx, p *poll.Poll, which Page, vote voting.Form) error {
	pass, err := h.votes.CastForm(ctx, p, vote)
	if err != nil {
		return err
	}
	query := url.Values{"voted": {"1"}}
	if pass != "" {
		query = with(with(query, voting.PassParameter, pass), "receipt", h.votes.Receipt(p))
	}
	ctx.Response.Header.Set(fasthttp.HeaderLocation, afterVotePath(p, which, vote.Answer, query))
	ctx.SetStatusCode(fasthttp.StatusSeeOther)
	return nil
}

func (h *Handler) showRefusal(ctx *fasthttp.RequestCtx, p *poll.Poll, which Page, vote voting.Form, places poll.Places, err error) {
	h.replies.Error(ctx, err) // logs it and sets Retry-After; the page below replaces its body
	refusal := fault.From(err)
	if refusal.Code == fault.AlreadyVoted || refusal.Code == fault.PollClosed {
		places = nil // ticks on a disabled form would look like the stored ballot
	}
	v := h.ballotView(ctx, p, which, vote.Invite, places)
	v.Nonce, v.Follow.Page = cmp.Or(vote.Nonce, v.Nonce), v.BallotPath
	if refusal.Code != fault.AlreadyVoted {
		v.Ballot.Typed = vote.Answer
	}
	if errors.Is(err, voting.ErrClosed) { // the live store may know it before this edge does
		v.Closed, v.Follow.State = true, stateHash(p, true, false)
	}
	v.Problem = NotCounted(server.Language(ctx), refusal, v.Counted())
	h.showForm(ctx, refusal.Code.Status(), v)
}

// NotCounted explains a rejected vote to the voter. earlier describes the ballot that is already stored.
func NotCounted(l i18n.Language, refusal *fault.Error, earlier i18n.Message) string {
	reason := page.Explain(l, refusal)
	switch {
	case refusal.Code == fault.AlreadyVoted && refusal.Text.IsZero():
		reason = earlier.In(l)
	case refusal.Cause != nil:
		return l.T("This vote may not have been counted, because of a fault on our side. Send it again: it will count only once.")
	}
	return l.T("This vote was not counted. %s", reason)
}
