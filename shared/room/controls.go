package room

import (
	"slices"
	"time"

	"waypost/shared/fault"
	"waypost/shared/link"
	"waypost/shared/poll"
)

// roomBlock is the cause of a question's block while its room is blocked.
const roomBlock link.BlockCause = "room"

// Controls are what the presenter sets. Voting and ResultsShown apply to the current question.
type Controls struct {
	// Current counts from 0.
	Current      int  `json:"current"`
	Voting       bool `json:"voting"`
	ResultsShown bool `json:"results_shown"`
}

// CheckQuestion refuses a poll whose voters the audience of a room could not be.
func CheckQuestion(p *poll.Poll) error {
	if p.OneVotePer == poll.PerInvite {
		return fault.Invalid("one_vote_per", "The audience of a room joins by its code, so a question cannot be by invitation.")
	}
	return nil
}

// OpenVoting opens the current question in the room's present revision, also if it is a quiz that has ended.
func (r *Room) OpenVoting() { r.Voting, r.OpenedIn = true, r.Revision }

// GoTo makes another question, whose poll is p, the current one. Voting goes on there, unless that would
// reopen a quiz whose right answer is out.
func (r *Room) GoTo(index int, p *poll.Poll, now time.Time) {
	if index == r.Current {
		return
	}
	if r.Current = index; p.IsQuiz() && p.Closed(now) {
		r.Voting = false
	} else if r.Voting {
		r.OpenVoting()
	}
}

// Rewind sets the controls of a new run. first is the poll of the first question, or nil.
// A quiz waits for the presenter, so that nobody plays before the others have joined.
func (r *Room) Rewind(first *poll.Poll) {
	if r.Controls = (Controls{}); first != nil && !first.IsQuiz() {
		r.OpenVoting()
	}
}

// Reorder puts the questions in a new order. The current one stays current.
func (r *Room) Reorder(ids []string) error {
	if !slices.Equal(slices.Sorted(slices.Values(ids)), slices.Sorted(slices.Values(r.Questions))) {
		return fault.Invalid("order", "List the id of each of the room's %d questions once.", len(r.Questions))
	}
	r.setQuestions(ids)
	return nil
}

// Insert adds a question before the one at index. The current one stays current.
func (r *Room) Insert(index int, id string) error {
	switch {
	case len(r.Questions) >= MaxQuestions:
		return fault.New(fault.Conflict, "A room has at most %d questions. Remove one first.", MaxQuestions)
	case index < 0 || index > len(r.Questions):
		return fault.Invalid("position", "The position is from 0 to %d.", len(r.Questions))
	}
	r.setQuestions(slices.Concat(r.Questions[:index], []string{id}, r.Questions[index:]))
	return nil
}

// Remove takes a question out. If it was the current one, its neighbour takes its place, closed and with hidden results.
func (r *Room) Remove(id string) {
	r.setQuestions(slices.DeleteFunc(slices.Clone(r.Questions), func(other string) bool { return other == id }))
}

func (r *Room) setQuestions(ids []string) {
	if at := slices.Index(ids, r.CurrentID()); at >= 0 {
		r.Current = at
	} else {
		r.Controls = Controls{Current: max(min(r.Current, len(ids)-1), 0)}
	}
	r.Questions = ids
}

// Direct brings the poll of one of the room's questions in line with this revision of the room, unless it follows a later one.
// Polls are what edges check votes and readers against, so this is what makes the controls bind.
func (r *Room) Direct(p *poll.Poll, now time.Time) {
	if p.RoomRevision > r.Revision {
		return
	}
	current, standing := p.ID == r.CurrentID(), p.Kind == poll.Questions
	p.Room, p.Workspace, p.ManageHash, p.Domain, p.ExpiresAt = r.ID, r.Workspace, r.ManageHash, r.Domain, r.ExpiresAt
	p.SetBlock(roomBlock, r.Blocked)
	p.ResultsHidden = !standing && (!current || !r.ResultsShown)
	switch open := current && r.Voting || standing && !current; {
	case open && (p.Waiting || p.RoomRevision < r.OpenedIn):
		_ = p.Reopen(now) // a blocked or expired poll stays as it is
	case open, p.Waiting, !p.ClosedAt.IsZero():
	case p.IsQuiz() || p.ShowResults == poll.AfterClose: // these show something at their end, which a pause is not
		p.ClosedAt = now
	default:
		p.Waiting = true
	}
	p.RoomRevision = r.Revision
}

// Pending reports whether the poll of the current question has yet to learn that the presenter opened it.
func (r *Room) Pending(current *poll.Poll) bool { return r.Voting && current.RoomRevision < r.OpenedIn }
