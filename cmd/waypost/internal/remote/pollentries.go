package remote

import (
	"cmp"
	"context"

	"github.com/alecthomas/kong"

	"waypost/cmd/waypost/internal/client"
	"waypost/cmd/waypost/internal/terminal"
	"waypost/shared/poll"
)

type ask struct {
	OnePoll
	Text   string `arg:"" help:"The question."`
	Invite string `placeholder:"TOKEN" help:"The invite, where the poll needs one."`
	Connection
}

func (c *ask) Run(k *kong.Context) error {
	return c.run(k, func(ctx context.Context, s *session) error {
		entry, err := s.Ask(ctx, c.id(), client.NewEntry{Text: c.Text, Invite: c.Invite})
		if err == nil {
			s.show(entry.Raw, func() { s.say("%s is %s", entry.Value.ID, stateOf(entry.Value)) })
		}
		return err
	})
}

type upvote struct {
	OnePoll
	Entry  string `arg:"" help:"The question's id, which the results show."`
	Invite string `placeholder:"TOKEN" help:"The invite, where the poll needs one."`
	Connection
}

func (c *upvote) Run(k *kong.Context) error {
	return c.run(k, func(ctx context.Context, s *session) error {
		receipt, err := s.Upvote(ctx, c.id(), c.Entry, c.Invite)
		if err == nil {
			s.show(receipt.Raw, func() { s.say("Upvoted %s", c.Entry) })
		}
		return err
	})
}

type moderate struct {
	OnePoll
	Approve        string `xor:"ruling" placeholder:"ID" help:"Show this question."`
	Answered       string `xor:"ruling" placeholder:"ID" help:"Mark this question as answered."`
	Remove         string `xor:"ruling" placeholder:"ID" help:"Remove this question."`
	RemoveWord     string `xor:"ruling" placeholder:"TEXT" help:"Remove this word, in any spelling."`
	RemoveNickname string `xor:"ruling" placeholder:"TEXT" help:"Remove this nickname, in any spelling."`
	Connection
}

func (c *moderate) Run(k *kong.Context) error {
	return c.run(k, func(ctx context.Context, s *session) (err error) {
		switch {
		case c.Approve != "":
			return c.edit(ctx, s, c.Approve, client.EntryChange{Approved: new(true)})
		case c.Answered != "":
			return c.edit(ctx, s, c.Answered, client.EntryChange{Answered: new(true)})
		case c.Remove != "":
			err = s.DeleteEntry(ctx, c.id(), c.Remove)
		case c.RemoveWord != "":
			err = s.DeleteText(ctx, c.id(), "words", c.RemoveWord)
		case c.RemoveNickname != "":
			err = s.DeleteText(ctx, c.id(), "nicknames", c.RemoveNickname)
		default:
			return c.list(ctx, s)
		}
		if err == nil {
			s.showDeletion(deletion{Deleted: []string{cmp.Or(c.Remove, c.RemoveWord, c.RemoveNickname)}})
		}
		return err
	})
}

func (c *moderate) edit(ctx context.Context, s *session, id string, change client.EntryChange) error {
	entry, err := s.EditEntry(ctx, c.id(), id, change)
	if err == nil {
		s.show(entry.Raw, func() { s.say("%s is %s", id, stateOf(entry.Value)) })
	}
	return err
}

func (c *moderate) list(ctx context.Context, s *session) error {
	all, err := s.Entries(ctx, c.id())
	if err == nil {
		s.show(all.Raw, func() { drawEntries(s, all.Value.Entries) })
	}
	return err
}

func drawEntries(s *session, entries []poll.Entry) {
	if len(entries) == 0 {
		s.say("No questions yet.")
	}
	for _, e := range entries {
		s.say("%s  %6s ▲  %-8s  %s", e.ID, terminal.Count(e.Upvotes), stateOf(e), e.Text)
	}
}

func stateOf(e poll.Entry) string {
	switch {
	case !e.Approved:
		return "waiting"
	case e.Answered:
		return "answered"
	}
	return "shown"
}
