package web

import (
	"fmt"
	"html"
	"net/url"
	"strings"

	"waypost/control/internal/input"
	"waypost/control/internal/polls"
	"waypost/shared/page"
	"waypost/shared/page/pollview"
	"waypost/shared/page/qr"
	"waypost/shared/poll"
)

// pollView is the owner's page of one poll, in a workspace or under a private link.
type pollView struct {
	frame
	Poll             pollItem
	Self             string
	Code             qr.Code
	Results          pollview.Results
	Form, InviteForm *page.Form
	// Home is the address by the id on the default domain, where the edge knows the owner by their cookies.
	Home    string
	Domains []page.Option
	Runs    []polls.Run
	// Invites holds the links that were just made, one a line.
	Invites string
}

func (v *pollView) ByInvite() bool { return v.Poll.OneVotePer == poll.PerInvite }

// Embed is the HTML that puts the poll into another page.
func (v *pollView) Embed() string {
	return fmt.Sprintf(`<iframe src="%s/embed" title="%s" width="100%%" height="480" style="border:0"></iframe>`,
		html.EscapeString(v.Poll.PageURL), html.EscapeString(v.Poll.Title))
}

func (x *request) pollView() (*pollView, error) {
	p, err := x.app.Polls.Get(x.ctx(), x.actor, x.r.PathValue("id"))
	if err != nil {
		return nil, err
	}
	if err := x.inThisWorkspace(p.Workspace); err != nil {
		return nil, err
	}
	results, err := x.app.Polls.Results(x.ctx(), x.actor, p.ID)
	if err != nil {
		return nil, err
	}
	zone := x.zone()
	view := &pollView{Poll: pollItem{p}, Self: x.self("polls"), Results: pollview.New(results), InviteForm: page.NewForm(nil)}
	view.Form = editForm(url.Values{
		"title": {p.Title}, "options": {strings.Join(p.Options, "\n")}, "show_results": {string(p.ShowResults)},
		"correct": {formatRightAnswer(p.Correct)}, "moderated": {formatCheckbox(p.Moderated)},
		"alias": {p.Alias}, "domain": {p.Domain},
		"tz": {zone.String()}, "closes_at": {formatTime(p.ClosesAt, zone)}, "expires_at": {formatTime(p.ExpiresAt, zone)},
	})
	view.Home = p.Name().ShortURL(x.app.BaseURL)
	if view.Domains, err = x.pollDomains(p.Domain); err != nil {
		return nil, err
	}
	if view.Runs, err = x.earlierRuns(&p); err != nil {
		return nil, err
	}
	view.Code, err = qr.New(p.PageURL)
	return view, err
}

func (x *request) editPoll() error {
	view, err := x.pollView()
	if err != nil {
		return err
	}
	view.Form = x.submit(view.Form.Values, func(f *fields) error {
		if view.Poll.Room != "" { // its form leaves out what the room decides
			for _, name := range []string{"tz", "closes_at", "expires_at", "show_results"} {
				f.Set(name, view.Form.Values.Get(name))
			}
		}
		in := f.pollInput(&view.Poll.Poll.Poll)
		if f.err != nil {
			return f.err
		}
		in.IfMatch = input.IfMatch(input.ETag(view.Poll.Revision)) // the form is merged with this revision
		saved, err := x.app.Polls.Edit(x.ctx(), x.actor, view.Poll.ID, in)
		return x.finish(err, view.Self, savedMessage(view.Poll.Status, saved.Status))
	})
	return x.show("poll", view.Poll.Title, view)
}

// savedMessage says whether a poll that took no votes before an edit takes them now.
func savedMessage(before, after polls.Status) string {
	const saved = "Your changes are saved."
	switch {
	case after == polls.Closed:
		return saved + " The poll stays closed until you reopen it."
	case after == polls.Open && before != polls.Open:
		return saved + " The poll is open again."
	}
	return saved
}

func (x *request) invitePollVoters() error {
	view, err := x.pollView()
	if err != nil {
		return err
	}
	view.InviteForm = x.submit(nil, func(f *fields) error {
		count := f.count("count")
		if f.err != nil {
			return f.err
		}
		invites, err := x.app.Polls.CreateInvites(x.ctx(), x.actor, view.Poll.ID, count)
		links := make([]string, len(invites))
		for i, invite := range invites {
			links[i] = invite.URL
		}
		view.Invites = strings.Join(links, "\n")
		return err
	})
	return x.show("poll", view.Poll.Title, view)
}

func (x *request) pollCode() error {
	p, err := x.app.Polls.Get(x.ctx(), x.actor, x.r.PathValue("id"))
	if err != nil {
		return err
	}
	return x.downloadCode(p.ID, p.PageURL)
}

func (x *request) pollCSV() error {
	results, err := x.app.Polls.Results(x.ctx(), x.actor, x.r.PathValue("id"))
	if err != nil {
		return err
	}
	return x.download(results.Poll.ID+".csv", csvType, func() error { return pollview.CSV(x, results) })
}

func (x *request) closePoll() error {
	_, err := x.app.Polls.Close(x.ctx(), x.actor, x.r.PathValue("id"))
	return x.finish(err, x.self("polls"), "The poll is closed.")
}

func (x *request) reopenPoll() error {
	p, err := x.app.Polls.Reopen(x.ctx(), x.actor, x.r.PathValue("id"))
	if p.ReopenedAt.IsZero() {
		return x.finish(err, x.self("polls"), "Voting is open.")
	}
	return x.finish(err, x.self("polls"), "The poll is open again.")
}

func (x *request) deletePoll() error {
	return x.finish(x.app.Polls.Delete(x.ctx(), x.actor, x.r.PathValue("id"), ""), x.list("polls"), "The poll is deleted.")
}
