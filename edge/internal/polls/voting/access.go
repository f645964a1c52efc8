package voting

import (
	"strings"
	"time"

	"github.com/valyala/fasthttp"

	"waypost/shared/fault"
	"waypost/shared/i18n"
	"waypost/shared/poll"
	"waypost/shared/secret"
)

// ManageCookie holds the manage token in the browser of someone who made a poll without an account. Control sets it.
const ManageCookie = "waypost_manage"

// ResultsAccess is the role in which a client asks for a poll's results.
type ResultsAccess int

// A client gets the lowest role that suffices: if everyone may see the results, the owner is Anyone too.
const (
	Anyone ResultsAccess = iota
	Voter
	Owner
)

// Check returns an error if this role may not see the results of this revision of the poll.
func (a ResultsAccess) Check(p *poll.Poll, now time.Time) error {
	if a == Owner {
		return nil
	}
	switch err := p.CheckPublic(now); {
	case err != nil:
		return err
	case p.ResultsHidden:
		return fault.Translated(fault.ResultsHidden, i18n.M("The presenter has hidden the results for now."))
	case p.ShowResults == poll.AfterVote && a != Voter:
		return fault.Translated(fault.ResultsHidden, i18n.M("The results of this poll are shown to those who have voted."))
	case p.ShowResults == poll.AfterClose && !p.Closed(now):
		return fault.Translated(fault.ResultsHidden, i18n.M("The results of this poll are shown when it closes."))
	case p.ShowResults == poll.OwnerOnly:
		return fault.Translated(fault.ResultsHidden, i18n.M("The results of this poll are shown only to its owner."))
	}
	return nil
}

// Authorize returns the role in which the client may see the results, or an error. Every route that shows results calls it.
func (s *Service) Authorize(ctx *fasthttp.RequestCtx, p *poll.Poll) (ResultsAccess, error) {
	refusal := Anyone.Check(p, ctx.Time())
	if refusal == nil {
		return Anyone, nil
	}
	if Voter.Check(p, ctx.Time()) == nil {
		if s.signer.hasReceipt(ctx, p) {
			return Voter, nil
		}
		if status, err := s.Status(ctx, p, string(ctx.QueryArgs().Peek("invite"))); err != nil || status.HasBallot || status.Voted {
			return Voter, err
		}
	}
	if owns, err := s.ownerCheck(ctx)(p); err != nil || owns {
		return Owner, err
	}
	return Anyone, refusal
}

// Reauthorizer returns the check that a stream runs before each event. It verifies an
// owner every time, because a login, an API key, a membership or a manage token can be revoked.
func (s *Service) Reauthorizer(ctx *fasthttp.RequestCtx, access ResultsAccess) func(*poll.Poll) bool {
	if access != Owner {
		return func(p *poll.Poll) bool { return access.Check(p, time.Now()) == nil }
	}
	owns := s.ownerCheck(ctx)
	return func(p *poll.Poll) bool {
		if Anyone.Check(p, time.Now()) == nil {
			return true
		}
		still, _ := owns(p) // the viewer gets the error when it reconnects
		return still
	}
}

// ownerCheck returns a function that reports whether the client owns a poll. It stays valid after the request has ended.
func (s *Service) ownerCheck(ctx *fasthttp.RequestCtx) func(*poll.Poll) (bool, error) {
	credentials := s.control.Credentials(ctx)
	scheme, token, _ := strings.Cut(string(ctx.Request.Header.Peek(fasthttp.HeaderAuthorization)), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		token = string(ctx.Request.Header.Cookie(ManageCookie))
	}
	return func(p *poll.Poll) (bool, error) {
		if p.Workspace != "" {
			return s.control.Grants(credentials, "/api/v1/polls/"+p.ID)
		}
		return token != "" && secret.Matches(strings.TrimSpace(token), p.ManageHash), nil
	}
}

// Receipt returns the token that shows the results to a voter without cookies, or "" if the poll needs none. Give it only to voters.
func (s *Service) Receipt(p *poll.Poll) string {
	if p.ShowResults != poll.AfterVote {
		return ""
	}
	return s.signer.receipt(p)
}
