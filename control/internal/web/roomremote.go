package web

import (
	"net/url"
	"strconv"

	"waypost/control/internal/input"
	"waypost/control/internal/rooms"
	"waypost/shared/page"
	"waypost/shared/page/pollview"
)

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
