package pollpage

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"

	"github.com/valyala/fasthttp"

	"waypost/edge/internal/front"
	"waypost/edge/internal/voting"
	"waypost/shared/fault"
	"waypost/shared/page"
	"waypost/shared/poll"
)

type ballotView struct {
	frame
	Options []ballotOption
	// Shape ties the form to the options that it shows, and Nonce lets it be sent twice and counted once.
	Shape, Nonce string
	// Voted says that this voter has a ballot, which Options show. Locked says that the form takes no vote.
	Voted, Locked, NeedsInvite bool
	SeesResults                bool
	Problem                    string
}

type ballotOption struct {
	Index int
	Text  string
	// Place is the option's place on the ballot, from 1, or 0 if it is not on it.
	Place int
}

// Places lists the places that an option can be given.
func (v ballotView) Places() []int {
	places := make([]int, v.Poll.MostChoices())
	for i := range places {
		places[i] = i + 1
	}
	return places
}

func (h *Handler) ballotView(ctx *fasthttp.RequestCtx, p *poll.Poll, which Page, places map[int]int) ballotView {
	v := ballotView{frame: h.frame(ctx, p, which, carried(ctx)), Shape: p.Gate().Shape, Nonce: rand.Text()}
	v.NeedsInvite = p.OneVotePer == poll.PerInvite && len(ctx.QueryArgs().Peek("invite")) == 0
	v.Locked, v.SeesResults = v.Closed || v.NeedsInvite, voting.Anyone.Check(p, ctx.Time()) == nil
	for i, text := range p.Options {
		v.Options = append(v.Options, ballotOption{Index: i, Text: text, Place: places[i]})
	}
	v.Scripts = []string{"choose.js"}
	if p.Kind == poll.Ranked {
		v.Scripts = []string{"rank.js"}
		slices.SortStableFunc(v.Options, func(a, b ballotOption) int {
			return cmp.Compare(cmp.Or(a.Place, poll.MaxOptions), cmp.Or(b.Place, poll.MaxOptions))
		})
	}
	return v
}

func (v *ballotView) markVoted(ctx *fasthttp.RequestCtx) {
	v.Voted, v.Locked = true, v.Locked || !v.Poll.AllowChange
	v.SeesResults = voting.Voter.Check(v.Poll, ctx.Time()) == nil
}

func (h *Handler) showBallot(ctx *fasthttp.RequestCtx, p *poll.Poll, which Page) error {
	if err := p.CheckPublic(ctx.Time()); err != nil {
		return err
	}
	// While the live store is away the ballot is shown empty. The vote is checked when it comes.
	cast, _ := h.booth.BallotOf(ctx, p, string(ctx.QueryArgs().Peek("invite")))
	places := map[int]int{}
	for i, option := range cast {
		places[option] = i + 1
	}
	v := h.ballotView(ctx, p, which, places)
	if cast != nil {
		v.markVoted(ctx)
	}
	h.booth.Greet(ctx, p)
	h.replies.Page(ctx, fasthttp.StatusOK, page.Embeddable, "ballot", v)
	return nil
}

// vote takes the form, and leads on to the results or shows the form again with what was chosen.
func (h *Handler) vote(ctx *fasthttp.RequestCtx, p *poll.Poll, which Page) error {
	body, err := front.Body(ctx, nil, voting.MaxBody)
	if err != nil {
		return err
	}
	if err := p.CheckPublic(ctx.Time()); err != nil {
		return err
	}
	form, err := url.ParseQuery(string(body))
	if err != nil {
		return fault.New(fault.InvalidRequest, "The form cannot be read. Open the poll again.")
	}
	places, err := h.cast(ctx, p, form)
	if err == nil {
		query := with(carried(ctx), "voted", "1")
		if len(ctx.Request.Header.Peek(fasthttp.HeaderCookie)) == 0 { // so none that is set now may come back
			query = with(query, "receipt", h.booth.Receipt(p))
		}
		ctx.Response.Header.Set(fasthttp.HeaderLocation, h.frame(ctx, p, which, query).ResultsPath)
		ctx.SetStatusCode(fasthttp.StatusSeeOther)
		return nil
	}
	h.replies.Error(ctx, err) // for its log line and its Retry-After; the page takes the place of its body
	refusal, v := fault.From(err), h.ballotView(ctx, p, which, places)
	v.Problem, v.Nonce = refusal.Message, cmp.Or(form.Get("nonce"), v.Nonce)
	if refusal.Code == fault.AlreadyVoted {
		v = h.ballotView(ctx, p, which, nil)
		v.markVoted(ctx)
	}
	h.replies.Page(ctx, refusal.Code.Status(), page.Embeddable, "ballot", v)
	return nil
}

// cast also returns the places of the options that the form chose, as far as they can be shown again.
func (h *Handler) cast(ctx *fasthttp.RequestCtx, p *poll.Poll, form url.Values) (places map[int]int, err error) {
	switch {
	case voting.CrossSite(ctx):
		return nil, fault.New(fault.Forbidden, "Another site sent this vote, so it was not counted. You can vote here.")
	case form.Has("shape") && form.Get("shape") != p.Gate().Shape:
		return nil, fault.New(fault.Conflict, "The options changed after you opened this poll. Choose again.")
	}
	ballot, places, err := readBallot(p, form)
	if err != nil {
		return places, err
	}
	vote := voting.Vote{Ballot: ballot, Invite: string(ctx.QueryArgs().Peek("invite"))}
	var earlier poll.Ballot
	if p.AllowChange {
		if earlier, err = h.booth.BallotOf(ctx, p, vote.Invite); err != nil {
			return places, err
		}
	}
	// A change replaces, so it is safe to send twice. With a key, changing back would pass for a repeat.
	if nonce := form.Get("nonce"); nonce != "" && (earlier == nil || slices.Equal(earlier, ballot)) {
		// Going back and choosing something else is another vote, not a repeat.
		vote.Key = fmt.Sprint(nonce, ballot)
	}
	_, err = h.booth.Cast(ctx, p, vote)
	return places, err
}

// readBallot reads the fields "option" of a choice, or the fields "place-N" of a ranking, whose places may have gaps.
func readBallot(p *poll.Poll, form url.Values) (ballot poll.Ballot, places map[int]int, err error) {
	unreadable, places := fault.New(fault.InvalidRequest, "The form cannot be read. Choose again."), map[int]int{}
	if p.Kind != poll.Ranked {
		for _, text := range form["option"] {
			option, err := strconv.Atoi(text)
			if err != nil {
				return nil, nil, unreadable
			}
			ballot, places[option] = append(ballot, option), 1
		}
		return ballot, places, nil
	}
	optionAt := map[int]int{}
	for option := range p.Options {
		place, parseErr := strconv.Atoi(cmp.Or(form.Get("place-"+strconv.Itoa(option)), "0"))
		if parseErr != nil || place < 0 {
			return nil, nil, unreadable
		}
		if _, taken := optionAt[place]; taken {
			err = fault.New(fault.InvalidRequest, "Two options have place %d. Give each place to one option.", place)
		}
		if place > 0 {
			optionAt[place], places[option] = option, place
		}
	}
	for _, place := range slices.Sorted(maps.Keys(optionAt)) {
		ballot = append(ballot, optionAt[place])
	}
	if len(ballot) == 0 {
		err = fault.New(fault.InvalidRequest, "Rank at least one option.")
	}
	return ballot, places, err
}
