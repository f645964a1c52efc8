package ballotbox

import (
	"context"
	"errors"
	"maps"
	"time"

	"waypost/shared/fault"
	"waypost/shared/poll"
	"waypost/shared/store"
)

// StartClock notes when a quiz's time limit begins to run, by the live store's clock.
// Call it before next is stored in place of was, which is the zero poll for a new one.
func (b Box) StartClock(ctx context.Context, was, next *poll.Poll) error {
	if was.TimeLimit != next.TimeLimit {
		next.OpenedAt = time.Time{}
	}
	if !next.NeedsClock() {
		return nil
	}
	clock, err := b.live.Clock(ctx, next.TallyID())
	next.OpenedAt = clock.Now
	return err
}

// Moment is the time at which a poll's results are counted.
type Moment struct {
	Now time.Time
	// Revealed says that the poll is a quiz, and that the live store takes no more votes on it.
	Revealed bool
}

// Moment asks the live store about a quiz, because this process's clock and its copy of the poll may both be ahead or behind.
// A tally that is read after a revealed moment is final.
func (b Box) Moment(ctx context.Context, p *poll.Poll) (Moment, error) {
	if !p.IsQuiz() || (p.EndsAt().IsZero() && !p.Closed(time.Now())) {
		return Moment{Now: time.Now()}, nil
	}
	clock, err := b.live.Clock(ctx, p.TallyID())
	if err == nil && clock.Revision < p.Revision {
		if err = b.Announce(ctx, p); err == nil {
			clock, err = b.live.Clock(ctx, p.TallyID())
		}
	}
	agreed := clock.Revision == p.Revision || (clock.Revision < 0 && p.Expired(clock.Now))
	return Moment{Now: clock.Now, Revealed: err == nil && agreed && p.Closed(clock.Now)}, err
}

// Results returns a poll's results, with a quiz's right answer and leaderboard once voting has ended.
func (b Box) Results(ctx context.Context, p *poll.Poll) (poll.Results, error) {
	at, err := b.Moment(ctx, p)
	if err != nil {
		return poll.Results{}, err
	}
	tally, err := b.Read(ctx, p.TallyID())
	if err != nil {
		return poll.Results{}, err
	}
	return b.Count(ctx, p, tally, at)
}

// ResultsOfRun returns the results of an earlier run, which are final. They are only for the poll's owner.
func (b Box) ResultsOfRun(ctx context.Context, run *poll.Run) (poll.Results, error) {
	tally, err := b.Read(ctx, run.Poll.TallyID())
	if err != nil {
		return poll.Results{}, err
	}
	return b.Count(ctx, &run.Poll, tally, Moment{Now: run.EndedAt, Revealed: run.Poll.IsQuiz()})
}

// Count returns the results of a tally that was read after the moment.
func (b Box) Count(ctx context.Context, p *poll.Poll, tally poll.Tally, at Moment) (poll.Results, error) {
	results := p.Results(tally, at.Now)
	if !at.Revealed {
		return results, nil
	}
	var scorer poll.Scorer
	err := b.score(ctx, &scorer, p, tally)
	p.Reveal(&results, scorer.Standings())
	return results, err
}

// Standings adds up the scores of those polls that are quizzes whose voting has ended. It reads all their voters.
// A nickname that was removed from any of the quizzes is removed from all.
func (b Box) Standings(ctx context.Context, polls ...*poll.Poll) (poll.Standings, error) {
	var scorer poll.Scorer
	for _, p := range polls {
		if !p.IsQuiz() {
			continue
		}
		at, err := b.Moment(ctx, p)
		if err != nil {
			return poll.Standings{}, err
		}
		tally, err := b.Read(ctx, p.TallyID())
		if scorer.AddRemovals(tally); err == nil && at.Revealed {
			err = b.score(ctx, &scorer, p, tally)
		}
		if err != nil {
			return poll.Standings{}, err
		}
	}
	return scorer.Standings(), nil
}

// Players returns a quiz's standings so far. They give the right answer away, so they are only for its owner.
func (b Box) Players(ctx context.Context, p *poll.Poll) (poll.Standings, error) {
	var scorer poll.Scorer
	tally, err := b.Read(ctx, p.TallyID())
	if err == nil {
		err = b.score(ctx, &scorer, p, tally)
	}
	return scorer.Standings(), err
}

func (b Box) score(ctx context.Context, scorer *poll.Scorer, p *poll.Poll, tally poll.Tally) (err error) {
	if tally.Voters, err = b.voters(ctx, tally); err == nil {
		scorer.Add(p, tally)
	}
	return err
}

// voters returns the ballots of a quiz's tally, from the live store or else from the archived copy.
func (b Box) voters(ctx context.Context, tally poll.Tally) (map[string]poll.Marks, error) {
	now, err := b.liveVoters(ctx, tally)
	switch {
	case errors.Is(err, store.ErrNotFound):
		return b.archivedVoters(ctx, tally.Poll)
	case err == nil && now.Epoch != tally.Epoch:
		return nil, fault.Away(errors.New("a tally was replaced while its voters were read"))
	}
	return now.Voters, err
}

// liveVoters returns the live tally's stamp and voters. It reads a large one in steps.
func (b Box) liveVoters(ctx context.Context, tally poll.Tally) (poll.Tally, error) {
	if !large(tally) {
		return b.live.Export(ctx, tally.Poll)
	}
	voters := make(map[string]poll.Marks, tally.Ballots)
	err := b.live.EachVoter(ctx, tally.Poll, func(list poll.VoterList) error {
		maps.Insert(voters, list.All())
		return nil
	})
	if err != nil {
		return poll.Tally{}, err
	}
	now, err := b.live.Summary(ctx, tally.Poll)
	now.Voters = voters
	return now, err
}

func (b Box) archivedVoters(ctx context.Context, pollID string) (map[string]poll.Marks, error) {
	saved, err := b.head(ctx, pollID)
	voters, parts := map[string]poll.Marks{}, b.parts(saved)
	for i := 0; err == nil && i < parts.Len; i++ {
		var part poll.Tally
		part, err = parts.Get(ctx, i)
		maps.Copy(voters, part.Voters)
	}
	return voters, err
}
