package voting

import (
	"strings"
	"time"

	"github.com/valyala/fasthttp"

	"waypost/shared/fault"
	"waypost/shared/poll"
	"waypost/shared/secret"
)

// Sight is what a request has shown about its sender's right to a poll's results.
type Sight int

// Only as much is looked into as it takes: where everyone sees the results, the owner is Anyone too.
const (
	Anyone Sight = iota
	Voter
	Owner
)

// Check refuses the results of this revision of the poll, if the sight does not reach them.
func (s Sight) Check(p *poll.Poll, now time.Time) error {
	if s == Owner {
		return nil
	}
	switch err := p.CheckPublic(now); {
	case err != nil:
		return err
	case p.ShowResults == poll.AfterVote && s != Voter:
		return fault.New(fault.ResultsHidden, "The results of this poll are shown to those who have voted.")
	case p.ShowResults == poll.AfterClose && !p.Closed(now):
		return fault.New(fault.ResultsHidden, "The results of this poll are shown when it closes.")
	case p.ShowResults == poll.OwnerOnly:
		return fault.New(fault.ResultsHidden, "The results of this poll are shown only to its owner.")
	}
	return nil
}

// Sight returns by what right the request sees the poll's results, or why it does not. Every route that shows results asks here.
func (b *Booth) Sight(ctx *fasthttp.RequestCtx, p *poll.Poll) (Sight, error) {
	refusal := Anyone.Check(p, ctx.Time())
	if refusal == nil {
		return Anyone, nil
	}
	if Voter.Check(p, ctx.Time()) == nil {
		if b.keys.hasReceipt(ctx, p.ID) {
			return Voter, nil
		}
		if ballot, err := b.BallotOf(ctx, p, string(ctx.QueryArgs().Peek("invite"))); err != nil || ballot != nil {
			return Voter, err
		}
	}
	if owns, err := b.owns(ctx, p); err != nil || owns {
		return Owner, err
	}
	return Anyone, refusal
}

func (b *Booth) owns(ctx *fasthttp.RequestCtx, p *poll.Poll) (bool, error) {
	if p.Workspace != "" {
		return b.control.Grants(ctx, "/api/v1/polls/"+p.ID)
	}
	scheme, token, _ := strings.Cut(string(ctx.Request.Header.Peek(fasthttp.HeaderAuthorization)), " ")
	return strings.EqualFold(scheme, "Bearer") && secret.Matches(strings.TrimSpace(token), p.ManageHash), nil
}

// Receipt returns what opens the results to a voter without cookies, or "" if voting opens nothing. Give it only to someone who has voted.
func (b *Booth) Receipt(p *poll.Poll) string {
	if p.ShowResults != poll.AfterVote {
		return ""
	}
	return b.keys.receipt(p.ID)
}
