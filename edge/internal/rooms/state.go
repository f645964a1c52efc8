package rooms

import (
	"cmp"
	"sync"
	"sync/atomic"
	"time"

	"waypost/edge/internal/polls/results"
	"waypost/edge/internal/polls/voting"
	"waypost/shared/i18n"
	"waypost/shared/poll"
	"waypost/shared/room"
)

// scene is what the presenter has set up. It comes from this process's cache, so looking at it costs the stores nothing.
type scene struct {
	room *room.Room
	// question is the current question's poll. It is nil if there is none, or the public may not see it.
	question *poll.Poll
	open     bool
	at       time.Time
}

// same reports whether nothing has moved between two scenes.
func (s scene) same(other scene) bool {
	return s.room.Revision == other.room.Revision && s.open == other.open && (s.question == nil) == (other.question == nil) &&
		(s.question == nil || s.question.Revision == other.question.Revision)
}

// after orders two scenes of a room.
func (s scene) after(other scene) bool {
	order := cmp.Compare(s.room.Revision, other.room.Revision)
	if order == 0 && s.question != nil && other.question != nil {
		order = cmp.Compare(s.question.Revision, other.question.Revision)
	}
	return cmp.Or(order, s.at.Compare(other.at)) > 0
}

func (h *Handler) sceneOf(r *room.Room) (scene, error) {
	s := scene{room: r, at: time.Now()}
	if r.CurrentID() == "" {
		return s, nil
	}
	p, err := h.Cache.Poll(r.CurrentID())
	if p != nil && p.CheckPublic(s.at) == nil {
		s.question, s.open = p, p.TakesVotes(s.at)
	}
	return s, err
}

// state is a room at one moment, with nothing in it that differs between viewers. It is shared and must not be modified.
type state struct {
	scene
	// counted is the current question's results, and shown says that the audience may see them.
	counted *results.State
	shown   bool
	// standings is set while the results of a quiz that has ended are shown.
	standings  *poll.Standings
	alwaysOpen []room.OpenPoll
	present    int

	// events has a place for each format. largest is the size of the largest one so far.
	events [formats]struct {
		once       sync.Once
		data, text []byte
	}
	largest atomic.Int64
}

// formats counts JSON, and the HTML of phones and of projectors in each language.
const formats = 1 + 2*i18n.Count

// read returns the state of a scene. Concurrent reads share their round trips to the live store.
func (h *Handler) read(sc scene) (_ *state, err error) {
	s := &state{scene: sc}
	questions, err := h.questionsOf(sc.room)
	if err != nil {
		return nil, err
	}
	for _, p := range questions {
		if p.Kind == poll.Questions && p.ID != sc.room.CurrentID() && p.TakesVotes(s.at) {
			s.alwaysOpen = append(s.alwaysOpen, room.OpenPoll{PollID: p.ID, Title: p.Title})
		}
	}
	if sc.question == nil {
		return s, nil
	}
	if s.counted, err = h.Results.Read(sc.question); err != nil {
		return nil, err
	}
	// The room may say "hide" a moment before its poll does.
	s.shown = (sc.room.ResultsShown || sc.question.Kind == poll.Questions) && voting.Anyone.Check(s.counted.Poll, s.at) == nil
	if s.shown && s.counted.Results.Correct != nil {
		s.standings, err = h.standings(sc.room.ID, questions)
	}
	return s, err
}

// questionsOf returns the polls of a room, from the cache.
func (h *Handler) questionsOf(r *room.Room) ([]*poll.Poll, error) {
	questions := make([]*poll.Poll, 0, len(r.Questions))
	for _, id := range r.Questions {
		p, err := h.Cache.Poll(id)
		if err != nil {
			return nil, err
		}
		if p != nil && !p.Blocked {
			questions = append(questions, p)
		}
	}
	return questions, nil
}

// results returns what the audience may see of the results, or nil. A quiz's leaderboard is that of the whole room.
func (s *state) results() *poll.Results {
	if !s.shown {
		return nil
	}
	r := s.counted.Results
	if s.standings != nil {
		r.Leaderboard, r.Standings = s.standings.Top(poll.TopScores), *s.standings
	}
	return &r
}

func (s *state) answered() int64 {
	if s.counted == nil {
		return 0
	}
	return s.counted.Results.Voters
}

// event is the state as the API streams it.
func (s *state) event() room.Event {
	r := s.room
	e := room.Event{
		ID: r.ID, Title: r.Title, QuestionCount: len(r.Questions), Controls: room.Controls{Current: r.Current, Voting: s.open, ResultsShown: s.shown},
		AlwaysOpen: s.alwaysOpen, Present: s.present, Answered: s.answered(),
	}
	if s.counted != nil {
		e.PollID, e.Question = s.question.ID, &s.counted.Results.Poll
	}
	if s.shown {
		e.Results = &s.counted.Results
	}
	if s.standings != nil {
		e.Leaderboard = s.standings.Top(poll.TopScores)
	}
	return e
}
