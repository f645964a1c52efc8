// Package voting accepts votes at the edge: it identifies voters, batches concurrent votes for the
// live store, and decides who may see a poll's results. The API and the pages share it.
package voting

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/valyala/fasthttp"

	"waypost/edge/internal/proxy"
	"waypost/edge/internal/server"
	"waypost/shared/ballotbox"
	"waypost/shared/fault"
	"waypost/shared/i18n"
	"waypost/shared/ops"
	"waypost/shared/poll"
	"waypost/shared/store"
)

const (
	// MaxBody is the size limit of a vote's body.
	MaxBody = 4 << 10
	// MaxTextBody is that of a question, or of a form with text. It fits the longest text with every byte escaped.
	MaxTextBody = 64 << 10
	// storeTimeout is how long a vote waits for a store before it fails with 503.
	storeTimeout = 3 * time.Second
)

// ErrClosed refuses a vote that came after the close.
var ErrClosed = fault.Translated(fault.PollClosed, i18n.M("This poll is closed, and takes no more votes."))

var (
	errWaiting   = fault.Translated(fault.PollClosed, i18n.M("Voting is not open yet."))
	errUpvoted   = fault.Translated(fault.AlreadyVoted, i18n.M("You have already upvoted this question."))
	errVoted     = fault.New(fault.AlreadyVoted, "You have already voted in this poll.")
	errUninvited = fault.New(fault.InvalidInvite, "This poll is by invitation. Open the whole link that you were sent, or send its token as invite.").On("invite").
			WithText(i18n.M("This poll is by invitation. Open the whole link that you were sent."))
	errAskedAll = fault.Translated(fault.Conflict, i18n.M("You have reached the limit of questions for one person: %d. You can still upvote.", poll.MaxEntriesEach))
	errChanging = fault.Translated(fault.Unavailable, i18n.M("This poll's options are being edited. Look at them again, then vote.")).RetryIn(time.Second)
)

// Service is safe for concurrent use.
type Service struct {
	stores  store.Stores
	box     ballotbox.Box
	addrs   *server.AddrResolver
	control *proxy.Proxy
	signer  *signer
	batches *batcher
	limits  *limiter // nil when rate limits are off
	metrics *metrics
	// baseURL is the public address of this server.
	baseURL string
}

// New returns a service.
func New(stores store.Stores, addrs *server.AddrResolver, control *proxy.Proxy, env ops.Env) (*Service, error) {
	signer, err := newSigner(env.Secret, env.BaseURL.Scheme == "https")
	if err != nil {
		return nil, err
	}
	s := &Service{stores: stores, box: ballotbox.New(stores), addrs: addrs, control: control, signer: signer, metrics: newMetrics(env.Metrics)}
	s.batches, s.baseURL = newBatcher(stores.Tallies, s.metrics), env.BaseURL.String()
	if env.RateLimits {
		s.limits, err = newLimiter()
	}
	return s, err
}

// Vote is what a voter sends.
type Vote struct {
	Answer poll.Answer
	// Key is the idempotency key, or empty.
	Key    string
	Invite string

	// voter is set if the ballot page has identified the voter. hasPass says that it did so by a pass, which replaces the invite.
	voter   string
	hasPass bool
	// marks is set for an entry or an upvote, and needs for an upvote.
	marks poll.Marks
	needs poll.Mark
}

// Cast counts a vote on a poll that passed CheckPublic, and sets the voter's cookies.
// It returns the number of options or words counted. For a retry, that is the number in the first request.
func (s *Service) Cast(ctx *fasthttp.RequestCtx, p *poll.Poll, v Vote) (options int, err error) {
	counted, err := s.count(ctx, p, v)
	switch {
	case err != nil:
		return 0, err
	case counted.Outcome == store.Repeated:
		return counted.FirstLen, nil
	}
	return counted.Marks.Len(), nil
}

// count returns the vote with its sender, and the outcome that the store gave it.
func (s *Service) count(ctx *fasthttp.RequestCtx, p *poll.Poll, v Vote) (store.Vote, error) {
	pending := s.batches.acquire(p)
	defer s.batches.release(pending)
	err := s.cast(ctx, pending, v)
	s.metrics.count(pending.vote.Outcome, err)
	if err != nil {
		return store.Vote{}, err
	}
	if pending.vote.Unseen {
		s.signer.setVoterCookie(ctx, &pending.scratch)
	}
	if p.ShowResults == poll.AfterVote {
		s.signer.setReceiptCookie(ctx, p)
	}
	pending.vote.Voter = pending.voter
	return pending.vote, nil
}

