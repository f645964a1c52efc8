package rooms

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"waypost/control/internal/access"
	"waypost/control/internal/audit"
	"waypost/control/internal/polls"
	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/link"
	"waypost/shared/poll"
	"waypost/shared/room"
	"waypost/shared/store"
)

// codeAttempts bounds the search for a free code.
const codeAttempts = 8

// blank returns a room that has only its owner. It lasts for as long as that owner's may.
func (s *Service) blank(o access.Owner) room.Room {
	now := s.Now()
	return room.Room{Workspace: o.Workspace, ManageHash: o.ManageHash, CreatedAt: now, ExpiresAt: s.access.LatestExpiry(o, now)}
}

// Create makes a room in the actor's workspace or, for an anonymous caller, one with a manage token.
func (s *Service) Create(ctx context.Context, actor access.Actor, in Input, questions []polls.Input) (Room, error) {
	o, manageToken, err := s.access.NewOwner(ctx, actor, s.AnonymousPolls())
	if err != nil {
		return Room{}, err
	}
	r := s.blank(o)
	if err := s.applyInput(ctx, &r, in); err != nil {
		return Room{}, err
	}
	if len(questions) > room.MaxQuestions {
		return Room{}, fault.Invalid("questions", "A room has at most %d questions; this one has %d.", room.MaxQuestions, len(questions))
	}
	drafts := make([]poll.Poll, len(questions))
	for i, question := range questions {
		if drafts[i], err = s.draft(o, question); err != nil {
			return Room{}, InQuestion(i, err)
		}
	}
	return s.insert(ctx, actor, r, drafts, manageToken)
}

// InQuestion says which question of a new room an error is about.
func InQuestion(index int, err error) error {
	refusal := *fault.From(err)
	if refusal.Cause != nil {
		return err
	}
	refusal.Message = fmt.Sprintf("Question %d: %s", index+1, refusal.Message)
	if refusal.Field != "" {
		return refusal.On(fmt.Sprintf("questions[%d].%s", index, refusal.Field))
	}
	return refusal.On(fmt.Sprintf("questions[%d]", index))
}

// insert stores a new room with its questions. The room comes first, since they need its code, and is deleted again if they fail.
func (s *Service) insert(ctx context.Context, actor access.Actor, r room.Room, drafts []poll.Poll, manageToken string) (_ Room, err error) {
	for range codeAttempts {
		r.ID = room.NewCode()
		err = s.aliases.Move(ctx, r.ID, ownerOf(&r), link.Address{}, r.Address, func() error { return s.stores.Rooms.Create(ctx, r) })
		if !errors.Is(err, store.ErrExists) {
			break
		}
	}
	if err != nil {
		return Room{}, err
	}
	s.edges.Announce(ctx, r.Name())
	filled, err := s.fill(ctx, actor, r, drafts)
	if err != nil {
		return Room{}, errors.Join(err, s.delete(context.WithoutCancel(ctx), r.ID))
	}
	view, err := s.view(ctx, filled)
	view.ManageToken = manageToken
	return view, cmp.Or(err, s.audit.Append(ctx, actor, audit.Created(snapshot(&filled))))
}

func (s *Service) fill(ctx context.Context, actor access.Actor, r room.Room, drafts []poll.Poll) (_ room.Room, err error) {
	if len(drafts) == 0 {
		return r, nil
	}
	var ids []string
	for i := range drafts {
		if drafts[i], err = s.insertQuestion(ctx, actor, &r, drafts[i]); err != nil {
			return r, errors.Join(err, s.settling.Add(context.WithoutCancel(ctx), settlement{r.ID, ids}, 0))
		}
		ids = append(ids, drafts[i].ID)
	}
	return s.write(ctx, change{read: s.stored(ctx, r.ID), loose: ids, apply: func(r *room.Room) error {
		r.Questions = ids
		r.Rewind(&drafts[0])
		return nil
	}})
}

// Duplicate makes a room with the same title, domain and questions, and with a new code and no votes.
func (s *Service) Duplicate(ctx context.Context, actor access.Actor, id string) (Room, error) {
	from, err := s.authorized(ctx, actor, id, account.Editor)
	if err != nil {
		return Room{}, err
	}
	questions, err := s.questionsOf(ctx, &from)
	if err != nil {
		return Room{}, err
	}
	o, manageToken := ownerOf(&from), ""
	if from.Workspace == "" {
		if o, manageToken, err = s.access.NewOwner(ctx, actor, s.AnonymousPolls()); err != nil {
			return Room{}, err
		}
	}
	r, blocked := s.blank(o), from.Blocked
	r.Title = from.Title
	if r.Address, err = s.aliases.OfCopy(ctx, o, from.Address); err != nil {
		return Room{}, err
	}
	for i := range questions {
		blocked = blocked || questions[i].Blocked
		questions[i] = questions[i].Copy(r.CreatedAt)
	}
	if blocked {
		return Room{}, fault.New(fault.Conflict, "An administrator has disabled this room or one of its questions, so it cannot be duplicated.")
	}
	return s.insert(ctx, actor, r, questions, manageToken)
}
