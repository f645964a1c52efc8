package edge

import (
	"github.com/valyala/fasthttp"

	"waypost/edge/internal/lookup"
	"waypost/edge/internal/polls/api"
	"waypost/edge/internal/polls/pages"
	"waypost/edge/internal/polls/results"
	"waypost/edge/internal/polls/voting"
	"waypost/edge/internal/server"
	"waypost/shared/ops"
	"waypost/shared/poll"
)

// polls is the handlers of polls.
type polls struct {
	cache     *lookup.Cache
	pollAPI   *api.Handler
	pollPages *pages.Handler
}

func newPolls(cache *lookup.Cache, booth *voting.Booth, board *results.Board, replies *server.Replies, env ops.Env) (polls, error) {
	pollPages, err := pages.New(booth, board, env)
	return polls{cache: cache, pollAPI: api.New(cache, booth, board, replies), pollPages: pollPages}, err
}

// pollAt returns the poll that has a page at path, below its ballot, or nil. Polls live on the default domain.
// If the stores cannot be asked, the path is tried as a key, which gives the 503.
func (p polls) pollAt(ctx *fasthttp.RequestCtx, path []byte, directory *lookup.SitesCache) (*poll.Poll, pages.Page) {
	name, which, ok := pages.Split(path)
	if !ok {
		return nil, pages.Ballot
	}
	if site, err := directory.Current(); err == nil && site.Domain(ctx.Host()) == nil {
		if e, _ := p.cache.Lookup(name, ctx.Time()); e != nil && e.Poll != nil {
			return e.Poll, which
		}
	}
	return nil, pages.Ballot
}
