package api

import (
	"bytes"
	"encoding/json"

	"github.com/valyala/fasthttp"

	"waypost/edge/internal/polls/voting"
	"waypost/edge/internal/server"
	"waypost/shared/fault"
	"waypost/shared/poll"
)

// entryRequest is the body of a new entry. An upvote's has at most the invite.
type entryRequest struct {
	Text   string `json:"text"`
	Invite string `json:"invite"`
}

func readEntry(ctx *fasthttp.RequestCtx) (r entryRequest, err error) {
	body, err := server.ReadBody(ctx, nil, voting.MaxTextBody)
	if err == nil && len(body) > 0 && json.Unmarshal(body, &r) != nil {
		err = fault.Invalid("text", `Send a JSON object, such as {"text": "Why?"}.`)
	}
	return r, err
}

func (h *Handler) ask(ctx *fasthttp.RequestCtx, name []byte) error {
	r, err := readEntry(ctx)
	if err != nil {
		return err
	}
	p, v, err := h.begin(ctx, name, r.Invite)
	if err != nil {
		return err
	}
	v.Answer.Question = r.Text
	entry, err := h.votes.Ask(ctx, p, v)
	if err != nil {
		return err
	}
	body, err := json.Marshal(struct {
		poll.Entry
		Receipt string `json:"receipt,omitempty"`
	}{entry, h.votes.Receipt(p)})
	if err == nil {
		server.ReplyJSON(ctx, fasthttp.StatusCreated, append(body, '\n'))
	}
	return err
}

// upvote takes the path between the API's prefix and "/upvote".
func (h *Handler) upvote(ctx *fasthttp.RequestCtx, path []byte) error {
	r, err := readEntry(ctx)
	if err != nil {
		return err
	}
	name, entry, _ := bytes.Cut(path, []byte("/entries/"))
	p, v, err := h.begin(ctx, name, r.Invite)
	if err != nil {
		return err
	}
	v.Answer.Upvote = string(entry)
	if err := h.votes.Upvote(ctx, p, v); err != nil {
		return err
	}
	server.ReplyJSON(ctx, fasthttp.StatusOK, success(1, h.votes.Receipt(p)))
	return nil
}
