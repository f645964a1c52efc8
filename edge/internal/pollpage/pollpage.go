// Package pollpage serves a poll's public pages: its ballot, its results, and the views for a projector and for another site's frame.
package pollpage

import (
	"embed"
	"maps"
	"net/url"
	"strings"

	"github.com/valyala/fasthttp"

	"waypost/edge/internal/reply"
	"waypost/edge/internal/results"
	"waypost/edge/internal/voting"
	"waypost/shared/fault"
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

// Split returns the poll's name in the cache and the page, if a path is shaped like a page below a poll's ballot.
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
	booth   *voting.Booth
	board   *results.Board
	replies *reply.Writer
	env     ops.Env
}

// New returns a handler.
func New(booth *voting.Booth, board *results.Board, env ops.Env) (*Handler, error) {
	replies, err := reply.New(page.Source{Files: files, AssetPrefix: page.AssetPrefix + "poll/"}, env.Log)
	return &Handler{booth: booth, board: board, replies: replies, env: env}, err
}

// Asset answers with one of the pages' own scripts or styles, and reports whether the path is one.
func (h *Handler) Asset(ctx *fasthttp.RequestCtx) bool { return h.replies.Asset(ctx) }

// Serve answers a request for one of a poll's pages.
func (h *Handler) Serve(ctx *fasthttp.RequestCtx, p *poll.Poll, which Page) {
	var err error
	switch hasBallot := which == Ballot || which == embedded; {
	case ctx.IsPost() && hasBallot:
		err = h.vote(ctx, p, which)
	case ctx.IsPost():
		ctx.Response.Header.Set(fasthttp.HeaderAllow, "GET, HEAD")
		err = fault.New(fault.WrongMethod, "Open this page with GET.")
	case which == embedded && ctx.QueryArgs().Has("results"), which == tally, which == present:
		err = h.showResults(ctx, p, which)
	case hasBallot:
		err = h.showBallot(ctx, p, which)
	case which == download:
		err = h.download(ctx, p)
	default:
		err = h.stream(ctx, p)
	}
	if err != nil {
		h.refuse(ctx, which, err)
	}
}

func (h *Handler) refuse(ctx *fasthttp.RequestCtx, which Page, err error) {
	f := fault.From(err)
	if !reply.WantsPage(ctx) || (f.Code != fault.PollNotFound && f.Code != fault.Gone) {
		h.replies.Error(ctx, err)
		return
	}
	notice := page.NewNotice(f.Code.Status(), "This poll has ended", f.Message)
	if which == embedded {
		notice.Layout = page.Bare
	}
	h.replies.Page(ctx, notice.Status, page.Embeddable, page.NoticePage, notice)
}

// frame is what all of a poll's pages know.
type frame struct {
	page.Meta
	Poll             *poll.Poll
	Closed, Embedded bool
	// The links keep the invite and the receipt, for a browser that keeps no cookies.
	BallotPath, ResultsPath, CSVPath, LivePath string
}

func (h *Handler) frame(ctx *fasthttp.RequestCtx, p *poll.Poll, which Page, carried url.Values) frame {
	f := frame{
		Meta: page.Meta{Title: p.Title, URL: p.PageURL(h.env.BaseURL), Description: describe(p), Menu: []page.Action{{Label: "New poll", URL: "/create"}}},
		Poll: p, Closed: p.Closed(ctx.Time()), Embedded: which == embedded,
		BallotPath: path(p, Ballot, carried), ResultsPath: path(p, tally, carried), CSVPath: path(p, download, carried), LivePath: path(p, live, carried),
	}
	if f.Embedded {
		f.BallotPath, f.ResultsPath = path(p, embedded, carried), path(p, embedded, with(carried, "results", "1"))
	}
	if f.Embedded || which == present {
		f.Layout = page.Bare
	}
	return f
}

// carried returns the parameters that a page passes on to the next.
func carried(ctx *fasthttp.RequestCtx) url.Values {
	values := url.Values{}
	for _, name := range [...]string{"invite", "receipt"} {
		values = with(values, name, string(ctx.QueryArgs().Peek(name)))
	}
	return values
}

// with returns a copy of values that also has the value, unless that is empty.
func with(values url.Values, name, value string) url.Values {
	more := maps.Clone(values)
	if value != "" {
		more.Set(name, value)
	}
	return more
}

func path(p *poll.Poll, which Page, query url.Values) string {
	return (&url.URL{Path: "/" + p.ID + string(which), RawQuery: query.Encode()}).String()
}

// describe is the text of a chat app's preview.
func describe(p *poll.Poll) string {
	const shown = 4
	text := "Vote: " + strings.Join(p.Options[:min(len(p.Options), shown)], " · ")
	if len(p.Options) > shown {
		text += " · …"
	}
	return text
}
