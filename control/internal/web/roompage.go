package web

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"

	"waypost/control/internal/input"
	"waypost/control/internal/record"
	"waypost/control/internal/rooms"
	"waypost/shared/page"
	"waypost/shared/page/pollview"
	"waypost/shared/page/qr"
	"waypost/shared/poll"
)

// roomView is the owner's page of one room, or its remote, in a workspace or under a private link.
type roomView struct {
	frame
	Room      rooms.Room
	Self      string
	Questions []questionItem

	Code        qr.Code
	Form        *page.Form
	Domains     []page.Option
	Leaderboard []poll.Score

	// Current is the current question on the remote, and Results are its results so far.
	Current *questionItem
	Results pollview.Results
}

// questionItem is a question with its place in the room.
type questionItem struct {
	pollItem
	Index, Number        int
	Path                 string
	First, Last, Current bool
	// Unapproved counts the audience's questions that wait for approval. Only the remote has it.
	Unapproved int
}

// Label names the kind of question.
func (q questionItem) Label() string {
	if q.IsQuiz() {
		return "Quiz"
	}
	return q.Kind.Info().Badge
}

// RoomPath is the owner's page of a room, for the pages of its questions.
func (f frame) RoomPath(id string) string {
	if f.Private != "" {
		return managePath("rooms", id)
	}
	return f.Nav.Root + "/rooms/" + id
}

// Edits keeps the page from offering what would be refused.
func (v *roomView) Edits() bool { return v.Private != "" || v.Nav.Edits }

func (x *request) roomView() (*roomView, error) {
	r, err := x.app.Rooms.Get(x.ctx(), x.actor, x.r.PathValue("id"))
	if err != nil {
		return nil, err
	}
	view := &roomView{Room: r, Self: x.self("rooms"), Questions: make([]questionItem, len(r.Polls))}
	for i, p := range r.Polls {
		view.Questions[i] = questionItem{
			pollItem: pollItem{p}, Index: i, Number: i + 1, Path: view.Self + "/questions/" + p.ID, First: i == 0, Last: i == len(r.Polls)-1, Current: p.ID == r.CurrentID(),
		}
		if view.Questions[i].Current {
			view.Current = &view.Questions[i]
		}
	}
	return view, x.inThisWorkspace(r.Workspace)
}

func (x *request) editRoom() error {
	view, err := x.roomView()
	if err != nil {
		return err
	}
	r := &view.Room
	view.Form = x.submit(url.Values{"title": {r.Title}, "alias": {r.Alias}, "domain": {r.Domain}}, func(f *fields) error {
		_, err := x.app.Rooms.Edit(x.ctx(), x.actor, r.ID, rooms.Edit{Input: rooms.Input{
			Title: input.Set(f.text("title")), Alias: input.Set(f.text("alias")), Domain: input.Field[string]{Set: f.Has("domain"), Value: f.text("domain")},
		}})
		return x.finish(err, view.Self, "Your changes are saved.")
	})
	if x.answered {
		return nil
	}
	if view.Domains, err = x.pollDomains(r.Domain); err != nil {
		return err
	}
	standings, err := x.app.Rooms.Standings(x.ctx(), r)
	if err != nil {
		return err
	}
	view.Leaderboard = standings.Top(poll.TopScores)
	if view.Code, err = qr.New(r.URL); err != nil {
		return err
	}
	return x.show("room", r.Title, view)
}

func (x *request) roomCode() error {
	r, err := x.app.Rooms.Get(x.ctx(), x.actor, x.r.PathValue("id"))
	if err != nil {
		return err
	}
	return x.downloadCode(r.ID, r.URL)
}

func (x *request) roomCSV() error {
	id := x.r.PathValue("id")
	if err := x.app.Rooms.Check(x.ctx(), x.actor, id); err != nil {
		return err
	}
	return x.download("room-"+id+".csv", csvType, func() error { return x.app.Rooms.Export(x.ctx(), x.actor, id, x) })
}

