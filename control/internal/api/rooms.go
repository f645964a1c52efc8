package api

import (
	"context"
	"net/http"
	"strconv"

	"github.com/danielgtaylor/huma/v2"

	"waypost/control/internal/access"
	"waypost/control/internal/input"
	"waypost/control/internal/polls"
	"waypost/control/internal/rooms"
	"waypost/shared/room"
)

const roomsTag = "Rooms"

func (a *API) roomRoutes() {
	onRoom := func(act func(context.Context, access.Actor, string) (rooms.Room, error)) handler[ByID, tagged[roomBody]] {
		return func(ctx context.Context, actor access.Actor, in *ByID) (*tagged[roomBody], error) {
			return a.answerRoom(act(ctx, actor, in.ID))
		}
	}
	route(a, operation{
		route: "POST /api/v1/rooms", id: "createRoom", tag: roomsTag, summary: "Create a room", maxBody: 1 << 20,
		about:  "It begins at its first question, which takes votes unless it is a quiz. Without an account the answer holds a manage_token, which is also that of its polls.",
		status: http.StatusCreated, auth: withOrWithoutToken, inWorkspace: true,
	}, a.createRoom)
	route(a, operation{route: "GET /api/v1/rooms", id: "listRooms", tag: roomsTag, summary: "List rooms, newest first", inWorkspace: true},
		listsPage(a.app.Rooms.List, summaryOfRoom))
	route(a, operation{route: "GET /api/v1/rooms/{id}", id: "getRoom", tag: roomsTag, summary: "Read a room with its questions"}, onRoom(a.app.Rooms.Get))
	route(a, operation{
		route: "PATCH /api/v1/rooms/{id}", id: "editRoom", tag: roomsTag, summary: "Present or edit a room",
		about: "A field that is absent keeps its value. The controls bind every vote that is sent after the answer. " +
			"Any question but the current one refuses votes with 409 and hides its results, except one of the kind questions.",
	}, func(ctx context.Context, actor access.Actor, in *editOn[roomChanges]) (*tagged[roomBody], error) {
		return a.answerRoom(a.app.Rooms.Edit(ctx, actor, in.ID, in.Body.edit(in.IfMatch)))
	})
	route(a, operation{route: "DELETE /api/v1/rooms/{id}", id: "deleteRoom", tag: roomsTag, summary: "Delete a room, its questions and their votes"},
		func(ctx context.Context, actor access.Actor, in *struct {
			ByID
			Conditional
		}) (*nothing, error) {
			return nil, a.app.Rooms.Delete(ctx, actor, in.ID, in.IfMatch)
		})
	route(a, operation{
		route: "POST /api/v1/rooms/{id}/questions", id: "addRoomQuestion", tag: roomsTag, summary: "Add a question",
		about: "The current question stays current. To edit a question, edit its poll.", status: http.StatusCreated,
	}, a.addRoomQuestion)
	route(a, operation{route: "DELETE /api/v1/rooms/{id}/questions/{poll}", id: "removeRoomQuestion", tag: roomsTag, summary: "Delete a question and its votes"},
		func(ctx context.Context, actor access.Actor, in *struct {
			ByID
			Poll string `path:"poll"`
		}) (*nothing, error) {
			return nil, a.app.Rooms.RemoveQuestion(ctx, actor, in.ID, in.Poll)
		})
	route(a, operation{
		route: "POST /api/v1/rooms/{id}/duplicate", id: "duplicateRoom", tag: roomsTag, summary: "Copy a room and its questions",
		about: "The copy has a new code, no alias and no votes.", status: http.StatusCreated,
	}, onRoom(a.app.Rooms.Duplicate))
	route(a, operation{
		route: "POST /api/v1/rooms/{id}/reset", id: "resetRoom", tag: roomsTag, summary: "Start a new run under the same code",
		about: "Every question starts without votes. The export keeps the earlier runs.",
	}, onRoom(a.app.Rooms.Reset))
	route(a, operation{
		route: "POST /api/v1/rooms/{id}/claim", id: "claimRoom", tag: roomsTag, summary: "Move a room made without an account into a workspace", inWorkspace: true,
	}, func(ctx context.Context, actor access.Actor, in *requestOn[claimFields]) (*tagged[roomBody], error) {
		return a.answerRoom(a.app.Rooms.Claim(ctx, actor, in.ID, in.Body.ManageToken))
	})
	rawRoute(a, operation{
		route: "GET /api/v1/rooms/{id}/export", id: "exportRoom", tag: roomsTag, summary: "Download the results of every run as CSV", status: http.StatusOK,
		document: func(o *huma.Operation) { o.Responses["200"] = textResponse("text/csv", "A row for each answer.") },
	}, a.exportRoom)
	a.followingRoutes()
}

func (a *API) createRoom(ctx context.Context, actor access.Actor, in *request[newRoom]) (_ *tagged[roomBody], err error) {
	questions := make([]polls.Input, len(in.Body.Questions))
	for i := range questions {
		if questions[i], err = in.Body.Questions[i].input(); err != nil {
			return nil, rooms.InQuestion(i, err)
		}
	}
	return a.answerRoom(a.app.Rooms.Create(ctx, actor, in.Body.input(), questions))
}

type newQuestion struct {
	ByID
	Position string `query:"position" pattern:"^[0-9]{1,3}$" doc:"Where it goes, counted from 0. By default it is the last."`
	Body     pollFields
}

func (a *API) addRoomQuestion(ctx context.Context, actor access.Actor, in *newQuestion) (*tagged[roomBody], error) {
	question, err := in.Body.input()
	if err != nil {
		return nil, err
	}
	position, notGiven := strconv.Atoi(in.Position)
	return a.answerRoom(a.app.Rooms.AddQuestion(ctx, actor, in.ID, question, input.Field[int]{Set: notGiven == nil, Value: position}))
}

func (a *API) exportRoom(w http.ResponseWriter, r *http.Request, actor access.Actor, in *ByID) error {
	if err := a.app.Rooms.Check(r.Context(), actor, in.ID); err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/csv; charset=utf-8")
	w.Header().Set("Content-Disposition", `attachment; filename="room-`+in.ID+`.csv"`)
	return a.app.Rooms.Export(r.Context(), actor, in.ID, w)
}

// followingRoutes documents what the edge serves.
func (a *API) followingRoutes() {
	add := func(op operation, answer *huma.Response) {
		op.tag, op.auth = roomsTag, public
		described := a.describe(op)
		described.Parameters, described.Responses["200"] = []*huma.Param{parameter("path", "id", "The room's id.")}, answer
		a.huma.OpenAPI().AddOperation(&described)
	}
	events := textResponse("text/event-stream", "Server-sent events. The data of each is the object that is described here as JSON.")
	events.Content["application/json"] = jsonContent[room.Event](a)["application/json"]
	add(operation{route: "GET /api/v1/rooms/{id}/events", id: "followRoom", summary: "Follow a room live", about: "Each stream counts as one person who is present."}, events)
	add(operation{route: "GET /api/v1/rooms/{id}/leaderboard", id: "getLeaderboard", summary: "Read the scores of the quizzes that have ended"},
		&huma.Response{Description: "The best 100 players.", Content: jsonContent[room.Leaderboard](a)})
}

func textResponse(contentType, description string) *huma.Response {
	return &huma.Response{Description: description, Content: map[string]*huma.MediaType{contentType: {Schema: &huma.Schema{Type: huma.TypeString}}}}
}
