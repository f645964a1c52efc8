package yourls

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"waypost/control/internal/input"
	"waypost/control/internal/links"
	"waypost/shared/fault"
	"waypost/shared/link"
)

const notFound = "Error: short URL not found"

// shorten makes its checks in the order of YOURLS, which decides the error of a request with two mistakes.
func (q *request) shorten(ctx context.Context) (answer, error) {
	typed, keyword := strings.TrimSpace(q.get("url")), q.get("keyword")
	if short, err := q.isShortURL(ctx, typed); short || err != nil {
		return notShortened(http.StatusBadRequest, "noloop", "URL is a short URL"), err
	}
	l, found, err := q.app.Links.FindReusable(ctx, q.Actor, links.Input{URL: input.Set(typed), Domain: input.Set(q.Home)})
	if found {
		return alreadyShortened(l), nil
	} else if err == nil {
		oneLine := strings.Join(strings.Fields(q.get("title")), " ")
		l, err = q.Create(ctx, q.Home, links.Input{URL: input.Set(typed), Alias: keyword, Title: input.Set(oneLine)})
	}
	if err != nil {
		return q.refuseLink(err, typed, keyword)
	}
	return answer{status: http.StatusOK, simple: l.ShortURL, fields: []field{
		text("status", "success"), text("code", ""), text("message", abridge(l.URL)+" added to database"), text("errorCode", ""), text("statusCode", "200"),
		group("url", stored(l, q.Address.String())...), text("title", title(l)), text("shorturl", l.ShortURL),
	}}, nil
}

// isShortURL reports whether a link on the caller's domain has this address or this keyword.
func (q *request) isShortURL(ctx context.Context, typed string) (bool, error) {
	name, err := q.nameOf(ctx, typed)
	if err != nil || name.Domain != q.Home || name.Check() != nil {
		return false, err
	}
	holder, err := q.app.Links.Resolve(ctx, name)
	return holder.Link != nil && holder.Link.Name == name, err
}

// nameOf returns the name in a URL of this service. It takes any other text for a keyword.
func (q *request) nameOf(ctx context.Context, typed string) (link.Name, error) {
	keyword := link.Name{Domain: q.Home, Key: typed}
	d, malformed := link.ParseDestination(typed)
	if malformed != nil || !strings.Contains(typed, "://") {
		return keyword, nil
	}
	hosts, err := q.app.Domains.Hosts(ctx)
	if err != nil || !hosts.Serves(d) {
		return keyword, err
	}
	return link.Name{Domain: hosts.DomainOf(d.Host), Key: d.Path}, nil
}

// refuseLink words a refusal as YOURLS does. Where YOURLS would not have refused, the message is Waypost's, which says why.
func (q *request) refuseLink(err error, typed, keyword string) (answer, error) {
	shown := fault.From(err)
	_, malformed := q.app.Schemes.Parse(typed)
	reserved := link.Name{Domain: q.Home, Key: keyword}.Reserved() || q.app.Compat.Takes([]byte(keyword))
	switch {
	case shown.Field == "url" && malformed != nil:
		return notShortened(http.StatusBadRequest, "nourl", "Missing or malformed URL"), nil
	case shown.Field == "url":
		return notShortened(http.StatusBadRequest, "nourl", shown.Message), nil
	case shown.Code == fault.AliasTaken, shown.Field == "alias" && reserved:
		return notShortened(http.StatusBadRequest, "keyword", "Short URL "+keyword+" already exists in database or is reserved"), nil
	case shown.Field == "alias":
		return notShortened(http.StatusBadRequest, "keyword", shown.Message), nil
	}
	return answer{}, err
}

func notShortened(status int, code, message string) answer {
	return answer{status: status, fields: []field{
		text("status", "fail"), text("code", "error:"+code), text("message", message),
		text("errorCode", strconv.Itoa(status)), text("statusCode", strconv.Itoa(status)),
	}}
}

func alreadyShortened(l links.Link) answer {
	_, bare, _ := strings.Cut(l.ShortURL, "://")
	result := notShortened(http.StatusBadRequest, "url", fmt.Sprintf("%s already exists in database (short URL: %s)", abridge(l.URL), bare))
	result.simple = l.ShortURL
	result.fields = append(result.fields,
		group("url", append(stored(l, ""), number("clicks", l.Clicks))...), text("title", title(l)), text("shorturl", l.ShortURL))
	return result
}

func stored(l links.Link, address string) []field {
	return []field{text("keyword", l.Key), text("url", l.URL), text("title", title(l)), text("date", date(l)), text("ip", address)}
}

// title falls back on the destination, as YOURLS does when it cannot fetch the page.
func title(l links.Link) string { return cmp.Or(l.Title, l.URL) }

func date(l links.Link) string { return l.CreatedAt.UTC().Format(time.DateTime) }

// abridge shortens a destination, which is ASCII, for a message.
func abridge(destination string) string {
	const longest, mark = 60, "[...]"
	if len(destination) <= longest {
		return destination
	}
	return destination[:longest-len(mark)] + mark
}

// named returns the link that the parameter shorturl names, as a keyword or a whole address.
func (q *request) named(ctx context.Context) (keyword string, _ links.Link, _ error) {
	name, err := q.nameOf(ctx, strings.TrimSpace(q.get("shorturl")))
	if err != nil {
		return "", links.Link{}, err
	}
	l, err := q.Link(ctx, name)
	return name.Key, l, err
}

func (q *request) expand(ctx context.Context) (answer, error) {
	keyword, l, err := q.named(ctx)
	if fault.Is(err, fault.NotFound) {
		return answer{status: http.StatusNotFound, simple: "not found", fields: []field{
			text("keyword", keyword), text("message", notFound), text("errorCode", "404"),
		}}, nil
	}
	return answer{status: http.StatusOK, simple: l.URL, fields: []field{
		text("keyword", keyword), text("shorturl", l.ShortURL), text("longurl", l.URL), text("title", title(l)),
		text("message", "success"), text("statusCode", "200"),
	}}, err
}
