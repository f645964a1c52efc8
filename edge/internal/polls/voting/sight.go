package voting

import (
	"strings"
	"time"

	"github.com/valyala/fasthttp"

	"waypost/shared/fault"
	"waypost/shared/poll"
	"waypost/shared/secret"
)

// manageCookie holds the manage token in the browser of someone who made a poll without an account. Control sets it.
const manageCookie = "waypost_manage"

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
		if s, err := b.StandingOf(ctx, p, string(ctx.QueryArgs().Peek("invite"))); err != nil || s.Taken || s.Voted {
			return Voter, err
		}
	}
	if owns, err := b.ownership(ctx)(p); err != nil || owns {
		return Owner, err
	}
	return Anyone, refusal
}

// StillSees returns the test that a stream must pass before each event. It asks about an
// owner anew each time, because a login, a key, a membership or a manage token can end.
func (b *Booth) StillSees(ctx *fasthttp.RequestCtx, sight Sight) func(*poll.Poll) bool {
	if sight != Owner {
		return func(p *poll.Poll) bool { return sight.Check(p, time.Now()) == nil }
	}
	owns := b.ownership(ctx)
	return func(p *poll.Poll) bool {
		if Anyone.Check(p, time.Now()) == nil {
			return true
		}
		still, _ := owns(p) // a viewer who comes back is told of the error
		return still
	}
}

// ownership returns a test of whether the request's sender owns a poll. It may outlive the request.
func (b *Booth) ownership(ctx *fasthttp.RequestCtx) func(*poll.Poll) (bool, error) {
	credentials := b.control.Credentials(ctx)
	scheme, token, _ := strings.Cut(string(ctx.Request.Header.Peek(fasthttp.HeaderAuthorization)), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		token = string(ctx.Request.Header.Cookie(manageCookie))
	}
	return func(p *poll.Poll) (bool, error) {
		if p.Workspace != "" {
			return b.control.Grants(credentials, "/api/v1/polls/"+p.ID)
		}
		return token != "" && secret.Matches(strings.TrimSpace(token), p.ManageHash), nil
	}
}

// Receipt returns what opens the results to a voter without cookies, or "" if voting opens nothing. Give it only to someone who has voted.
func (b *Booth) Receipt(p *poll.Poll) string {
	if p.ShowResults != poll.AfterVote {
		return ""
	}
	return b.keys.receipt(p.ID)
}
