package demo

import (
	"context"
	"slices"

	"waypost/shared/poll"
)

// question is a made-up poll, with the appeal of each option as its weight.
type question struct {
	title       string
	options     []share[string]
	settings    poll.Settings
	age, voters int
	closed      bool
}

func (f *filler) polls(ctx context.Context) error {
	for _, q := range []question{
		{title: "Which day suits the webinar? (made-up votes)", age: 15, voters: 86, closed: true, settings: poll.Settings{MaxChoices: 1},
			options: []share[string]{{3, "Tuesday"}, {4, "Wednesday"}, {7, "Thursday"}}},
		{title: "What should we build next? (made-up votes)", age: 8, voters: 412, settings: poll.Settings{Kind: poll.Ranked},
			options: []share[string]{{9, "Offline mode"}, {8, "Calendar sync"}, {7, "Shared folders"}, {4, "A desktop app"}, {3, "More themes"}}},
		{title: "Where do you hear about us? (made-up votes)", age: 2, voters: 173, settings: poll.Settings{MaxChoices: 2},
			options: []share[string]{{9, "Newsletter"}, {7, "Colleagues"}, {5, "Search"}, {3, "Podcasts"}, {2, "Conferences"}}},
	} {
		p := poll.Poll{ID: poll.NewID(), Workspace: f.workspace, Title: q.title, Settings: q.settings, CreatedAt: f.daysAgo(q.age)}
		for _, option := range q.options {
			p.Options = append(p.Options, option.value)
		}
		if q.closed {
			p.ClosedAt = f.daysAgo(q.age / 2)
		}
		if err := p.Clean(len(p.Options)); err != nil {
			return err
		}
		if err := f.stores.Polls.Create(ctx, p); err != nil {
			return err
		}
		// The live store takes up the archived tally when it is first needed.
		if err := f.stores.TallyCopies.Insert(ctx, f.tally(&p, q)); err != nil {
			return err
		}
	}
	return f.otherKinds(ctx)
}

func (f *filler) tally(p *poll.Poll, q question) poll.Tally {
	t := poll.Tally{Poll: p.ID, Stamp: poll.Stamp{Version: int64(q.voters)}, Ballots: int64(q.voters), Counts: map[poll.Mark]int64{}}
	for range q.voters {
		var ballot poll.Ballot
		for length := 1 + f.dice.IntN(p.MostChoices()); len(ballot) < length; {
			if option := slices.Index(p.Options, draw(f.dice, q.options)); !slices.Contains(ballot, option) {
				ballot = append(ballot, option)
			}
		}
		for mark := range p.Marks(ballot).All() {
			t.Counts[mark]++
		}
	}
	return t
}
