package demo

import (
	"context"

	"waypost/shared/poll"
)

// otherKinds adds a rating, a word cloud, audience questions and a quiz.
func (f *filler) otherKinds(ctx context.Context) error {
	for _, made := range []struct {
		poll poll.Poll
		fill func(*poll.Poll, *madeUpTally) error
	}{
		{poll.Poll{Title: "How useful was the webinar? (made-up votes)", Settings: poll.Settings{Kind: poll.Rating}}, f.rate},
		{poll.Poll{Title: "The new release, in a word? (made-up votes)", Settings: poll.Settings{Kind: poll.Words}}, f.describe},
		{poll.Poll{Title: "Ask the team (made-up questions)", Settings: poll.Settings{Kind: poll.Questions}}, f.ask},
		{poll.Poll{Title: "Which status code is a permanent redirect? (made-up players)", Options: []string{"200", "301", "302", "404"},
			Correct: []int{1}, ClosedAt: f.daysAgo(3), Settings: poll.Settings{MaxChoices: 1}}, f.play},
	} {
		p := &made.poll
		p.ID, p.Workspace, p.CreatedAt = poll.NewID(), f.workspace, f.daysAgo(4)
		t := madeUpTally{poll.Tally{Poll: p.ID, Counts: map[poll.Mark]int64{}, Voters: map[string]poll.Marks{}}}
		if err := p.Clean(poll.DefaultMaxOptions); err != nil {
			return err
		}
		if err := made.fill(p, &t); err != nil {
			return err
		}
		if err := f.stores.Polls.Create(ctx, *p); err != nil {
			return err
		}
		if err := f.stores.TallyCopies.Insert(ctx, t.Tally); err != nil {
			return err
		}
	}
	return nil
}

// madeUpTally counts ballots as the live store would.
type madeUpTally struct{ poll.Tally }

func (t *madeUpTally) add(marks poll.Marks, times int64) {
	t.Version, t.Ballots = t.Version+times, t.Ballots+times
	for mark := range marks.All() {
		if mark.IsText() && t.Counts[mark] == 0 {
			t.Counts[poll.TextsMark]++
			t.Counts[poll.TextBytesMark] += int64(len(mark))
		}
		t.Counts[mark] += times
	}
}

func (*filler) rate(p *poll.Poll, t *madeUpTally) error {
	for option, votes := range []int64{2, 5, 17, 41, 33} {
		t.add(p.Marks(poll.Ballot{option}), votes)
	}
	return nil
}

func (*filler) describe(p *poll.Poll, t *madeUpTally) error {
	for word, votes := range map[string]int64{
		"fast": 31, "Fast": 7, "simple": 24, "reliable": 17, "tidy": 11, "finally": 9, "dark mode": 8, "schnell": 6, "速い": 5,
		"solid": 5, "friendly": 4, "rápido": 3, "quiet": 3, "small": 2, "surprising": 2, "overdue": 1, "clear": 1,
	} {
		marks, err := p.Encode(poll.Answer{Words: []string{word}})
		if err != nil {
			return err
		}
		t.add(marks, votes)
	}
	return nil
}

func (*filler) ask(p *poll.Poll, t *madeUpTally) error {
	for text, upvotes := range map[string]int64{
		"When does offline mode ship?": 23, "Will the slides be shared afterwards?": 14,
		"How do you decide what not to build?": 9, "Is there a discount for schools?": 4,
	} {
		entry, marks, err := p.NewEntry(text, p.ID, p.CreatedAt)
		if err != nil {
			return err
		}
		upvote, _, err := p.Upvote(entry.ID)
		if err != nil {
			return err
		}
		t.add(marks, 1)
		t.add(upvote, upvotes)
	}
	return nil
}

func (*filler) play(p *poll.Poll, t *madeUpTally) error {
	for nickname, option := range map[string]int{"Otter": 1, "Heron": 1, "Lynx": 2, "Badger": 1, "Wren": 2, "Newt": 0, "Marten": 1} {
		marks, err := p.Encode(poll.Answer{Options: poll.Ballot{option}, Nickname: nickname})
		if err != nil {
			return err
		}
		t.add(marks, 1)
		t.Voters[nickname] = marks
	}
	return nil
}
