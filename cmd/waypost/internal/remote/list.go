package remote

import (
	"context"
	"errors"
	"net/url"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"waypost/cmd/waypost/internal/client"
	"waypost/cmd/waypost/internal/terminal"
)

// Length holds the flags that say how much of a list to print.
type Length struct {
	Limit int  `short:"n" default:"20" help:"How many to list."`
	All   bool `help:"List them all."`
}

// printList writes a table, or a JSON list with one item a line, as the pages arrive.
func printList[T any](s *session, length Length, table *terminal.Table, row func(T) []string, fetch func(limit int, visit client.Visit[T]) (bool, error)) error {
	if length.All {
		length.Limit = 0
	} else if length.Limit < 1 {
		return errors.New("--limit: give 1 or more, or use --all")
	}
	count, before := 0, "[\n"
	more, err := fetch(length.Limit, func(page []client.Answer[T]) error {
		count += len(page)
		var rows [][]string
		for _, item := range page {
			if s.json {
				s.print(before + string(item.Raw))
				before = ",\n"
			} else {
				rows = append(rows, row(item.Value))
			}
		}
		return table.Write(rows)
	})
	switch {
	case err != nil:
	case s.json && count == 0:
		s.print("[]\n")
	case s.json:
		s.print("\n]\n")
	case count == 0:
		s.remark("Nothing found.")
	}
	if more {
		s.remark("More may follow: use --limit or --all.")
	}
	return err
}

// LinkFilter holds the flags that select and order links, in a list and in an export.
type LinkFilter struct {
	Tag    string `help:"Only links with this tag."`
	Domain string `placeholder:"HOST" help:"Only links on this domain."`
	Status string `placeholder:"STATUS" help:"Only links that are active, scheduled, expired, used_up, disabled, blocked or cut_off."`
	Sort   string `placeholder:"ORDER" help:"created (newest first), clicks (most first) or key."`
}

func (f *LinkFilter) query(search string) url.Values {
	return url.Values{"q": {search}, "tag": {f.Tag}, "domain": {f.Domain}, "status": {f.Status}, "sort": {f.Sort}}
}

type listLinks struct {
	Search []string `arg:"" optional:"" help:"Words of the key, title, tags or destination."`
	LinkFilter
	Length
	Connection
}

func (c *listLinks) Run(k *kong.Context) error {
	return c.run(k, func(ctx context.Context, s *session) error {
		return printList(s, c.Length, linkTable(s), linkRow, func(limit int, visit client.Visit[client.Link]) (bool, error) {
			return s.Links(ctx, c.query(strings.Join(c.Search, " ")), limit, visit)
		})
	})
}

type listTags struct {
	Length
	Connection
}

func (c *listTags) Run(k *kong.Context) error {
	return c.run(k, func(ctx context.Context, s *session) error {
		table := s.table(terminal.Column{Title: "LINKS", Right: true}, terminal.Column{Title: "TAG", Elastic: true})
		row := func(t client.Tag) []string { return []string{terminal.Count(t.Links), t.Name} }
		return printList(s, c.Length, table, row, func(limit int, visit client.Visit[client.Tag]) (bool, error) { return s.Tags(ctx, limit, visit) })
	})
}

func linkTable(s *session) *terminal.Table {
	return s.table(terminal.Column{Title: "SHORT LINK"}, terminal.Column{Title: "CLICKS", Right: true}, terminal.Column{Title: "STATUS"},
		terminal.Column{Title: "DESTINATION", Elastic: true}, terminal.Column{Title: "TITLE", Elastic: true})
}

func linkRow(l client.Link) []string {
	clicks, status := terminal.Count(l.Clicks), strings.ReplaceAll(l.Status, "_", " ")
	if l.ClicksUnknown {
		clicks = "?"
	}
	if status == "active" && !l.ExpiresAt.IsZero() {
		status = "until " + day(l.ExpiresAt)
	}
	title := l.Title
	for _, tag := range l.Tags {
		title += " #" + tag
	}
	return []string{l.ShortURL, clicks, status, l.URL, strings.TrimSpace(title)}
}

func day(t time.Time) string { return t.Local().Format(time.DateOnly) }