// remote is the presenter's page for a phone. It shows the results also while the audience sees none.
func (x *request) remote() error {
	view, err := x.roomView()
	if err != nil {
		return err
	}
	if view.Current != nil {
		results, err := x.app.Polls.Results(x.ctx(), x.actor, view.Current.ID)
		if err != nil {
			return err
		}
		view.Results = pollview.New(results)
	}
	for i, q := range view.Questions {
		if !q.Moderated {
			continue
		}
		m, err := x.moderation(q.ID, "")
		if err != nil {
			return err
		}
		view.Questions[i].Unapproved = len(m.Waiting)
	}
	if view.frame, err = x.frame(view.Room.Title); err != nil {
		return err
	}
	view.Layout, view.Scripts = page.Bare, []string{"remote.js"}
	return x.render("room-remote", view)
}

// controlRoom takes the buttons of the remote and of the projector.
func (x *request) controlRoom() error {
	f, id := x.postedFields(), x.r.PathValue("id")
	number := func(name string) input.Field[int] {
		n, err := strconv.Atoi(f.Get(name))
		if err != nil && f.Has(name) {
			f.refuse(name, "Write a whole number.")
		}
		return input.Field[int]{Set: f.Has(name), Value: n}
	}
	onOrOff := func(name string) input.Field[bool] {
		return input.Field[bool]{Set: f.Has(name), Value: f.Get(name) == "on"}
	}
	edit := rooms.Edit{Voting: onOrOff("voting"), ResultsShown: onOrOff("results")}
	if f.Has("current") || f.Has("step") {
		edit = rooms.GoTo(number("current"), number("step").Value)
	}
	if f.err != nil {
		return f.err
	}
	_, err := x.app.Rooms.Edit(x.ctx(), x.actor, id, edit)
	if f.Has("projector") {
		return x.finish(err, "/"+url.PathEscape(id)+"/present", "")
	}
	return x.finish(err, x.self("rooms")+"/remote", "")
}

// newQuestion is the form for a new poll, without what a room decides.
func (x *request) newQuestion() error {
	room, err := x.roomView()
	if err := cmp.Or(err, x.mayChangeRooms()); err != nil {
		return err
	}
	form := x.submit(nil, func(f *fields) error {
		in := f.newPollInput()
		if f.err != nil {
			return f.err
		}
		_, err := x.app.Rooms.AddQuestion(x.ctx(), x.actor, room.Room.ID, in, input.Field[int]{})
		if x.r.URL.Query().Has("remote") {
			return x.finish(err, room.Self+"/remote", "")
		}
		return x.finish(err, room.Self, "The question is added.")
	})
	if x.answered {
		return nil
	}
	around, err := x.frame("Add a question")
	if err != nil {
		return err
	}
	around.Scripts = append(around.Scripts, "options.js")
	return x.render("poll-new", newPollView{formView: formView{around, form}, Kinds: formKinds(), Numbers: new(poll.Settings).Numbers(), Room: room})
}

// openQuestion leads to the page of a question's poll, or to the page that moderates it.
func (x *request) openQuestion() error {
	view, err := x.roomView()
	if err != nil {
		return err
	}
	id, below := x.r.PathValue("poll"), ""
	if !slices.Contains(view.Room.Questions, id) {
		return record.NotFound("question")
	}
	if x.r.URL.Query().Has("moderate") {
		below = "/moderate"
	}
	if x.managed == nil {
		return x.redirect(x.list("polls")+"/"+id+below, "")
	}
	x.rememberToken("polls", id, x.managed.token)
	return x.redirect(managePath("polls", id)+below, "")
}

func (x *request) moveQuestion() error {
	places := 1
	if x.postedFields().Has("up") {
		places = -1
	}
	err := x.app.Rooms.MoveQuestion(x.ctx(), x.actor, x.r.PathValue("id"), x.r.PathValue("poll"), places)
	return x.finish(err, x.self("rooms")+"#question-"+url.PathEscape(x.r.PathValue("poll")), "")
}

func (x *request) removeQuestion() error {
	err := x.app.Rooms.RemoveQuestion(x.ctx(), x.actor, x.r.PathValue("id"), x.r.PathValue("poll"))
	return x.finish(err, x.self("rooms"), "The question is deleted.")
}
