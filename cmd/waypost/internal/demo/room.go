package demo

import (
	"context"

	"waypost/shared/link"
	"waypost/shared/poll"
	"waypost/shared/room"
	"waypost/shared/secret"
)

// room makes a room at /lecture that has a question of each kind, and waits for its audience.
func (f *filler) room(ctx context.Context) error {
	r := room.Room{ID: room.NewCode(), Address: link.Address{Alias: "lecture"}, Workspace: f.workspace, Title: "A lecture to try", CreatedAt: f.now, Revision: 1}
	single := poll.Settings{MaxChoices: 1}
	timed := poll.Settings{MaxChoices: 1, TimeLimit: 20}
	questions := []poll.Poll{
		{Title: "How did you get here today?", Options: []string{"On foot", "By bike", "By bus or train", "By car"}, Settings: single},
		{Title: "Describe your morning in a word", Settings: poll.Settings{Kind: poll.Words}},
		{Title: "Which status is a permanent redirect?", Options: []string{"301", "302", "304", "404"}, Correct: []int{0}, Settings: timed},
		{Title: "Which port does HTTPS use?", Options: []string{"80", "443", "8080"}, Correct: []int{1}, Settings: timed},
		{Title: "How was the pace?", Settings: poll.Settings{Kind: poll.Rating}},
		{Title: "What would you like to ask?", Settings: poll.Settings{Kind: poll.Questions}},
	}
	for i := range questions {
		questions[i].ID, questions[i].CreatedAt, questions[i].Waiting = poll.NewID(), f.now, true
		r.Questions = append(r.Questions, questions[i].ID)
	}
	r.Rewind(&questions[0])
	for _, p := range questions {
		if err := p.Clean(poll.DefaultMaxOptions); err != nil {
			return err
		}
		r.Direct(&p, f.now)
		if err := f.stores.Polls.Create(ctx, p); err != nil {
			return err
		}
	}
	if err := f.stores.Rooms.Create(ctx, r); err != nil {
		return err
	}
	return f.stores.Aliases.Create(ctx, link.Alias{ID: secret.NewID(), Name: r.NameOf(r.ID), Target: r.ID, Workspace: f.workspace, CreatedAt: f.now})
}
