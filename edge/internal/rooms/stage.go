package rooms

import (
	"waypost/shared/page"
	"waypost/shared/page/pollview"
	"waypost/shared/poll"
	"waypost/shared/room"
)

// stage is the data of the part of a page that follows the presenter. In an event it is the same for every viewer.
type stage struct {
	page.Meta
	Room *room.Room
	// Poll is the current question, or nil. It holds a quiz's right answer, which no template may show.
	Poll *poll.Poll
	// Key changes when the ballot has to be drawn anew.
	Key, Shape string
	// Ended is a quiz that has been played.
	Open, Ended bool
	Ballot      pollview.Ballot
	Countdown   pollview.Countdown
	// Results is nil while they are hidden.
	Results      *pollview.Results
	HasStandings bool
	AlwaysOpen   []room.OpenPoll
	Present      int
	Answered     int64

	// Nonce and Locked are set only in a whole page. Locked says that this visitor has answered, and cannot again.
	Nonce  string
	Locked bool
}

func newStage(s *state) stage {
	v := stage{Room: s.room, Poll: s.question, Open: s.open, HasStandings: s.standings != nil, AlwaysOpen: s.alwaysOpen, Present: s.present, Answered: s.answered()}
	p := s.question
	if p == nil {
		return v
	}
	v.Shape, v.Ballot, v.Ended = p.Gate().Shape, pollview.NewBallot(p, nil, nil), p.IsQuiz() && p.Closed(s.at)
	if v.Key = p.TallyID() + " " + v.Shape; !v.Ended {
		v.Countdown = pollview.NewCountdown(p)
	}
	if results := s.results(); results != nil {
		v.Results = new(pollview.New(*results))
	}
	return v
}

// Number is the current question's, counted from 1.
func (v stage) Number() int { return v.Room.Current + 1 }

// TakesQuestions reports whether the current question is the audience's turn to ask.
func (v stage) TakesQuestions() bool { return v.Poll.Kind == poll.Questions }

// Again reports whether someone who has answered may send the form again.
func (v stage) Again() bool {
	return v.Poll.AllowChange || v.Poll.OneVotePer == poll.Unlimited || v.TakesQuestions()
}

// Withheld reports whether the options are a quiz's that has not begun, so that nobody has longer than its time limit.
func (v stage) Withheld() bool { return v.Poll.IsQuiz() && !v.Open && !v.Ended }
