package rooms

import (
	"cmp"
	"context"
	"errors"

	"waypost/control/internal/access"
	"waypost/control/internal/paging"
	"waypost/control/internal/polls"
	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/i18n"
	"waypost/shared/poll"
	"waypost/shared/room"
	"waypost/shared/store"
)

// Summary is a room in a list.
type Summary struct {
	room.Room
	// URL is the audience's page, and ProjectorURL the screen of the hall. That is on the default domain, where the presenter is logged in.
	URL, ProjectorURL string
}

// Room is a room as its owner sees it.
type Room struct {
	Summary
	// Polls are its questions, in order.
	Polls []polls.Poll
	// Open says that the current question takes votes. Voting stays set when a quiz's time is up.
	Open bool
	// Present is how many follow the room now.
	Present int
	// ManageToken is set once, when an anonymous caller has made the room.
	ManageToken string
}

// Question returns the current question, or nil.
func (r *Room) Question() *polls.Poll {
	for i := range r.Polls {
		if r.Polls[i].ID == r.CurrentID() {
			return &r.Polls[i]
		}
	}
	return nil
}

// Get returns one room with its questions.
func (s *Service) Get(ctx context.Context, actor access.Actor, id string) (Room, error) {
	r, err := s.authorized(ctx, actor, id, account.Viewer)
	if err != nil {
		return Room{}, err
	}
	return s.view(ctx, r)
}

// Check returns an error unless the actor may see the room.
func (s *Service) Check(ctx context.Context, actor access.Actor, id string) error {
	_, err := s.authorized(ctx, actor, id, account.Viewer)
	return err
}

// List lists the rooms of the actor's workspace, newest first.
func (s *Service) List(ctx context.Context, actor access.Actor, request paging.Request) (paging.Page[Summary], error) {
	if err := actor.Need(account.Viewer); err != nil {
		return paging.Page[Summary]{}, err
	}
	page, err := request.NewestFirst()
	if err != nil {
		return paging.Page[Summary]{}, err
	}
	rooms, err := s.stores.Rooms.List(ctx, actor.Workspace, page)
	summaries := make([]Summary, len(rooms))
	for i, r := range rooms {
		summaries[i] = s.summary(r)
	}
	return paging.PageOf(summaries, page.Limit, func(r Summary) string { return paging.CursorAt(r.CreatedAt, r.ID) }), err
}

// Standings returns the players' scores over the room's quizzes that have ended.
func (s *Service) Standings(ctx context.Context, r *Room) (poll.Standings, error) {
	quizzes := make([]*poll.Poll, len(r.Polls))
	for i := range r.Polls {
		quizzes[i] = &r.Polls[i].Poll
	}
	return s.ballots.Standings(ctx, quizzes...)
}

func (s *Service) summary(r room.Room) Summary {
	return Summary{Room: r, URL: r.JoinURL(s.BaseURL), ProjectorURL: r.Name().ShortURL(s.BaseURL) + "/present"}
}

func (s *Service) view(ctx context.Context, r room.Room) (Room, error) {
	questions, err := s.questionsOf(ctx, &r)
	if err != nil {
		return Room{}, err
	}
	view := Room{Summary: s.summary(r), Polls: s.polls.WithCounts(ctx, questions)}
	if q := view.Question(); q != nil {
		view.Open = q.TakesVotes(s.Now())
	}
	if view.Present, err = s.stores.Audiences.Count(ctx, r.ID); err != nil {
		s.Log.Warn("showing a room without the size of its audience", "error", err)
	}
	return view, nil
}

// Find returns the path of the room whose code someone typed. Anyone may ask.
func (s *Service) Find(ctx context.Context, typed string) (path string, _ error) {
	code, ok := room.ParseCode(typed)
	if !ok {
		return "", fault.Translated(fault.InvalidRequest, i18n.M("A room's code has eight digits."))
	}
	r, err := s.stores.Rooms.Get(ctx, code)
	if errors.Is(err, store.ErrNotFound) {
		return "", room.NotFound()
	}
	return "/" + code, cmp.Or(err, r.CheckPublic(s.Now()))
}
