package web

import (
	"net/url"

	"waypost/control/internal/input"
	"waypost/control/internal/rooms"
	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/page"
)

const joinPath = "/_/join"

func (s *site) roomRoutes() {
	const managed, listed = managePrefix + "rooms/{id}", "/app/w/{workspace}/rooms"
	token := withToken("rooms", func(x *request) error { return x.app.Rooms.Check(x.ctx(), x.actor, x.r.PathValue("id")) })
	s.route(get, joinPath, (*request).home)
	s.route(both, "/_/rooms/new", (*request).createRoom)
	s.route(post, managed+"/claim", token, (*request).claimRoom)
	s.route(get, listed, member, (*request).rooms)
	s.route(both, listed+"/new", member, (*request).newRoom)
	for room, authorize := range map[string]handler{managed: token, listed + "/{id}": member} {
		s.route(both, room, authorize, (*request).editRoom)
		s.route(get, room+"/qr.svg", authorize, (*request).roomCode)
		s.route(get, room+"/qr.png", authorize, (*request).roomCode)
		s.route(get, room+"/results.csv", authorize, (*request).roomCSV)
		s.route(get, room+"/remote", authorize, (*request).remote)
		s.route(post, room+"/control", authorize, (*request).controlRoom)
		s.route(both, room+"/questions/new", authorize, (*request).newQuestion)
		s.route(get, room+"/questions/{poll}", authorize, (*request).openQuestion)
		s.route(post, room+"/questions/{poll}/move", authorize, (*request).moveQuestion)
		s.route(post, room+"/questions/{poll}/delete", authorize, (*request).removeQuestion)
		s.route(post, room+"/duplicate", authorize, (*request).duplicateRoom)
		s.route(post, room+"/reset", authorize, (*request).resetRoom)
		s.route(post, room+"/delete", authorize, (*request).deleteRoom)
	}
}

// joinForm is the home page's field for a room's code. When that was sent, it leads to the room or holds the reason why not.
func (x *request) joinForm() *page.Form {
	form := page.NewForm(nil)
	if x.r.URL.Path != joinPath || !x.r.URL.Query().Has("code") {
		return form
	}
	form.Values = x.r.URL.Query()
	address, err := x.app.Rooms.Find(x.ctx(), form.Values.Get("code"))
	if err := x.finish(err, address, ""); err != nil {
		x.refuse(form, fault.From(err).On("code"))
	}
	return form
}

type roomsView struct {
	frame
	Rooms []rooms.Summary
	Pager pager
}

func (x *request) rooms() error {
	found, err := x.app.Rooms.List(x.ctx(), x.actor, x.paging())
	if err != nil {
		return err
	}
	return x.show("rooms", "Rooms", &roomsView{Rooms: found.Items, Pager: x.pager(found.NextCursor)})
}

// createRoom is the public form, and newRoom the same form in a workspace.
func (x *request) createRoom() error {
	if !x.app.AnonymousPolls() {
		if err := loggedIn(x); err != nil || x.answered {
			return err
		}
	}
	return x.roomForm(x.publicFrame("Create a room"))
}

func (x *request) newRoom() error {
	f, err := x.frame("Create a room")
	if err != nil {
		return err
	}
	return x.roomForm(f)
}

func (x *request) roomForm(around frame) error {
	if err := x.mayChangeRooms(); err != nil {
		return err
	}
	form := x.submit(nil, func(f *fields) error {
		made, err := x.app.Rooms.Create(x.ctx(), x.actor, rooms.Input{Title: input.Set(f.text("title")), Alias: input.Set(f.text("alias"))}, nil)
		return x.openRoom(made, err, "Your room is ready. Add its first question.")
	})
	return x.render("room-new", formView{around, form})
}

// mayChangeRooms keeps a viewer from filling in a form that would be refused.
func (x *request) mayChangeRooms() error {
	if x.actor.LoggedIn() && !x.actor.Can(account.Editor) {
		return fault.New(fault.Forbidden, "You are a viewer in this workspace, so you cannot make or change rooms. An owner can make you an editor.")
	}
	return nil
}

// openRoom sends the browser to a new room's page, unless making it failed.
func (x *request) openRoom(made rooms.Room, err error, message string) error {
	if err == nil && made.ManageToken != "" {
		return x.openManaged("rooms", made.ID, made.ManageToken)
	}
	return x.finish(err, workspacePath(made.Workspace)+"/rooms/"+url.PathEscape(made.ID), message)
}

func (x *request) claimRoom() error {
	claimed, err := x.app.Rooms.Claim(x.ctx(), x.user, x.r.PathValue("id"), x.managed.token)
	return x.openRoom(claimed, err, "The room is now in your workspace.")
}

func (x *request) duplicateRoom() error {
	made, err := x.app.Rooms.Duplicate(x.ctx(), x.actor, x.r.PathValue("id"))
	return x.openRoom(made, err, "This is the copy. It has a code of its own, and no votes.")
}

func (x *request) resetRoom() error {
	_, err := x.app.Rooms.Reset(x.ctx(), x.actor, x.r.PathValue("id"))
	return x.finish(err, x.self("rooms"), "A new run has begun. The earlier results are in the CSV file and on each question's page.")
}

func (x *request) deleteRoom() error {
	return x.finish(x.app.Rooms.Delete(x.ctx(), x.actor, x.r.PathValue("id"), ""), x.list("rooms"), "The room is deleted.")
}
