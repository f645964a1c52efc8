package rooms

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"time"

	"waypost/control/internal/access"
	"waypost/control/internal/audit"
	"waypost/control/internal/record"
	"waypost/shared/account"
	"waypost/shared/link"
	"waypost/shared/poll"
	"waypost/shared/room"
	"waypost/shared/store"
)

// settleDelay is longer than a request takes from storing its job to storing its room.
const settleDelay = 3 * store.WriteDeadline

// change is one write to a room.
type change struct {
	// actor is who the audit log names. Without one nothing is logged.
	actor *access.Actor
	read  func() (room.Room, error)
	// apply gets the next revision. It runs again if another write comes between.
	apply func(*room.Room) error
	// loose are polls that are being added or removed. Those that the room does not list afterwards are deleted.
	loose []string
}

func (s *Service) stored(ctx context.Context, id string) func() (room.Room, error) {
	return func() (room.Room, error) { return s.stores.Rooms.Get(ctx, id) }
}

func (s *Service) asEditor(ctx context.Context, actor access.Actor, id string) func() (room.Room, error) {
	return func() (room.Room, error) { return s.authorized(ctx, actor, id, account.Editor) }
}

// answer is write, and returns the room as its owner sees it.
func (s *Service) answer(ctx context.Context, c change) (Room, error) {
	r, err := s.write(ctx, c)
	if err != nil {
		return Room{}, err
	}
	return s.view(ctx, r)
}

// write stores the room and then brings its polls in line, so that the change binds every later vote.
// The catalog has no transaction across them. If this process dies in between, a job does the rest.
func (s *Service) write(ctx context.Context, c change) (next room.Room, err error) {
	var was room.Room
	err = record.RetryStale(ctx, func() (err error) {
		if was, err = c.read(); err != nil {
			return err
		}
		next = was
		next.Revision++
		if err := c.apply(&next); err != nil {
			return err
		}
		if err := s.settling.Add(ctx, settlement{was.ID, c.loose}, settleDelay); err != nil {
			return err
		}
		return s.aliases.Move(ctx, was.ID, ownerOf(&next), was.Address, next.Address, func() error { return s.replace(ctx, c.actor, was, next) })
	})
	if err != nil {
		return next, err
	}
	// A slower request for an earlier revision may be about to open the question that this one leaves.
	return next, s.align(ctx, settlement{was.ID, c.loose}, was.CurrentID())
}

func (s *Service) replace(ctx context.Context, actor *access.Actor, was, next room.Room) error {
	return s.edges.WithInvalidation(ctx, func(ctx context.Context) error {
		replace := func() error { return s.stores.Rooms.Replace(ctx, was, next) }
		// For an edge that read the old revision since the marker was set.
		defer s.edges.Announce(ctx, next.Name())
		if actor == nil {
			return replace()
		}
		return s.audit.Around(ctx, *actor, replace, eventOf(&was, &next))
	}, was.Name())
}

// delete deletes the room that has the id, if there is one.
func (s *Service) delete(ctx context.Context, id string) error {
	return record.RetryStale(ctx, func() error {
		r, err := s.stores.Rooms.Get(ctx, id)
		if err != nil {
			return record.IgnoreNotFound(err)
		}
		return s.remove(ctx, r)
	})
}

// remove deletes this revision of a room and then its polls, or returns store.ErrStale.
func (s *Service) remove(ctx context.Context, r room.Room) error {
	job, name := settlement{r.ID, r.Questions}, r.NameOf(r.ID)
	if err := errors.Join(s.settling.Add(ctx, job, settleDelay), s.release.ScheduleAliases(ctx, r.ID, name)); err != nil {
		return err
	}
	if err := s.edges.WithInvalidation(ctx, func(ctx context.Context) error { return s.stores.Rooms.Remove(ctx, r) }, r.Name()); err != nil {
		return err
	}
	return errors.Join(s.release.FreeAlias(ctx, r.ID, name), s.settle(ctx, job))
}

// settlement is the payload of the job that brings a room's polls in line with it, and deletes those of Loose that it does not list.
type settlement struct {
	Room  string   `json:"room"`
	Loose []string `json:"loose,omitempty"`
}

