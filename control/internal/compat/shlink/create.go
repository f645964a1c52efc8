package shlink

import (
	"cmp"
	"crypto/rand"
	"slices"
	"strings"

	"waypost/control/internal/input"
	"waypost/control/internal/linkoption"
	"waypost/control/internal/links"
	"waypost/shared/fault"
	"waypost/shared/link"
)

const (
	shortestCode = 4
	// usualCode is the length of the keys that Waypost generates.
	usualCode = 6
)

// creation is a request for a new link.
type creation struct {
	links.Input
	domain string
	reuse  bool
	// Without an Alias, the key is prefix and length random characters.
	prefix string
	length int
}

func (q *request) createLink() error {
	body := q.body
	body.required("longUrl")
	c := creation{
		domain: q.domain(body.text("domain").Value), reuse: body.flag("findIfExists"), prefix: slugOf(body.text("pathPrefix").Value),
		length: int(cmp.Or(body.number("shortCodeLength", shortestCode, link.MaxKey).Value, usualCode)),
	}
	slug := strings.TrimRight(slugOf(body.text("customSlug").Value), "/")
	var err error
	if c.Input, err = q.linkInput(link.Link{}); err != nil {
		return err
	}
	if slug != "" {
		c.Alias = c.prefix + slug
	}
	l, err := q.create(c)
	if err != nil {
		return err
	}
	return answer(q, q.shortURLs()(l))
}

func slugOf(typed string) string { return strings.TrimLeft(strings.ReplaceAll(typed, " ", "-"), "/") }

// shorten is the route for clients that can only open a URL.
func (q *request) shorten() error {
	destination := q.query.required("longUrl")
	if err := q.query.err(); err != nil {
		return err
	}
	l, err := q.create(creation{Input: links.Input{URL: input.Set(destination)}, domain: q.Home, length: usualCode})
	if err != nil {
		return err
	}
	preferred, _, _ := strings.Cut(q.r.Header.Get("Accept"), ",")
	if format := q.query.text("format"); strings.EqualFold(format.Value, "txt") || !format.Set && strings.Contains(strings.ToLower(preferred), "text/plain") {
		return q.answerText(l.ShortURL)
	}
	return answer(q, q.shortURLs()(l))
}

func (q *request) create(c creation) (l links.Link, err error) {
	if c.reuse {
		if l, found, err := q.app.Links.FindReusable(q.ctx, q.Actor, c.compared()); found || err != nil {
			return l, err
		}
	}
	if forward := linkoption.Named("forward_query"); !slices.Contains(c.Given, forward) {
		c.Options.ForwardQuery, c.Given = true, append(c.Given, forward)
	}
	generate := c.Alias == "" && (c.prefix != "" || c.length != usualCode)
	for range links.KeyAttempts {
		if generate {
			c.Alias = c.prefix + randomCode(c.length)
		}
		if l, err = q.Create(q.ctx, c.domain, c.Input); !generate || !fault.Is(err, fault.AliasTaken) {
			break
		}
	}
	switch {
	case fault.Is(err, fault.AliasTaken):
		err = slugTaken(c.Alias, q.authority(c.domain))
	case generate && err != nil && fault.From(err).Field == "alias" && c.prefix != "":
		err = fault.From(err).On("pathPrefix")
	case generate && err != nil && fault.From(err).Field == "alias":
		err = fault.From(err).On("shortCodeLength")
	}
	return l, err
}

// compared returns the fields in which findIfExists wants a link to agree. As in Shlink, the title and forwardQuery are not among them.
func (c creation) compared() links.Input {
	in := c.Input
	in.Domain, in.Title = input.Set(c.domain), input.Field[string]{}
	in.Tags.Set = len(in.Tags.Value) > 0
	in.Given = slices.DeleteFunc(slices.Clone(in.Given), func(o linkoption.Option) bool { return o.Name == "forward_query" })
	return in
}

// randomCode is in lower case, because it is stored as an alias, whose case does not count.
func randomCode(length int) string {
	code := ""
	for len(code) < length {
		code += strings.ToLower(rand.Text())
	}
	return code[:length]
}
