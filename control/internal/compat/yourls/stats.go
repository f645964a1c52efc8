package yourls

import (
	"context"
	"errors"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"waypost/control/internal/links"
	"waypost/shared/fault"
)

// notSimple is all that statistics say in the format simple.
const notSimple = "Need either XML or JSON format for stats"

// errNoCounts is an error because YOURLS has no way to say that a count is too low.
var errNoCounts = fault.Away(errors.New("the counts of clicks could not be read"))

func (q *request) linkStats(ctx context.Context) (answer, error) {
	_, l, err := q.named(ctx)
	if fault.Is(err, fault.NotFound) {
		return answer{status: http.StatusNotFound, simple: notSimple, fields: []field{text("statusCode", "404"), text("message", notFound)}}, nil
	}
	if l.ClicksUnknown {
		return answer{}, errNoCounts
	}
	return statistics(text("statusCode", "200"), text("message", "success"), counted("link", l)), err
}

func (q *request) totals(ctx context.Context) (answer, error) {
	sums, err := q.sums(ctx, "db-stats")
	return statistics(sums, text("statusCode", "200"), text("message", "success")), err
}

func (q *request) stats(ctx context.Context) (answer, error) {
	ranked, err := q.ranked(ctx)
	if err != nil {
		return answer{}, err
	}
	var listed, fields []field
	for i, l := range ranked {
		listed = append(listed, counted("link_"+strconv.Itoa(i+1), l))
	}
	if listed != nil {
		fields = append(fields, group("links", listed...))
	}
	sums, err := q.sums(ctx, "stats")
	return statistics(append(fields, sums, text("statusCode", "200"), text("message", "success"))...), err
}

// ranked returns the links that filter, start and limit ask for. Without a limit that is none.
func (q *request) ranked(ctx context.Context) ([]links.Link, error) {
	filter, at := links.Filter{Sort: links.ByClicks}, links.Slice{Offset: leadingNumber(q.get("start")), Limit: leadingNumber(q.get("limit"))}
	switch q.get("filter") {
	case "bottom":
		at.Reverse = true
	case "last":
		filter.Sort = links.ByCreated
	case "rand", "random":
		filter.Sort = links.AtRandom
	}
	if at.Limit <= 0 {
		return nil, nil
	}
	if at.Offset < 0 {
		return nil, fault.Invalid("start", "The start is 0 or more.")
	}
	ranked, err := q.List(ctx, filter, at)
	if err == nil && slices.ContainsFunc(ranked.Items, func(l links.Link) bool { return l.ClicksUnknown }) {
		err = errNoCounts
	}
	return ranked.Items, err
}

var integer = regexp.MustCompile(`^[-+]?[0-9]+`)

// leadingNumber reads a number as PHP does: as far as it goes, and 0 if there is none.
func leadingNumber(typed string) int {
	n, _ := strconv.ParseInt(integer.FindString(strings.TrimSpace(typed)), 10, 32) // one out of range gives the nearest
	return int(n)
}

func (q *request) sums(ctx context.Context, name string) (field, error) {
	count, clicks, err := q.app.Links.Totals(ctx, q.Actor)
	return group(name, number("total_links", count), number("total_clicks", clicks)), err
}

func statistics(fields ...field) answer {
	return answer{status: http.StatusOK, simple: notSimple, fields: fields}
}

func counted(name string, l links.Link) field {
	return group(name,
		text("shorturl", l.ShortURL), text("url", l.URL), text("title", title(l)), text("timestamp", date(l)), text("ip", ""), number("clicks", l.Clicks))
}
