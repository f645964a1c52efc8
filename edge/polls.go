package edge

import (
	"github.com/valyala/fasthttp"

	"waypost/edge/internal/keycache"
	"waypost/edge/internal/pollapi"
	"waypost/edge/internal/pollpage"
	"waypost/edge/internal/reply"
	"waypost/edge/internal/results"
	"waypost/edge/internal/sites"
	"waypost/edge/internal/voting"
	"waypost/shared/ops"
	"waypost/shared/poll"
)

// polls is the handlers of polls.
type polls struct {
	cache     *keycache.Cache
	pollAPI   *pollapi.Handler
	pollPages *pollpage.Handler
}

func newPolls(cache *keycache.Cache, booth *voting.Booth, board *results.Board, replies *reply.Writer, env ops.Env) (polls, error) {
	pages, err := pollpage.New(booth, board, env)
	return polls{cache: cache, pollAPI: pollapi.New(cache, booth, board, replies), pollPages: pages}, err
}

// pollAt returns the poll that has a page at path, below its ballot, or nil. Polls live on the default domain.
// If the stores cannot be asked, the path is tried as a key, which gives the 503.
func (p polls) pollAt(ctx *fasthttp.RequestCtx, path []byte, directory *sites.Directory) (*poll.Poll, pollpage.Page) {
	name, which, ok := pollpage.Split(path)
	if !ok {
		return nil, pollpage.Ballot
	}
	if site, err := directory.Current(); err == nil && site.Domain(ctx.Host()) == nil {
		if e, _ := p.cache.Lookup(name, ctx.Time()); e != nil && e.Poll != nil {
			return e.Poll, which
		}
	}
	return nil, pollpage.Ballot
}
