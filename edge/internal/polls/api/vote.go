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
	Indices []index `json:"option_indices"`
	Invite  string  `json:"invite"`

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

func (r *voteRequest) parse() error {
	r.Indices, r.Invite = r.Indices[:0], ""
	var parsed bool
	if r.ballot, parsed = fastParse(r.ballot[:0], r.body); parsed {
		return r.ballot.CheckForm()
	}
	r.ballot = r.ballot[:0]
	if json.Unmarshal(r.body, r) != nil {
		return fault.Invalid(poll.BallotField, `Send JSON that lists whole numbers, such as {"option_indices": [0, 2]}.`)
	}
	for _, option := range r.Indices {
		r.ballot = append(r.ballot, int(option))
	}
	return r.ballot.CheckForm()
}

func (h *Handler) vote(ctx *fasthttp.RequestCtx, name []byte) (err error) {
	r, _ := h.requests.Get().(*voteRequest)
	defer h.requests.Put(r)
	if r.body, err = server.ReadBody(ctx, r.body, voting.MaxBody); err != nil {
		return err
	}
	if err := r.parse(); err != nil {
		return err
	}
	key := ctx.Request.Header.Peek(keyHeader)
	if n := utf8.RuneCount(key); n > 0 && (n < shortestKey || n > longestKey) {
		return fault.Invalid(keyHeader, "An %s has %d to %d characters; this one has %d.", keyHeader, shortestKey, longestKey, n)
	}
	p, err := h.find(ctx, name)
	if err != nil {
		return err
	}
	if err := p.CheckPublic(ctx.Time()); err != nil {
		return err
	}
	if p.OneVotePer == poll.PerInvite && r.Invite == "" {
		r.Invite = string(ctx.QueryArgs().Peek("invite"))
	}
	options, err := h.votes.Cast(ctx, p, voting.Vote{Ballot: r.ballot, Key: string(key), Invite: r.Invite})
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

// success keeps the Surway API's exact message, including "1 options".
func success(options int, receipt string) []byte {
	body := fmt.Appendf(nil, `{"success":true,"message":"Votes registered successfully (%d options)"`, options)
	if receipt != "" {
		body = fmt.Appendf(body, `,"receipt":%q`, receipt)
	}
	return append(body, "}\n"...)
}
