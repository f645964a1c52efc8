package api

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"unicode/utf8"

	"github.com/valyala/fasthttp"

	"waypost/edge/internal/polls/voting"
	"waypost/edge/internal/server"
	"waypost/shared/fault"
	"waypost/shared/poll"
)

// The length of an Idempotency-Key, in characters.
const (
	keyHeader   = "Idempotency-Key"
	shortestKey = 16
	longestKey  = 128
)

// voteRequest is the body of a vote. It is pooled, with its buffers.
type voteRequest struct {
	Indices  []index  `json:"option_indices"`
	Value    *index   `json:"value"`
	Words    []string `json:"words"`
	Nickname string   `json:"nickname"`
	Invite   string   `json:"invite"`

	body   []byte
	ballot poll.Ballot
}

// index refuses null, which encoding/json would take for option 0.
type index int

func (i *index) UnmarshalJSON(text []byte) error {
	n, err := strconv.Atoi(string(text))
	if *i = index(n); errors.Is(err, strconv.ErrRange) {
		return nil // n is the nearest int, and as far out of range
	}
	return err
}

// parse returns an error if no poll with options would accept the body.
func (r *voteRequest) parse() error {
	r.Indices, r.Value, r.Words, r.Nickname, r.Invite = r.Indices[:0], nil, nil, "", ""
	var parsed bool
	if r.ballot, parsed = fastParse(r.ballot[:0], r.body); parsed {
		return r.ballot.CheckForm()
	}
	r.ballot = r.ballot[:0]
	if json.Unmarshal(r.body, r) != nil {
		r.Value, r.Words = nil, nil
		return fault.Invalid(poll.BallotField, `Send JSON that lists whole numbers, such as {"option_indices": [0, 2]}.`)
	}
	for _, option := range r.Indices {
		r.ballot = append(r.ballot, int(option))
	}
	return r.ballot.CheckForm()
}

func (r *voteRequest) answer(p *poll.Poll) poll.Answer {
	if p.Kind == poll.Rating && r.Value != nil {
		r.ballot = append(r.ballot[:0], max(int(*r.Value), 0)-1)
	}
	return poll.Answer{Options: r.ballot, Words: r.Words, Nickname: r.Nickname}
}

func (h *Handler) vote(ctx *fasthttp.RequestCtx, name []byte) (err error) {
	r, _ := h.requests.Get().(*voteRequest)
	defer h.requests.Put(r)
	if r.body, err = server.ReadBody(ctx, r.body, voting.MaxBody); err != nil {
		return err
	}
	if err := r.parse(); err != nil {
		// The other kinds say themselves what they take, and such a body may be meant for a poll that is gone.
		p, _ := h.find(ctx, name)
		if (p == nil && r.Value == nil && r.Words == nil) || (p != nil && p.Kind.Info().HasOptions) {
			return err
		}
	}
	p, v, err := h.begin(ctx, name, r.Invite)
	if err != nil {
		return err
	}
	v.Answer = r.answer(p)
	options, err := h.votes.Cast(ctx, p, v)
	if err != nil {
		return err
	}
	body := h.successes[options]
	if receipt := h.votes.Receipt(p); receipt != "" {
		body = success(options, receipt)
	}
	server.ReplyJSON(ctx, fasthttp.StatusOK, body)
	return nil
}

// begin returns the poll, and a vote with the request's idempotency key and invite.
func (h *Handler) begin(ctx *fasthttp.RequestCtx, name []byte, invite string) (*poll.Poll, voting.Vote, error) {
	key := ctx.Request.Header.Peek(keyHeader)
	if n := utf8.RuneCount(key); n > 0 && (n < shortestKey || n > longestKey) {
		return nil, voting.Vote{}, fault.Invalid(keyHeader, "An %s has %d to %d characters; this one has %d.", keyHeader, shortestKey, longestKey, n)
	}
	p, err := h.find(ctx, name)
	if err != nil {
		return nil, voting.Vote{}, err
	}
	if p.OneVotePer == poll.PerInvite && invite == "" {
		invite = string(ctx.QueryArgs().Peek("invite"))
	}
	return p, voting.Vote{Key: string(key), Invite: invite}, p.CheckPublic(ctx.Time())
}

// success keeps the Surway API's exact message, including "1 options".
func success(options int, receipt string) []byte {
	body := fmt.Appendf(nil, `{"success":true,"message":"Votes registered successfully (%d options)"`, options)
	if receipt != "" {
		body = fmt.Appendf(body, `,"receipt":%q`, receipt)
	}
	return append(body, "}\n"...)
}
