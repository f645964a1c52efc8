package voting

import (
	"crypto/rand"
	"time"

	"github.com/valyala/fasthttp"

	"waypost/shared/poll"
)

// Ask adds the vote's question to a poll that passed CheckPublic. It is counted like a vote, and a retry returns the same id.
func (s *Service) Ask(ctx *fasthttp.RequestCtx, p *poll.Poll, v Vote) (poll.Entry, error) {
	entry, err := v.encodeEntry(p, ctx.Time())
	if err == nil {
		_, err = s.count(ctx, p, v)
	}
	return entry, err
}

// Upvote counts the vote's upvote on a poll that passed CheckPublic. A voter has one for each entry.
func (s *Service) Upvote(ctx *fasthttp.RequestCtx, p *poll.Poll, v Vote) error {
	err := v.encodeUpvote(p)
	if err == nil {
		_, err = s.count(ctx, p, v)
	}
	return err
}

// encodeEntry ties the idempotency key to the text, so that one form can ask several questions.
func (v *Vote) encodeEntry(p *poll.Poll, now time.Time) (entry poll.Entry, err error) {
	if v.Key == "" {
		entry, v.marks, err = p.NewEntry(v.Answer.Question, rand.Text(), now)
		return entry, err
	}
	entry, v.marks, err = p.NewEntry(v.Answer.Question, v.Key, now)
	v.Key += " " + entry.ID
	return entry, err
}

// encodeUpvote ties the idempotency key to the entry.
func (v *Vote) encodeUpvote(p *poll.Poll) (err error) {
	if v.marks, v.needs, err = p.Upvote(v.Answer.Upvote); v.Key != "" {
		v.Key += " " + string(v.marks)
	}
	return err
}

// encodeForm prefers the upvote, because its button also sends a question that is only half typed.
func (v *Vote) encodeForm(p *poll.Poll, now time.Time) error {
	if v.Answer.Upvote != "" {
		return v.encodeUpvote(p)
	}
	_, err := v.encodeEntry(p, now)
	return err
}
