package web

import (
	"net/url"
	"time"

	"waypost/control/internal/service"
	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/poll"
)

// shownPoll is a poll with what the pages say about it.
type shownPoll struct{ service.Poll }

func (p shownPoll) Open() bool { return p.Status == service.Open }

// Reopenable is false for an expired or blocked poll, which takes no votes either.
func (p shownPoll) Reopenable() bool { return p.Status == service.Closed }

func (p shownPoll) Badges() []badge {
	state := map[service.Status]badge{
		service.Open: {"Open", "live"}, service.Closed: {"Closed", ""},
		service.Expired: {"Expired", "warning"}, service.Blocked: {"Blocked", "danger"},
	}[p.Status]
	if p.Kind == poll.Ranked {
		return []badge{state, {"Ranked", ""}}
	}
	return []badge{state}
}

type pollsView struct {
	frame
	Polls []shownPoll
	Pager pager
}

func (x *request) polls() error {
	found, err := x.svc.Polls(x.ctx(), x.actor, x.paging())
	if err != nil {
		return err
	}
	view := pollsView{Pager: x.pager(found.NextCursor)}
	for _, p := range found.Items {
		view.Polls = append(view.Polls, shownPoll{p})
	}
	return x.show("polls", "Polls", &view)
}

// createPoll is the public form, and newPoll the same form in a workspace.
func (x *request) createPoll() error {
	if !x.svc.AnonymousPolls() {
		if err := loggedIn(x); err != nil || x.answered {
			return err
		}
	}
	return x.pollForm(x.publicFrame("Create a poll"))
}

func (x *request) newPoll() error {
	f, err := x.frame("Create a poll")
	if err != nil {
		return err
	}
	return x.pollForm(f)
}

func (x *request) pollForm(around frame) error {
	if x.actor.LoggedIn() && !x.actor.Can(account.Editor) {
		return fault.New(fault.Forbidden, "You are a viewer in this workspace, so you cannot create a poll here. Ask an owner to make you an editor.")
	}
	form := x.submit(url.Values{"tz": {x.zone().String()}}, func(f *fields) error {
		in := f.pollInput(&poll.Poll{})
		in.Kind = service.Set(poll.Kind(f.text("kind")))
		in.OneVotePer = service.Set(poll.Identity(f.text("one_vote_per")))
		in.MinChoices, in.MaxChoices = service.Set(f.count("min_choices")), service.Set(f.count("max_choices"))
		in.AllowChange = service.Set(f.checked("allow_change"))
		if f.err != nil {
			return f.err
		}
		made, err := x.svc.CreatePoll(x.ctx(), x.actor, in)
		if err == nil && made.ManageToken != "" {
			return x.openManaged("polls", made.ID, made.ManageToken)
		}
		return x.finish(err, x.list("polls")+"/"+made.ID, "Your poll is ready.")
	})
	around.Scripts = append(around.Scripts, "options.js")
	return x.render("poll-new", formView{around, form})
}

// pollInput reads the fields that a new poll and an edit share. was is the poll as it is stored, or the zero poll.
func (f *fields) pollInput(was *poll.Poll) service.PollInput {
	end := f.moment("expires_at", was.ExpiresAt)
	return service.PollInput{
		Title:       service.Set(f.text("title")),
		Options:     service.Field[[]string]{Set: f.Has("options"), Value: f.list("options", "\n")},
		ShowResults: service.Set(poll.Visibility(f.text("show_results"))),
		ClosesAt:    service.Set(f.moment("closes_at", was.ClosesAt)),
		Expiry:      service.Expiry{At: service.Field[time.Time]{Set: !end.Equal(was.ExpiresAt), Value: end}},
	}
}
