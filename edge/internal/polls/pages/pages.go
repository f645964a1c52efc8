// Package pages serves a poll's public pages: its ballot, its results, and the views for a projector and for another site's frame.
package pages

import (
	"embed"
	"maps"
	"net/url"
	"strings"
	"time"

	"github.com/valyala/fasthttp"

	"waypost/edge/internal/polls/results"
	"waypost/edge/internal/polls/voting"
	"waypost/edge/internal/server"
	"waypost/shared/fault"
	"waypost/shared/i18n"
	"waypost/shared/ops"
	"waypost/shared/page"
	"waypost/shared/poll"
)

//go:embed templates assets
var files embed.FS

// Page is what follows a poll's id in a path.
type Page string

// The pages of a poll.
const (
	Ballot   Page = ""
	embedded Page = "/embed"
	tally    Page = "/results"
	download Page = "/results.csv"
	present  Page = "/present"
	// live is the stream from which the other pages update themselves.
	live Page = "/live"
)

// Split parses a path such as /ID/results into the poll's cache key and the page. It does not match the ballot, /ID.
func Split(path []byte) (name []byte, page Page, ok bool) {
	const end = 1 + poll.IDLength
	if len(path) > end && path[end] == '/' {
		for _, page := range [...]Page{tally, live, embedded, present, download} {
			if string(path[end:]) == string(page) {
				return path[:end], page, true
			}
		}
	}
	return nil, "", false
}

// Handler is safe for concurrent use.
type Handler struct {
	votes   *voting.Service
	reader  *results.Service
	replies *server.Replies
	env     ops.Env
}

// Source is the pages' templates, scripts and styles. A room's pages build on them.
func Source() page.Source { return page.Source{Files: files, AssetPrefix: page.AssetPrefix + "poll/"} }

// New returns a handler.
func New(votes *voting.Service, reader *results.Service, env ops.Env) (*Handler, error) {
	replies, err := server.NewReplies(Source(), env.Log)
	return &Handler{votes: votes, reader: reader, replies: replies, env: env}, err
}

// Asset answers with one of the pages' own scripts or styles, and reports whether the path is one.
func (h *Handler) Asset(ctx *fasthttp.RequestCtx) bool { return h.replies.Asset(ctx) }

// Serve answers a request for one of a poll's pages.
func (h *Handler) Serve(ctx *fasthttp.RequestCtx, p *poll.Poll, which Page) {
	if p.Alias != "" { // for a program that has the address and needs the id
		ctx.Response.Header.Set(fasthttp.HeaderLink, "</"+p.ID+`>; rel="shortlink"`)
	}
	var err error
	switch {
	case ctx.IsPost() && which.hasBallot():
		err = h.vote(ctx, p, which)
	case ctx.IsPost():
		ctx.Response.Header.Set(fasthttp.HeaderAllow, "GET, HEAD")
		err = fault.New(fault.WrongMethod, "Open this page with GET.")
	case which == embedded && ctx.QueryArgs().Has("results"), which == tally, which == present:
		err = h.showResults(ctx, p, which)
	case which.hasBallot():
		err = h.showBallot(ctx, p, which)
	case which == download:
		err = h.download(ctx, p)
	default:
		err = h.stream(ctx, p)
	}
	if err != nil {
		h.refuse(ctx, p.ID, which, err)
	}
}

// baseView is the data that all of a poll's pages share.
type baseView struct {
	page.Meta
	Follow           liveUpdates
	Poll             *poll.Poll
	Voter            voting.VoterStatus
	Closed, Embedded bool
	// These links keep an unused invite, and the pass and receipt of a browser without cookies.
	BallotPath, ResultsPath, CSVPath string
}

// Open reports whether the poll takes votes.
func (f baseView) Open() bool { return !f.Closed && !f.Poll.Blocked && !f.Poll.Waiting }

// MayVote reports whether a vote from this visitor would count.
func (f baseView) MayVote() bool {
	s := f.Voter
	return f.Open() && s.Invited && (!s.HasBallot || (f.Poll.AllowChange && s.Identified))
}

func (h *Handler) baseView(ctx *fasthttp.RequestCtx, p *poll.Poll, which Page, invite string) baseView {
	// While the live store is unavailable, the visitor is treated as new. Their vote is checked when it arrives.
	voter, _ := h.votes.Status(ctx, p, invite)
	carried := with(with(url.Values{}, "receipt", string(ctx.QueryArgs().Peek("receipt"))), voting.PassParameter, voter.Pass)
	if !voter.HasBallot {
		carried = with(carried, "invite", invite)
	} else if invite != "" && !voter.Voted {
		carried = with(carried, "receipt", h.votes.Receipt(p))
	}
	l := server.Language(ctx)
	f := baseView{
		Meta: page.Meta{
			Title: p.Title, URL: p.PageURL(h.env.BaseURL), Description: describe(l, p), Layout: which.layout(),
			Menu: []page.Action{{Label: l.T("New poll"), URL: "/create"}}, Scripts: []string{"live.js"},
		},
		Follow: liveUpdates{Path: path(p.ID, live, carried)},
		Poll:   p, Voter: voter, Closed: p.Closed(ctx.Time()), Embedded: which == embedded,
		BallotPath: path(p.ID, Ballot, carried), ResultsPath: resultsPath(p, which, carried), CSVPath: path(p.ID, download, carried),
	}
	if p.TimeLimit > 0 {
		f.Scripts, f.ServerTime = append(f.Scripts, "countdown.js"), time.Now().UnixMilli()
	}
	if p.Room != "" {
		f.Menu = []page.Action{{Label: l.T("Back to the room"), URL: "/" + p.Room}}
	} else if p.Domain != "" { // a custom domain has no form for a new poll
		f.Menu = nil
	}
	if f.Embedded {
		f.BallotPath = path(p.ID, embedded, carried)
	}
	if which == present {
		f.Follow.Path = path(p.ID, live, with(carried, "projected", "1"))
	}
	return f
}

func (p Page) hasBallot() bool { return p == Ballot || p == embedded }

func (p Page) layout() page.Layout {
	if p == embedded || p == present {
		return page.Bare
	}
	return page.Public
}

func resultsPath(p *poll.Poll, from Page, query url.Values) string {
	if from == embedded {
		return path(p.ID, embedded, with(query, "results", "1"))
	}
	return path(p.ID, tally, query)
}

func inviteOf(ctx *fasthttp.RequestCtx) string { return string(ctx.QueryArgs().Peek("invite")) }

// with returns a copy of values with name set to value, unless value is empty.
func with(values url.Values, name, value string) url.Values {
	more := maps.Clone(values)
	if value != "" {
		more.Set(name, value)
	}
	return more
}

func path(id string, which Page, query url.Values) string {
	return (&url.URL{Path: "/" + id + string(which), RawQuery: query.Encode()}).String()
}

// describe is the text of a chat app's preview.
func describe(l i18n.Language, p *poll.Poll) string {
	if !p.Kind.Info().HasOptions {
		return p.InstructionText().In(l)
	}
	const shown = 4
	text := l.T("Vote: %s", strings.Join(p.Options[:min(len(p.Options), shown)], " · "))
	if len(p.Options) > shown {
		text += " · …"
	}
	return text
}
