// Package voting takes votes at the edge: it tells voters apart, sends concurrent votes to the
// live store together, and knows who may see a poll's results. The API and the pages share it.
package voting

import (
	"context"
	"errors"
	"time"

	"github.com/valyala/fasthttp"

	"waypost/edge/internal/proxy"
	"waypost/edge/internal/server"
	"waypost/shared/ballotbox"
	"waypost/shared/fault"
	"waypost/shared/ops"
	"waypost/shared/poll"
	"waypost/shared/store"
)

const (
	// MaxBody is the most bytes in the body of a vote.
	MaxBody = 4 << 10
	// storeDeadline is how long the stores get before a voter is told 503.
	storeDeadline = 3 * time.Second
)

// ErrClosed refuses a vote that came after the close.
var ErrClosed = fault.New(fault.PollClosed, "This poll is closed, and takes no more votes.")

var (
	errVoted     = fault.New(fault.AlreadyVoted, "You have already voted in this poll.")
	errUninvited = fault.New(fault.InvalidInvite, "This poll is by invitation. Open the whole link that you were sent, or send its token as invite.").On("invite").
			OnPages("This poll is by invitation. Open the whole link that you were sent.")
	errChanging = &fault.Error{Code: fault.Unavailable, Message: "This poll's options are being edited. Look at them again, then vote.", RetryAfter: time.Second}
)

// Booth is safe for concurrent use.
type Booth struct {
	stores  store.Stores
	box     ballotbox.Box
	origins *server.AddrResolver
	control *proxy.Proxy
	keys    *keys
	batches *batcher
	limits  *limiter // nil when rate limits are off
	metrics *metrics
	// origin is the base URL.
	origin string
}

// New returns a booth.
func New(stores store.Stores, origins *server.AddrResolver, control *proxy.Proxy, env ops.Env) (*Booth, error) {
	keys, err := newKeys(env.Secret, env.BaseURL.Scheme == "https")
	if err != nil {
		return nil, err
	}
	b := &Booth{stores: stores, box: ballotbox.New(stores), origins: origins, control: control, keys: keys, metrics: newMetrics(env.Metrics)}
	b.batches, b.origin = newBatcher(stores.Tallies, b.metrics), env.BaseURL.String()
	if env.RateLimits {
		b.limits, err = newLimiter()
	}
	return b, err
}

// Vote is what a voter sends.
type Vote struct {
	Ballot poll.Ballot
	// Key is the same each time that this vote is sent, or empty.
	Key    string
	Invite string

	// voter is set where the ballot page has already told who votes, and proven where a pass spares them the invite.
	voter  string
	proven bool
}

// Cast counts a vote on a poll that is open to the public, and sets the voter's cookies.
// It returns how many options were counted: for a repeated key, those of the first time.
func (b *Booth) Cast(ctx *fasthttp.RequestCtx, p *poll.Poll, v Vote) (options int, err error) {
	counted, err := b.count(ctx, p, v)
	switch {
	case err != nil:
		return 0, err
	case counted.Outcome == store.Repeated:
		return counted.FirstLen, nil
	}
	return len(v.Ballot), nil
}

// count returns the vote as the store has decided it.
func (b *Booth) count(ctx *fasthttp.RequestCtx, p *poll.Poll, v Vote) (store.Vote, error) {
	t := b.batches.ticket(p)
	defer b.batches.release(t)
	err := b.cast(ctx, t, v)
	b.metrics.count(t.vote.Outcome, err)
	if err != nil {
		return store.Vote{}, err
	}
	if t.vote.Unseen {
		b.keys.setVoterCookie(ctx, &t.scratch)
	}
	if p.ShowResults == poll.AfterVote {
		b.keys.setReceiptCookie(ctx, p.ID)
	}
	return t.vote, nil
}

