package shlink

import (
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"strconv"
	"strings"
)

const linksPerPage = 500

// page is a part of one of Shlink's lists.
type page[T any] struct {
	Data       []T
	Pagination *struct{ PagesCount, TotalItems int }
}

// Link is a short URL.
type Link struct {
	ShortCode, ShortURL, Domain string
	// Releases that lack these two leave them nil.
	HasRedirectRules *bool
	VisitsSummary    *struct{ Total int }
	// Raw is the whole of Shlink's object.
	Raw json.RawMessage `json:"-"`
}

// EachLink visits the short URLs until visit fails, and tells it how many there are.
// One that is created meanwhile can make another come twice, and one that is deleted can hide another.
func (c *Client) EachLink(ctx context.Context, visit func(l Link, total int) error) error {
	for number := 1; ; number++ {
		// Many links may share a date, and Shlink does not keep those in one order from page to page.
		answer, err := get[struct{ ShortURLs page[json.RawMessage] }](ctx, c, "/short-urls", url.Values{
			"page": {strconv.Itoa(number)}, "itemsPerPage": {strconv.Itoa(linksPerPage)}, "orderBy": {"shortCode-ASC"},
		})
		list := answer.ShortURLs
		if errors.Is(err, errNotFound) || err == nil && list.Pagination == nil {
			return c.notShlink()
		} else if err != nil {
			return err
		}
		for _, raw := range list.Data {
			l := Link{Raw: raw}
			if json.Unmarshal(raw, &l) != nil || l.ShortCode == "" {
				return c.notShlink()
			}
			if err := visit(l, list.Pagination.TotalItems); err != nil {
				return err
			}
		}
		if number >= list.Pagination.PagesCount || len(list.Data) == 0 {
			return nil
		}
	}
}

// route returns the path and the query of something that belongs to the link. Shlink takes the slashes of a short code as they are.
func (l *Link) route(what string) (path string, query url.Values) {
	query = url.Values{}
	if l.Domain != "" {
		query.Set("domain", l.Domain)
	}
	return "/short-urls/" + strings.ReplaceAll(url.PathEscape(l.ShortCode), "%2F", "/") + "/" + what, query
}

// rules returns the link's redirect rules as Shlink lists them, by priority, or nil if it has none or does not tell.
func (c *Client) rules(ctx context.Context, l *Link) (json.RawMessage, error) {
	if l.HasRedirectRules != nil && !*l.HasRedirectRules {
		return nil, nil
	}
	path, query := l.route("redirect-rules")
	answer, err := get[struct{ RedirectRules json.RawMessage }](ctx, c, path, query)
	if errors.Is(err, errNotFound) {
		return nil, nil
	}
	return answer.RedirectRules, err
}
