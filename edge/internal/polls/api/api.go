// Package api is the edge's part of the poll API: votes, questions, upvotes, results and their event stream.
package api

import (
	"bytes"
	"sync"

	"github.com/valyala/fasthttp"

	"waypost/edge/internal/lookup"
	"waypost/edge/internal/polls/results"
	"waypost/edge/internal/polls/voting"
	"waypost/edge/internal/server"
	"waypost/shared/fault"
	"waypost/shared/poll"
)

const prefix = "/api/v1/polls"

// Handler is safe for concurrent use.
type Handler struct {
	cache   *lookup.Cache
	votes   *voting.Service
	reader  *results.Service
	replies *server.Replies

	requests sync.Pool
	// successes holds the answer to a vote, by its number of options.
	successes [poll.MaxOptions + 1][]byte
}

// New returns a handler.
func New(cache *lookup.Cache, votes *voting.Service, reader *results.Service, replies *server.Replies) *Handler {
	h := &Handler{cache: cache, votes: votes, reader: reader, replies: replies, requests: sync.Pool{New: func() any { return new(voteRequest) }}}
	for options := range h.successes {
		h.successes[options] = success(options, "")
	}
	return h
}

// split returns the poll's name and the route in a path of the poll API, or nil. A name is the id with its leading slash, as in the cache.
func split(path []byte) (name, route []byte) {
	rest, found := bytes.CutPrefix(path, []byte(prefix))
	slash := bytes.LastIndexByte(rest, '/')
	if !found || slash < 2 || rest[0] != '/' {
		return nil, nil
	}
	return rest[:slash], rest[slash+1:]
}

// IsVote reports whether votes are sent to the path.
func IsVote(path []byte) bool {
	_, route := split(path)
	return string(route) == "vote"
}

// Serve answers the request and returns true if it is for one of the edge's routes. The rest of the poll API is control's.
func (h *Handler) Serve(ctx *fasthttp.RequestCtx) bool {
	name, route := split(ctx.Path())
	// The owner's list of entries, at the same path as a new one, is control's.
	isEntry := string(route) == "entries" && !ctx.IsGet() && !ctx.IsHead()
	isVote := string(route) == "vote" || string(route) == "upvote" || isEntry
	if !isVote && string(route) != "results" && string(route) != "events" {
		return false
	}
	header := &ctx.Response.Header
	header.SetCanonical([]byte(fasthttp.HeaderAccessControlAllowOrigin), []byte("*"))
	var err error
	switch {
	case isEntry && ctx.IsPost():
		err = h.ask(ctx, name)
	case string(route) == "upvote" && ctx.IsPost():
		err = h.upvote(ctx, name)
	case isVote && ctx.IsPost():
		err = h.vote(ctx, name)
	case !isVote && (ctx.IsGet() || ctx.IsHead()):
		err = h.show(ctx, name, string(route) == "events")
	case ctx.IsOptions():
		header.Set(fasthttp.HeaderAccessControlAllowMethods, "GET, POST, OPTIONS")
		header.Set(fasthttp.HeaderAccessControlAllowHeaders, "Authorization, Content-Type, Idempotency-Key, *")
		header.Set(fasthttp.HeaderAccessControlMaxAge, "86400")
		ctx.SetStatusCode(fasthttp.StatusNoContent)
	case isVote:
		err = wrongMethod(ctx, "POST")
	default:
		err = wrongMethod(ctx, "GET, HEAD")
	}
	if err != nil {
		header.Set(fasthttp.HeaderAccessControlExposeHeaders, fasthttp.HeaderRetryAfter)
		h.replies.Error(ctx, err)
	}
	return true
}

func wrongMethod(ctx *fasthttp.RequestCtx, allowed string) error {
	ctx.Response.Header.Set(fasthttp.HeaderAllow, allowed)
	return fault.New(fault.WrongMethod, "This route takes %s.", allowed)
}

func (h *Handler) find(ctx *fasthttp.RequestCtx, name []byte) (*poll.Poll, error) {
	e, err := h.cache.Lookup(name, ctx.Time())
	if err != nil {
		return nil, err
	}
	if e == nil || e.Poll == nil {
		return nil, poll.NotFound()
	}
	return e.Poll, nil
}

func (h *Handler) show(ctx *fasthttp.RequestCtx, name []byte, live bool) error {
	p, err := h.find(ctx, name)
	if err != nil {
		return err
	}
	access, err := h.votes.Authorize(ctx, p)
	if err != nil {
		return err
	}
	if live {
		return h.reader.Stream(ctx, p, h.votes.Reauthorizer(ctx, access), results.AsJSON())
	}
	state, err := h.reader.Read(p)
	if err == nil {
		server.ReplyJSON(ctx, fasthttp.StatusOK, state.JSON)
		ctx.Response.AppendBodyString("\n")
	}
	return err
}
