package web

import (
	"cmp"
	"net/url"
	"slices"

	"waypost/control/internal/input"
	"waypost/control/internal/record"
	"waypost/shared/poll"
)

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
