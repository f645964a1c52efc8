package remote

import (
	"context"
	"errors"
	"strings"

	"github.com/alecthomas/kong"

	"waypost/cmd/waypost/internal/client"
	"waypost/cmd/waypost/internal/terminal"
)

type shares struct {
	Create createShare `cmd:"" help:"Print the address of a new read-only page with the statistics of a link or a tag."`
	List   listShares  `cmd:"" default:"withargs" help:"List shared pages, newest first."`
	Revoke revokeShare `cmd:"" help:"End a shared page."`
}

type createShare struct {
	Link    string `arg:"" optional:"" help:"The link's key, short URL or id."`
	Tag     string `help:"Share the links that have this tag instead."`
	Name    string `help:"The page's heading."`
	Expires string `placeholder:"WHEN" help:"When the page ends: a wait such as 30d, a date or an RFC 3339 time (default: never)."`
	Connection
}

func (c *createShare) Run(k *kong.Context) error {
	return c.run(k, func(ctx context.Context, s *session) (err error) {
		if (c.Link == "") == (c.Tag == "") {
			return errors.New("give either a link or --tag")
		}
		share := client.NewShare{Tag: c.Tag, Name: c.Name}
		if share.ExpiresAt, err = moment("--expires", c.Expires); err != nil {
			return err
		}
		if c.Link != "" {
			l, err := s.FindLink(ctx, c.Link)
			if err != nil {
				return err
			}
			share.Link = l.Value.ID
		}
		made, err := s.CreateShare(ctx, share)
		if err == nil {
			s.show(made.Raw, func() {
				s.say("%s", made.Value.URL)
				s.remark("The address is shown only once. To end it: waypost shares revoke %s", made.Value.ID)
			})
		}
		return err
	})
}

type listShares struct{ Connection }

func (c *listShares) Run(k *kong.Context) error {
	return c.run(k, func(ctx context.Context, s *session) error {
		table := s.table(terminal.Column{Title: "ID"}, terminal.Column{Title: "SHOWS"}, terminal.Column{Title: "STATUS"}, terminal.Column{Title: "NAME", Elastic: true})
		return printList(s, Length{All: true}, table, shareRow, func(_ int, visit client.Visit[client.Share]) (bool, error) {
			return false, s.Shares(ctx, visit)
		})
	})
}

func shareRow(share client.Share) []string {
	shows, status := share.ShortURL, strings.ReplaceAll(share.Status, "_", " ")
	if share.Tag != "" {
		shows = "#" + share.Tag
	}
	if status == "active" && !share.ExpiresAt.IsZero() {
		status = "until " + day(share.ExpiresAt)
	}
	return []string{share.ID, shows, status, share.Name}
}

type revokeShare struct {
	ID string `arg:"" help:"The share's id, as waypost shares lists it."`
	Connection
}

func (c *revokeShare) Run(k *kong.Context) error {
	return c.run(k, func(ctx context.Context, s *session) error {
		err := s.RevokeShare(ctx, c.ID)
		if err == nil {
			s.remark("The share is revoked.")
		}
		return err
	})
}
