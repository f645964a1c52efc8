package web

import (
	"cmp"
	"slices"
	"strings"

	"waypost/control/internal/polls"
	"waypost/shared/poll"
)

// moderation is the data of the partial "moderation". Its form posts to Action, whose handler calls moderate.
type moderation struct {
	polls.Submissions
	Action string
	// Waiting holds the entries that are not approved, oldest first, so that a new one moves no button.
	Waiting []poll.Entry
}

func (x *request) moderation(pollID, action string) (moderation, error) {
	all, err := x.app.Polls.Submissions(x.ctx(), x.actor, pollID)
	m := moderation{Submissions: all, Action: action}
	m.Waiting = slices.DeleteFunc(slices.Clone(all.Entries), func(e poll.Entry) bool { return e.Approved })
	m.Entries = slices.DeleteFunc(all.Entries, func(e poll.Entry) bool { return !e.Approved })
	slices.SortStableFunc(m.Waiting, func(a, b poll.Entry) int { return a.CreatedAt.Compare(b.CreatedAt) })
	return m, err
}

// moderate does what the pressed button's value says: a verb, a space, and an entry's id or a text.
func (x *request) moderate(pollID string) error {
	f := x.postedFields()
	verb, subject, _ := strings.Cut(f.Get("do"), " ")
	subject = cmp.Or(subject, f.text("text"))
	ruling := map[string]poll.Ruling{
		"approve":  {Entry: subject, Approved: new(true)},
		"answer":   {Entry: subject, Answered: new(true)},
		"unanswer": {Entry: subject, Answered: new(false)},
		"remove":   {Entry: subject, Remove: true},
		"word":     {Word: subject},
		"nickname": {Nickname: subject},
	}[verb]
	return x.app.Polls.Moderate(x.ctx(), x.actor, pollID, ruling)
}

type moderationView struct {
	frame
	Self       string
	Moderation moderation
}

func (x *request) moderatePoll() (err error) {
	id, view := x.r.PathValue("id"), moderationView{Self: x.self("polls")}
	if x.posted() {
		return x.finish(x.moderate(id), view.Self+"/moderate", "")
	}
	if view.Moderation, err = x.moderation(id, view.Self+"/moderate"); err != nil {
		return err
	}
	if err := x.inThisWorkspace(view.Moderation.Poll.Workspace); err != nil {
		return err
	}
	if view.frame, err = x.frame(view.Moderation.Poll.Title); err != nil {
		return err
	}
	view.Scripts = append(view.Scripts, "moderation.js")
	return x.render("poll-moderate", view)
}
