package shlink

import (
	"encoding/json"
	"math"
	"time"

	"waypost/control/internal/input"
	"waypost/control/internal/linkoption"
	"waypost/control/internal/links"
	"waypost/control/internal/stats"
	"waypost/shared/fault"
	"waypost/shared/link"
)

type shortURL struct {
	ShortURL    string   `json:"shortUrl"`
	ShortCode   string   `json:"shortCode"`
	LongURL     string   `json:"longUrl"`
	DateCreated string   `json:"dateCreated"`
	Tags        []string `json:"tags"`
	Meta        limits   `json:"meta"`
	Domain      *string  `json:"domain"`
	Title       *string  `json:"title"`
	// Crawlable is always true, since Waypost's robots.txt hides no link.
	Crawlable    bool `json:"crawlable"`
	ForwardQuery bool `json:"forwardQuery"`
	// VisitsSummary is null while the counts cannot be read.
	VisitsSummary    *summary `json:"visitsSummary"`
	HasRedirectRules bool     `json:"hasRedirectRules"`
}

type limits struct {
	ValidSince *string `json:"validSince"`
	ValidUntil *string `json:"validUntil"`
	MaxVisits  *int64  `json:"maxVisits"`
}

// shortURLs returns the function that describes the links of one answer.
func (q *request) shortURLs() func(links.Link) shortURL {
	summaries := q.summaries()
	return func(l links.Link) shortURL {
		s := shortURL{
			ShortURL: l.ShortURL, ShortCode: l.Key, LongURL: l.URL, DateCreated: formatTime(l.CreatedAt), Tags: append([]string{}, l.Tags...),
			Meta:   limits{orNull(formatTime(l.StartsAt)), orNull(formatTime(l.ExpiresAt)), orNull(l.MaxVisits)},
			Domain: orNull(q.authority(l.Domain)), Title: orNull(l.Title), Crawlable: true, ForwardQuery: l.ForwardQuery, HasRedirectRules: len(l.Rules) > 0,
		}
		if !l.ClicksUnknown {
			s.VisitsSummary = summaries.of(l.Clicks, stats.ClickFilter{Link: l.ID})
		}
		return s
	}
}

// link returns the link that the path and the parameter domain name.
func (q *request) link() (links.Link, error) {
	name := link.Name{Domain: q.domain(q.query.text("domain").Value), Key: q.subject}
	if err := q.query.err(); err != nil {
		return links.Link{}, err
	}
	l, err := q.Link(q.ctx, name)
	if fault.Is(err, fault.NotFound) {
		err = linkNotFound(name.Key, q.authority(name.Domain))
	}
	return l, err
}

func (q *request) getLink() error {
	l, err := q.link()
	if err != nil {
		return err
	}
	return answer(q, q.shortURLs()(l))
}

func (q *request) editLink() error {
	was, err := q.link()
	if err != nil {
		return err
	}
	in, err := q.linkInput(was.Link)
	if err != nil {
		return err
	}
	l, err := q.app.Links.Edit(q.ctx, q.Actor, was.ID, in)
	if err != nil {
		return err
	}
	return answer(q, q.shortURLs()(l))
}

func (q *request) deleteLink() error {
	l, err := q.link()
	if err != nil {
		return err
	}
	return q.answerEmpty(q.app.Links.Delete(q.ctx, q.Actor, l.ID, ""))
}

// linkInput reads the fields that creating and editing share, and returns the problems of all that were read from the body.
func (q *request) linkInput(was link.Link) (in links.Input, err error) {
	body := q.body
	if body.given("longUrl") {
		in.URL = body.text("longUrl")
	}
	in.Title, in.Tags = body.text("title"), body.list("tags")
	if until := body.time("validUntil"); changes(until, was.ExpiresAt) {
		in.Expiry.At = until
	}
	if since := body.time("validSince"); changes(since, was.StartsAt) {
		in.Options.StartsAt, in.Given = since.Value, append(in.Given, linkoption.Named("starts_at"))
	}
	if most := body.number("maxVisits", 1, math.MaxInt32); most.Set && most.Value != was.MaxVisits {
		in.Options.MaxVisits, in.Given = most.Value, append(in.Given, linkoption.Named("max_visits"))
	}
	if body.given("forwardQuery") {
		in.Options.ForwardQuery, in.Given = body.flag("forwardQuery"), append(in.Given, linkoption.Named("forward_query"))
	}
	body.flag("crawlable") // it is advice to crawlers, and clients send false by default, so both values pass
	refuseFormerFields(body)
	if err := body.err(); err != nil {
		return in, err
	}
	in.Tags.Value, err = q.spellTags(in.Tags.Value)
	return in, err
}

// changes reports whether a time is new. One that was read here and is sent back has lost its milliseconds.
func changes(given input.Field[time.Time], stored time.Time) bool {
	return given.Set && !given.Value.Equal(stored.Truncate(time.Second))
}

// refuseFormerFields is for scripts written for Shlink 3, which still acted on these fields.
func refuseFormerFields(body *fields) {
	if body.flag("validateUrl") {
		body.refuse("validateUrl", "Waypost never fetches a destination, so validateUrl must be false.")
	}
	var byDevice map[string]string
	if body.given("deviceLongUrls") && json.Unmarshal(body.values["deviceLongUrls"], &byDevice) == nil {
		for _, destination := range byDevice {
			if destination != "" {
				body.refuse("deviceLongUrls", "Set redirect rules in place of deviceLongUrls.")
			}
		}
	}
}
