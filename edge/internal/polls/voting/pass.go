package voting

import (
	"bytes"
	"cmp"
	"crypto/hmac"
	"fmt"
	"slices"
	"strings"

	"github.com/valyala/fasthttp"

	"waypost/shared/poll"
)

// A pass proves that a browser has voted on a poll's page. It is the voter's name in that poll and a signature, so it
// stands in for a spent invite or a missing cookie. It travels in a cookie, and failing that in the parameter PassParameter.
const (
	PassParameter = "pass"
	passCookie    = "waypost_pass"
)

// Standing is what is known about the sender of a request in one poll.
type Standing struct {
	// Voted says that this very browser has voted.
	Voted bool
	// Taken says that the sender's browser, address or invite has a ballot, whoever cast it.
	Taken bool
	// Ballot is set only where nobody but the sender can have cast it.
	Ballot poll.Ballot
	// Invited says that the sender has an invite or a pass in its place, and Known that a further vote would replace theirs.
	Invited, Known bool
	// Pass is the one in the address, if it counts. Links must carry it on.
	Pass string

	voter string
	// proven says that voter comes from a pass.
	proven bool
}

// StandingOf changes no count and spends no invite. With an error it returns what is known without the live store.
func (b *Booth) StandingOf(ctx *fasthttp.RequestCtx, p *poll.Poll, invite string) (s Standing, err error) {
	s = b.identify(ctx, p, invite)
	ballot, err := b.ballotOf(p, s.voter)
	s.Taken = ballot != nil || (s.Voted && !s.Known && p.OneVotePer != poll.Unlimited)
	if ballot != nil && p.OneVotePer == poll.PerBrowser {
		s.Voted, s.Ballot = true, ballot
	}
	return s, err
}

// identify returns what the request itself shows.
func (b *Booth) identify(ctx *fasthttp.RequestCtx, p *poll.Poll, invite string) Standing {
	s := Standing{voter: b.voter(ctx, p, invite, new(scratch))}
	passed, valid := b.keys.readPass(p.ID, ctx.Request.Header.Cookie(passCookie))
	if inAddress := ctx.QueryArgs().Peek(PassParameter); !valid && b.fromOwnPage(ctx) {
		if passed, valid = b.keys.readPass(p.ID, inAddress); valid {
			s.Pass = string(inAddress)
		}
	}
	// Another invite in the same browser is another voter.
	if s.Voted = valid && (p.OneVotePer != poll.PerInvite || invite == "" || passed == s.voter); s.Voted && passed != "" {
		s.voter, s.proven = passed, true
	}
	s.Known, s.Invited = s.voter != "", s.voter != "" || p.OneVotePer != poll.PerInvite
	return s
}

// fromOwnPage reports whether a page of this site led to the request, which is not so when its address was shared.
func (b *Booth) fromOwnPage(ctx *fasthttp.RequestCtx) bool {
	if site := ctx.Request.Header.Peek("Sec-Fetch-Site"); len(site) > 0 {
		return string(site) == "same-origin"
	}
	return framed(ctx) || bytes.HasPrefix(ctx.Request.Header.Referer(), []byte(b.origin+"/"))
}

// framed reports whether the request is for the page that stands in a frame, whose address nobody sees.
func framed(ctx *fasthttp.RequestCtx) bool { return bytes.HasSuffix(ctx.Path(), []byte("/embed")) }

// Form is a vote from the ballot page.
type Form struct {
	Ballot poll.Ballot
	// Nonce is the same each time that one copy of the page is sent, or empty.
	Nonce, Invite string
}

// CastForm counts a vote as Cast does, and gives the browser its pass. It returns the
// pass for the next page's address, which is empty where cookies are known to work.
func (b *Booth) CastForm(ctx *fasthttp.RequestCtx, p *poll.Poll, f Form) (pass string, err error) {
	s := b.identify(ctx, p, f.Invite)
	v := Vote{Ballot: f.Ballot, Invite: f.Invite, voter: s.voter, proven: s.proven}
	if p.OneVotePer == poll.PerBrowser && f.Nonce != "" { // without a cookie, both clicks of a double click are still one voter
		v.voter = cmp.Or(v.voter, b.keys.hash("form "+p.ID+" "+f.Nonce))
	}
	var earlier poll.Ballot
	if p.AllowChange {
		if earlier, err = b.ballotOf(p, v.voter); err != nil {
			return "", err
		}
	}
	// A change replaces, so it is safe to send twice. With a key, changing back would pass for a repeat.
	if f.Nonce != "" && (earlier == nil || slices.Equal(earlier, f.Ballot)) {
		// Going back and choosing something else is another vote, not a repeat.
		v.Key = fmt.Sprint(f.Nonce, f.Ballot)
	}
	counted, err := b.count(ctx, p, v)
	if err != nil {
		return "", err
	}
	if counted.Barred { // a repeat, under an invite that is none
		counted.Voter = ""
	}
	pass = b.keys.pass(p.ID, counted.Voter)
	b.keys.setPassCookie(ctx, p.ID, pass)
	switch {
	case b.keys.browser(ctx, p.ID, new(scratch)) != "":
		return "", nil
	case framed(ctx):
		return pass, nil
	}
	// People copy this address, so its pass can neither show nor change a ballot.
	return b.keys.pass(p.ID, ""), nil
}

func (k *keys) pass(pollID, voter string) string {
	return voter + "." + k.hash("pass "+pollID+" "+voter)
}

func (k *keys) readPass(pollID string, pass []byte) (voter string, valid bool) {
	voter, _, signed := strings.Cut(string(pass), ".")
	return voter, signed && hmac.Equal(pass, []byte(k.pass(pollID, voter)))
}

func (k *keys) setPassCookie(ctx *fasthttp.RequestCtx, pollID, pass string) {
	ctx.Response.Header.Add(fasthttp.HeaderSetCookie, passCookie+"="+pass+"; Max-Age=31536000; Path=/"+pollID+k.attributes)
}
