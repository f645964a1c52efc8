package web

import (
	"net/url"

	"waypost/control/internal/input"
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
