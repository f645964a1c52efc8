package polls

import (
	"cmp"
	"context"

	"waypost/control/internal/parallel"
	"waypost/control/internal/record"
	"waypost/shared/fault"
	"waypost/shared/poll"
	"waypost/shared/room"
)

var errInRoom = fault.New(fault.Conflict, "This poll is a question of a room. Change it there.")

// checkNotInRoom refuses what a room decides for its questions.
func checkNotInRoom(p *poll.Poll) error {
	if p.Room != "" {
		return errInRoom
	}
	return nil
}

// checkEditInRoom refuses an edit that would take a room's question away from the presenter's controls, or from the audience.
func checkEditInRoom(was, next *poll.Poll) error {
	switch {
	case was.Room == "":
		return nil
	case next.Address != was.Address || !next.ExpiresAt.Equal(was.ExpiresAt) || !next.ClosesAt.Equal(was.ClosesAt):
		return errInRoom
	case (was.Kind == poll.Questions) != (next.Kind == poll.Questions): // only that kind is open while another is current
		return fault.New(fault.Conflict, "In a room, a poll cannot change to or from the kind questions. Add a new question instead.").On("kind")
	}
	return room.CheckQuestion(next)
}

// removeFromOtherQuizzes removes a nickname from the other quizzes of a question's room, since a player keeps theirs throughout.
func (s *Service) removeFromOtherQuizzes(ctx context.Context, question *poll.Poll, nickname string) error {
	r, err := s.stores.Rooms.Get(ctx, question.Room)
	if err != nil {
		return record.IgnoreNotFound(err)
	}
	return cmp.Or(parallel.Each(len(r.Questions), func(i int) error {
		p, err := s.stores.Polls.Get(ctx, r.Questions[i])
		if err != nil || p.ID == question.ID || !p.IsQuiz() {
			return record.IgnoreNotFound(err)
		}
		return s.ballots.Moderate(ctx, &p, poll.Ruling{Nickname: nickname})
	})...)
}
