package voting

import (
	"bytes"
	"cmp"
	"crypto/hmac"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/valyala/fasthttp"

	"waypost/shared/poll"
)

// A pass is a signed voter id, which proves that a browser has voted on a poll's page. It replaces a used invite or
// a missing voter cookie. It is sent as a cookie or, where cookies are blocked, in the query parameter PassParameter.
const (
	PassParameter = "pass"
	passCookie    = "waypost_pass"
)

// VoterStatus is what is known about a request's client in one poll.
type VoterStatus struct {
	// Voted says that this browser itself has voted.
	Voted bool
	// HasBallot says that the client's browser, address or invite has a ballot, whoever cast it.
	HasBallot bool
	// Answer is set only if nobody but this client can have given it.
	Answer poll.Answer
	// Invited says that the client has an invite or a pass, or needs none. Identified says that it has a voter id.
	Invited, Identified bool
	// Pass is the valid pass in the URL, if any. Links on the page must keep it.
	Pass string

	voter string
	// hasPass says that voter comes from a pass.
	hasPass bool
}

// Status changes no count and uses no invite. With an error, it returns what the request alone shows.
func (s *Service) Status(ctx *fasthttp.RequestCtx, p *poll.Poll, invite string) (status VoterStatus, err error) {
	status = s.identify(ctx, p, invite)
	ballot, err := s.ballotOf(p, status.voter)
	status.HasBallot = ballot != "" || (status.Voted && !status.Identified && p.OneVotePer != poll.Unlimited && p.Kind != poll.Questions)
	if ballot != "" && p.OneVotePer == poll.PerBrowser {
		status.Voted, status.Answer = true, ballot.Answer()
	}
	return status, err
}

// ID is the client's voter id, or "" if it cannot be identified.
func (s VoterStatus) ID() string { return s.voter }

// VoterID is Status's ID, without asking a store.
func (s *Service) VoterID(ctx *fasthttp.RequestCtx, p *poll.Poll) string {
	return s.identify(ctx, p, "").voter
}

// identify returns the status as far as the request shows it, without asking a store.
func (s *Service) identify(ctx *fasthttp.RequestCtx, p *poll.Poll, invite string) VoterStatus {
	status := VoterStatus{voter: s.voter(ctx, p, invite, new(scratch))}
	passed, valid := s.signer.readPass(p.TallyID(), ctx.Request.Header.Cookie(passCookie))
	if inAddress := ctx.QueryArgs().Peek(PassParameter); !valid && s.fromOwnPage(ctx) {
		if passed, valid = s.signer.readPass(p.TallyID(), inAddress); valid {
			status.Pass = string(inAddress)
		}
	}
	// Another invite in the same browser is another voter.
	if status.Voted = valid && (p.OneVotePer != poll.PerInvite || invite == "" || passed == status.voter); status.Voted && passed != "" {
		status.voter, status.hasPass = passed, true
	}
	status.Identified, status.Invited = status.voter != "", status.voter != "" || p.OneVotePer != poll.PerInvite
	return status
}

// fromOwnPage reports whether the request follows a link on this site, as opposed to a URL that someone shared.
func (s *Service) fromOwnPage(ctx *fasthttp.RequestCtx) bool {
	if site := ctx.Request.Header.Peek("Sec-Fetch-Site"); len(site) > 0 {
		return string(site) == "same-origin"
	}
	return framed(ctx) || bytes.HasPrefix(ctx.Request.Header.Referer(), []byte(s.baseURL+"/"))
}

// framed reports whether the request is for the iframe page, whose URL users do not see.
func framed(ctx *fasthttp.RequestCtx) bool { return bytes.HasSuffix(ctx.Path(), []byte("/embed")) }

// Form is a vote from the ballot page.
type Form struct {
	Answer poll.Answer
	// Nonce identifies one rendering of the form, and may be empty.
	Nonce, Invite string
}

// CastForm counts a vote, an entry or an upvote, and sets the pass cookie. It returns the pass
// for the next page's URL, which is empty if the browser is known to accept cookies.
func (s *Service) CastForm(ctx *fasthttp.RequestCtx, p *poll.Poll, f Form) (pass string, err error) {
	status := s.identify(ctx, p, f.Invite)
	v := Vote{Answer: f.Answer, Invite: f.Invite, voter: status.voter, hasPass: status.hasPass}
	if p.OneVotePer == poll.PerBrowser && f.Nonce != "" { // without a cookie, both clicks of a double click are still one voter
		v.voter = cmp.Or(v.voter, s.signer.hash("form "+p.TallyID()+" "+f.Nonce))
	}
	var earlier poll.Marks
	if p.AllowChange {
		if earlier, err = s.ballotOf(p, v.voter); err != nil {
			return "", err
		}
	}
	// Changing a vote is idempotent, so it needs no key. With one, changing back would look like a retry.
	if f.Nonce != "" && (earlier == "" || sameChoice(earlier.Answer(), f.Answer)) {
		// Going back and choosing something else is another vote, not a repeat.
		v.Key = fmt.Sprint(f.Nonce, f.Answer.Options) + strings.Join(f.Answer.Words, "\n")
	}
	if p.Kind == poll.Questions {
		if err := v.encodeForm(p, ctx.Time()); err != nil {
			return "", err
		}
	}
	counted, err := s.count(ctx, p, v)
	if err != nil {
		return "", err
	}
	if counted.Barred { // a retry with an invalid invite
		counted.Voter = ""
	}
	s.rememberNickname(ctx, counted.Marks)
	pass = s.signer.pass(p.TallyID(), counted.Voter)
	s.signer.setPassCookie(ctx, p, pass)
	switch {
	case s.signer.browser(ctx, p.ID, new(scratch)) != "":
		return "", nil
	case framed(ctx):
		return pass, nil
	}
	// People share this URL, so its pass has no voter id, and can neither show nor change a ballot.
	return s.signer.pass(p.TallyID(), ""), nil
}

func sameChoice(a, b poll.Answer) bool {
	return slices.Equal(a.Options, b.Options) && slices.Equal(a.Words, b.Words) && a.Nickname == b.Nickname
}

func (sg *signer) pass(pollID, voter string) string {
	return voter + "." + sg.hash("pass "+pollID+" "+voter)
}

func (sg *signer) readPass(pollID string, pass []byte) (voter string, valid bool) {
	voter, _, signed := strings.Cut(string(pass), ".")
	return voter, signed && hmac.Equal(pass, []byte(sg.pass(pollID, voter)))
}

// setPassCookie sets it for the poll's pages, which are below its id and below its alias.
func (sg *signer) setPassCookie(ctx *fasthttp.RequestCtx, p *poll.Poll, pass string) {
	for _, key := range [...]string{p.ID, p.Alias} {
		if key != "" {
			path := (&url.URL{Path: "/" + key}).EscapedPath()
			ctx.Response.Header.Add(fasthttp.HeaderSetCookie, passCookie+"="+pass+"; Max-Age=31536000; Path="+strings.ReplaceAll(path, ";", "%3B")+sg.attributes)
		}
	}
}