func (s *Service) cast(ctx *fasthttp.RequestCtx, pending *pendingVote, v Vote) (err error) {
	p := pending.poll
	if v.marks == "" {
		if v.marks, err = p.Encode(v.Answer); err != nil {
			return err
		}
	}
	if s.limits != nil {
		if err := s.limits.take(s.addrs.Addr(ctx), ctx.Time()); err != nil {
			return err
		}
	}
	if v.voter == "" {
		v.voter = s.voter(ctx, p, v.Invite, &pending.scratch)
	}
	pending.vote = store.Vote{Marks: v.marks, Needs: v.needs, Key: hashToken(v.Key)}
	if p.OneVotePer == poll.PerBrowser && v.voter == "" {
		v.voter, pending.vote.Unseen = s.signer.newBrowser(scopeOf(p), &pending.scratch), true
	}
	pending.voter, pending.vote.Voter = v.voter, v.storedVoter(p)
	if p.Kind == poll.Questions && v.needs == "" && v.voter != "" {
		pending.vote.Marks = v.marks.AskedBy(v.voter)
	}
	if !v.hasPass {
		if pending.vote.Barred, err = s.lacksInvite(p, v.Invite); err != nil {
			return err
		}
	}
	if err := s.submit(pending); err != nil {
		return err
	}
	return refusal(p, pending.vote.Outcome, ctx.Time())
}

// storedVoter returns the name under which the store keeps the ballot, and refuses a second one.
func (v *Vote) storedVoter(p *poll.Poll) string {
	switch {
	case v.needs != "" && v.voter != "":
		return v.voter + "." + string(v.marks) // one upvote for each entry
	case p.Kind == poll.Questions:
		return ""
	case p.IsQuiz() && v.voter == "":
		return rand.Text() // a score needs a player
	}
	return v.voter
}

// refusal returns the error for an outcome, or nil if the vote is counted.
func refusal(p *poll.Poll, outcome store.Outcome, now time.Time) error {
	switch outcome {
	case store.Closed:
		if p.Waiting && !p.Closed(now) {
			return errWaiting
		}
		return ErrClosed
	case store.Changing:
		return errChanging
	case store.Full, store.NoRoom:
		return p.Full()
	case store.TooMany:
		return errAskedAll
	case store.Missing:
		return poll.NoEntry()
	case store.Barred:
		return errUninvited
	case store.Refused:
		if p.Kind == poll.Questions {
			return errUpvoted
		}
		return errVoted
	case store.Counted, store.Replaced, store.Repeated:
	}
	return nil
}

// submit queues the vote. It restores a missing tally in the voter's own goroutine, so that other polls do not wait for the catalog.
func (s *Service) submit(pending *pendingVote) error {
	err := s.batches.cast(pending)
	if !errors.Is(err, store.ErrNotFound) {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), storeTimeout)
	defer cancel()
	if err := s.box.Resume(ctx, pending.poll.TallyID()); err != nil {
		return err
	}
	if err = s.batches.cast(pending); errors.Is(err, store.ErrNotFound) {
		return fault.Away(errors.New("a tally vanished right after it was resumed"))
	}
	return err
}

// lacksInvite reports whether the poll needs an invite and token is not one of its invites, used or unused.
func (s *Service) lacksInvite(p *poll.Poll, token string) (bool, error) {
	if p.OneVotePer != poll.PerInvite {
		return false, nil
	}
	id, ok := poll.InvitesID(p.ID, token)
	if !ok {
		return true, nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), storeTimeout)
	defer cancel()
	set, err := s.stores.PollInvites.Get(ctx, id)
	if errors.Is(err, store.ErrNotFound) {
		return true, nil
	}
	return !set.Has(token), err
}

// ballotOf returns the voter's stored ballot, which is empty if they have none.
func (s *Service) ballotOf(p *poll.Poll, voter string) (poll.Marks, error) {
	if voter == "" || p.Kind == poll.Questions {
		return "", nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), storeTimeout)
	defer cancel()
	marks, err := s.stores.Tallies.Ballot(ctx, p.TallyID(), voter)
	if errors.Is(err, store.ErrNotFound) {
		if err = s.box.Resume(ctx, p.TallyID()); err == nil {
			marks, err = s.stores.Tallies.Ballot(ctx, p.TallyID(), voter)
		}
	}
	return marks, err
}

// EnsureCookie gives a browser its cookie before it votes, so that a double click counts as one voter,
// and so that its vote shows whether it accepts cookies.
func (s *Service) EnsureCookie(ctx *fasthttp.RequestCtx, p *poll.Poll) {
	if buf := new(scratch); s.signer.browser(ctx, p.ID, buf) == "" {
		s.signer.newBrowser(p.ID, buf)
		s.signer.setVoterCookie(ctx, buf)
	}
}

// voter returns the client's voter id in this poll, or "" if it cannot be identified.
func (s *Service) voter(ctx *fasthttp.RequestCtx, p *poll.Poll, invite string, buf *scratch) string {
	switch p.OneVotePer {
	case poll.PerBrowser:
		return s.signer.browser(ctx, scopeOf(p), buf)
	case poll.PerIP:
		return s.signer.address(scopeOf(p), s.addrs.Addr(ctx))
	case poll.PerInvite:
		return hashToken(invite)
	case poll.Unlimited:
	}
	return ""
}
