package redirect

import (
	"github.com/valyala/fasthttp"

	"waypost/edge/internal/lookup"
	"waypost/shared/link"
)

// find returns the entry for a path or, failing that, for a more forgiving spelling of it.
func (h *Handler) find(ctx *fasthttp.RequestCtx, domain *link.Domain, path []byte) (*lookup.Entry, error) {
	lookUp := func(path []byte) (*lookup.Entry, error) {
		if domain == nil {
			return h.Cache.Lookup(path, ctx.Time()) // on the default domain a path is a name
		}
		var room [128]byte
		e, err := h.Cache.Lookup(append(append(room[:0], domain.Host...), path...), ctx.Time())
		if e != nil && cutOff(domain, e) {
			return nil, nil
		}
		return e, err
	}
	e, err := lookUp(path)
	if e != nil || err != nil {
		return e, err
	}
	for _, key := range link.Spellings(string(path[1:])) {
		if e, err := lookUp([]byte("/" + key)); e != nil || err != nil {
			return e, err
		}
	}
	return nil, nil
}

// findParent returns the link with the longest key above the request's path that forwards paths, and the raw path after that key.
func (h *Handler) findParent(ctx *fasthttp.RequestCtx, domain *link.Domain) (e *lookup.Entry, rest string, err error) {
	parents := link.Parents(string(ctx.Path()[1:]))
	names := make([]string, len(parents))
	for i, parent := range parents {
		names[i] = nameOn(domain, parent.Key).String()
	}
	e, i, err := h.Cache.First(names, ctx.Time(), func(e *lookup.Entry) bool {
		return e.Options != nil && e.Options.ForwardPath && (domain == nil || !cutOff(domain, e))
	})
	if e == nil {
		return nil, "", err
	}
	if rest = link.RawRest(string(ctx.URI().PathOriginal()), parents[i].Rest); link.Climbs(rest) {
		return nil, "", errUnknown
	}
	return e, rest, nil
}

// cutOff reports whether the link's workspace has lost the domain. Whoever has it now does not get that link with it.
func cutOff(domain *link.Domain, e *lookup.Entry) bool { return !e.OpenOn(domain) }

func nameOn(domain *link.Domain, key string) link.Name {
	if domain == nil {
		return link.Name{Key: key}
	}
	return link.Name{Domain: domain.Host, Key: key}
}
