package web

import (
	"net/url"
	"slices"
	"time"

	"waypost/control/internal/input"
	"waypost/control/internal/polls"
	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/page"
	"waypost/shared/poll"
)

// pollItem is a poll with what the pages say about it.
type pollItem struct{ polls.Poll }

func (p pollItem) Open() bool { return p.Status == polls.Open }

// Reopenable is false for an expired or blocked poll, which takes no votes either.
func (p pollItem) Reopenable() bool { return p.Status == polls.Closed }

func (p pollItem) Badges() []badge {
	state := map[polls.Status]badge{
		polls.Open: {"Open", "live"}, polls.Waiting: {"Not started", ""}, polls.Closed: {"Closed", ""},
		polls.Expired: {"Expired", "warning"}, polls.Blocked: {"Blocked", "danger"},
	}[p.Status]
	if p.IsQuiz() {
		return []badge{state, {"Quiz", ""}}
	}
	if kind := p.Kind.Info().Badge; kind != "" {
		return []badge{state, {kind, ""}}
	}
	return []badge{state}
}

type pollsView struct {
	frame
	Polls []pollItem
	Pager pager
}

func (x *request) polls() error {
	found, err := x.app.Polls.List(x.ctx(), x.actor, x.paging())
	if err != nil {
		return err
	}
	view := pollsView{Pager: x.pager(found.NextCursor)}
	for _, p := range found.Items {
		view.Polls = append(view.Polls, pollItem{p})
	}
	return x.show("polls", "Polls", &view)
}

// createPoll is the public form, and newPoll the same form in a workspace.
func (x *request) createPoll() error {
	if !x.app.AnonymousPolls() {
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
		in := f.newPollInput()
		if f.err != nil {
			return f.err
		}
		made, err := x.app.Polls.Create(x.ctx(), x.actor, in)
		if err == nil && made.ManageToken != "" {
			return x.openManaged("polls", made.ID, made.ManageToken)
		}
		return x.finish(err, x.list("polls")+"/"+made.ID, "Your poll is ready.")
	})
	around.Scripts = append(around.Scripts, "options.js")
	view := newPollView{formView: formView{around, form}, Kinds: formKinds(), Numbers: new(poll.Settings).Numbers()}
	var err error
	if view.Domains, err = x.pollDomains(""); err != nil {
		return err
	}
	return x.render("poll-new", view)
}

type newPollView struct {
	formView
	Kinds   []page.Option
	Numbers []poll.NumberSetting
	// Room is set if the poll is to be a question of it.
	Room    *roomView
	Domains []page.Option
}

// pollDomains lists the domains that a poll's form offers, which are none without an account.
// It includes current, so that a poll on a domain that the workspace has lost does not move by being saved.
func (x *request) pollDomains(current string) ([]page.Option, error) {
	if !x.actor.LoggedIn() {
		return nil, nil
	}
	options, err := x.domainOptions()
	if !slices.ContainsFunc(options, func(o page.Option) bool { return o.Value == current }) {
		options = append(options, page.Option{Value: current, Label: current})
	}
	return options, err
}

// pollInput reads the fields that a new poll and an edit share. was is the poll as it is stored, or the zero poll.
func (f *fields) pollInput(was *poll.Poll) polls.Input {
	end := f.dateTime("expires_at", was.ExpiresAt)
	in := polls.Input{
		Title:   input.Set(f.text("title")),
		Options: input.Field[[]string]{Set: f.Has("options"), Value: f.list("options", "\n")},
		Settings: func(s *poll.Settings) {
			s.ShowResults, s.Moderated = poll.Visibility(f.text("show_results")), f.checked("moderated") && was.Kind == poll.Questions
		},
		Alias:    input.Field[string]{Set: f.Has("alias"), Value: f.text("alias")},
		Domain:   input.Field[string]{Set: f.Has("domain"), Value: f.text("domain")},
		ClosesAt: input.Set(f.dateTime("closes_at", was.ClosesAt)),
		Expiry:   input.Expiry{At: input.Field[time.Time]{Set: !end.Equal(was.ExpiresAt), Value: end}},
	}
	if was.IsQuiz() {
		in.Correct = f.rightAnswer(max(len(was.Options), len(in.Options.Value)))
	}
	return in
}