func (b *Booth) cast(ctx *fasthttp.RequestCtx, t *ticket, v Vote) (err error) {
	p := t.poll
	if err := p.Check(v.Ballot); err != nil {
		return err
	}
	if b.limits != nil {
		if err := b.limits.take(b.origins.Addr(ctx), ctx.Time()); err != nil {
			return err
		}
	}
	if v.voter == "" {
		v.voter = b.voter(ctx, p, v.Invite, &t.scratch)
	}
	t.vote = store.Vote{Marks: p.Marks(v.Ballot), Voter: v.voter, Key: shortKey(v.Key)}
	if p.OneVotePer == poll.PerBrowser && t.vote.Voter == "" {
		t.vote.Voter, t.vote.Unseen = b.keys.newBrowser(p.ID, &t.scratch), true
	}
	if !v.proven {
		if t.vote.Barred, err = b.uninvited(p, v.Invite); err != nil {
			return err
		}
	}
	if err := b.submit(t); err != nil {
		return err
	}
	switch t.vote.Outcome {
	case store.Closed:
		return ErrClosed
	case store.Changing:
		return errChanging
	case store.Full:
		return poll.Full()
	case store.Barred:
		return errUninvited
	case store.Refused:
		return errVoted
	case store.Counted, store.Replaced, store.Repeated:
	}
	return nil
}

// submit resumes a missing tally here, in the voter's own goroutine, so that other polls' votes do not wait for the catalog.
func (b *Booth) submit(t *ticket) error {
	err := b.batches.cast(t)
	if !errors.Is(err, store.ErrNotFound) {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), storeDeadline)
	defer cancel()
	if err := b.box.Resume(ctx, t.poll.ID); err != nil {
		return err
	}
	if err = b.batches.cast(t); errors.Is(err, store.ErrNotFound) {
		return fault.Away(errors.New("a tally vanished right after it was resumed"))
	}
	return err
}

// uninvited reports whether the poll needs an invite and token is not one of its own, spent or not.
func (b *Booth) uninvited(p *poll.Poll, token string) (bool, error) {
	if p.OneVotePer != poll.PerInvite {
		return false, nil
	}
	id, ok := poll.InvitesID(p.ID, token)
	if !ok {
		return true, nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), storeDeadline)
	defer cancel()
	set, err := b.stores.PollInvites.Get(ctx, id)
	if errors.Is(err, store.ErrNotFound) {
		return true, nil
	}
	return !set.Has(token), err
}

// ballotOf returns what the voter has voted, or nil.
func (b *Booth) ballotOf(p *poll.Poll, voter string) (poll.Ballot, error) {
	if voter == "" {
		return nil, nil
	}
	asking, cancel := context.WithTimeout(context.Background(), storeDeadline)
	defer cancel()
	marks, err := b.stores.Tallies.Ballot(asking, p.ID, voter)
	if errors.Is(err, store.ErrNotFound) {
		if err = b.box.Resume(asking, p.ID); err == nil {
			marks, err = b.stores.Tallies.Ballot(asking, p.ID, voter)
		}
	}
	return marks.Ballot(), err
}

// Greet gives a browser its cookie before it votes, so that two clicks at once are one voter,
// and so that its vote shows whether it keeps cookies.
func (b *Booth) Greet(ctx *fasthttp.RequestCtx, p *poll.Poll) {
	if s := new(scratch); b.keys.browser(ctx, p.ID, s) == "" {
		b.keys.newBrowser(p.ID, s)
		b.keys.setVoterCookie(ctx, s)
	}
}

// voter names the sender of the request within one poll, or returns "" for someone who cannot be told from others.
func (b *Booth) voter(ctx *fasthttp.RequestCtx, p *poll.Poll, invite string, s *scratch) string {
	switch p.OneVotePer {
	case poll.PerBrowser:
		return b.keys.browser(ctx, p.ID, s)
	case poll.PerIP:
		return b.keys.address(p.ID, b.origins.Addr(ctx))
	case poll.PerInvite:
		return shortKey(invite)
	case poll.Unlimited:
	}
	return ""
}