func (s *Service) settle(ctx context.Context, job settlement) error { return s.align(ctx, job, "") }

// align does a settlement. It writes the poll stamped even if nothing in it differs, so that no earlier revision can change it any more.
func (s *Service) align(ctx context.Context, job settlement, stamped string) error {
	r, err := s.stores.Rooms.Get(ctx, job.Room)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return err
	}
	questions, err := s.questionsOf(ctx, &r)
	if err != nil {
		return err
	}
	// The current question goes last, so that no two are open at once.
	if at := slices.IndexFunc(questions, func(p poll.Poll) bool { return p.ID == r.CurrentID() }); at >= 0 {
		last := len(questions) - 1
		questions[at], questions[last] = questions[last], questions[at]
	}
	for i := range questions {
		if err := s.direct(ctx, &r, &questions[i], questions[i].ID == stamped); err != nil {
			return err
		}
	}
	for _, id := range job.Loose {
		if !slices.Contains(r.Questions, id) {
			if err := s.deletePoll(ctx, job.Room, id); err != nil {
				return err
			}
		}
	}
	return nil
}

// direct writes a poll only if the room would change it, so a move costs the same in a room of any length.
func (s *Service) direct(ctx context.Context, r *room.Room, p *poll.Poll, stamp bool) (err error) {
	apply := func(p *poll.Poll) error { r.Direct(p, s.Now()); return nil }
	switch {
	case p.Resets < r.Resets:
		_, err = s.polls.Restart(ctx, p.ID, r.Resets, func(p *poll.Poll) error {
			p.Waiting = p.Waiting || p.RoomRevision < r.Revision // unless another request has been here first
			return apply(p)
		})
	case stamp && p.RoomRevision < r.Revision, p.ID == r.CurrentID() && r.Pending(p), differs(r, *p, s.Now()):
		_, err = s.polls.Change(ctx, func() (poll.Poll, error) { return s.stores.Polls.Get(ctx, p.ID) }, apply)
	}
	return record.IgnoreNotFound(err)
}

func differs(r *room.Room, p poll.Poll, now time.Time) bool {
	directed := p
	r.Direct(&directed, now)
	directed.RoomRevision = p.RoomRevision
	return !reflect.DeepEqual(directed, p)
}

func (s *Service) deletePoll(ctx context.Context, roomID, id string) error {
	return record.RetryStale(ctx, func() error {
		p, err := s.stores.Polls.Get(ctx, id)
		if err != nil || p.Room != roomID {
			return record.IgnoreNotFound(err)
		}
		return s.release.DeletePoll(ctx, p)
	})
}

// questionsOf returns the room's polls in order, in one round trip. It leaves out one that was deleted since the room was read.
func (s *Service) questionsOf(ctx context.Context, r *room.Room) ([]poll.Poll, error) {
	names := make([]link.Name, len(r.Questions))
	for i, id := range r.Questions {
		names[i].Key = id
	}
	holders, err := s.stores.Keys.Resolve(ctx, names)
	questions := make([]poll.Poll, 0, len(holders))
	for _, h := range holders {
		if h.Poll != nil && h.Poll.Room == r.ID {
			questions = append(questions, *h.Poll)
		}
	}
	return questions, err
}

// snapshot describes a room for the audit log.
func snapshot(r *room.Room) audit.Snapshot {
	return audit.Snapshot{Type: "room", ID: r.ID, Name: r.Title, Workspace: r.Workspace, Fields: []audit.Field{
		audit.Value("title", r.Title), audit.Value("alias", r.Alias), audit.Value("domain", r.Domain), audit.Value("questions", r.Questions),
		audit.Value("current", r.Current), audit.Value("voting", r.Voting), audit.Value("results_shown", r.ResultsShown),
		audit.Value("resets", r.Resets), audit.Value("expires_at", r.ExpiresAt), audit.Value("blocked", r.Blocked),
	}}
}

func eventOf(was, next *room.Room) audit.Event {
	event := audit.Updated(snapshot(was), snapshot(next))
	switch {
	case was.Workspace != next.Workspace:
		return audit.Did("claimed", snapshot(next))
	case was.Blocked != next.Blocked:
		return event.ByAdmin()
	case was.Resets != next.Resets:
		return event.As("reset")
	}
	return event
}
