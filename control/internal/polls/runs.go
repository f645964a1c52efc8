package polls

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"waypost/control/internal/access"
	"waypost/control/internal/parallel"
	"waypost/control/internal/record"
	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/poll"
	"waypost/shared/store"
)

// Reset starts a new run: the poll opens with no votes, everyone may vote again, and it lasts as long as the run before was given.
// That run's results are kept. A run without votes is not, so a second reset adds nothing.
func (s *Service) Reset(ctx context.Context, actor access.Actor, id string) (Poll, error) {
	return s.edit(ctx, actor, id, func(p *poll.Poll) error {
		if err := checkNotInRoom(p); err != nil {
			return err
		}
		if p.Blocked {
			return fault.New(fault.Conflict, "An administrator has disabled this poll, so it cannot be reset.")
		}
		tally, err := s.ballots.Read(ctx, p.TallyID())
		if err != nil {
			return err
		}
		resets := p.Resets
		if tally.Version > 0 {
			resets++
		}
		p.ExpiresAt = s.renewedExpiry(p, p.CreatedAt)
		if p.Expired(s.Now()) {
			return fault.New(fault.Conflict, "A poll without an account cannot last any longer. Duplicate it instead.")
		}
		return s.startRun(p, resets)
	})
}

// Restart brings a room's question to that many resets, unless it has them, and applies also in the same write.
// It checks no rights and logs nothing.
func (s *Service) Restart(ctx context.Context, id string, resets int, also func(*poll.Poll) error) (poll.Poll, error) {
	return s.Change(ctx, func() (poll.Poll, error) { return s.stores.Polls.Get(ctx, id) }, func(p *poll.Poll) error {
		if p.Resets < resets {
			if err := s.startRun(p, resets); err != nil {
				return err
			}
		}
		return also(p)
	})
}

func (s *Service) startRun(p *poll.Poll, resets int) error {
	if resets > poll.MaxResets {
		return fault.New(fault.Conflict, "A poll keeps at most %d earlier runs. Duplicate it to go on.", poll.MaxResets)
	}
	p.Resets, p.ResetAt = resets, s.Now()
	p.StartOver(p.ResetAt)
	return nil
}

func wasReset(was, next *poll.Poll) bool {
	return was.Resets != next.Resets || !was.ResetAt.Equal(next.ResetAt)
}

// recordRun keeps the poll as it is, before the write that ends its run. If that write fails, the record is ignored,
// and a later reset replaces it. Only the newest revision can be replaced in the catalog, so that one's record must stay.
func (s *Service) recordRun(ctx context.Context, was *poll.Poll) error {
	run := poll.Run{Poll: *was, EndedAt: s.Now()}
	if run.Poll.ManageHash = ""; run.Poll.ClosedAt.IsZero() {
		run.Poll.ClosedAt = run.EndedAt
	}
	err := s.stores.PollRuns.Insert(ctx, run)
	if errors.Is(err, store.ErrExists) {
		_, err = s.stores.PollRuns.Update(ctx, was.TallyID(), func(stored *poll.Run) error {
			if stored.Poll.Revision <= was.Revision {
				*stored = run
			}
			return nil
		})
	}
	return err
}

// retireTally closes the tally of the run that has just ended, and moves it from the live store to the catalog.
// Until it is closed, an edge that has not heard of the reset counts votes there, so they belong to the earlier run.
func (s *Service) retireTally(ctx context.Context, was, next *poll.Poll) error {
	ended := *was
	ended.Revision, ended.ClosedAt, ended.ExpiresAt = next.Revision, s.Now(), next.ExpiresAt
	if err := s.ballots.Announce(ctx, &ended); err != nil {
		return err
	}
	if err := s.ballots.ArchiveOne(ctx, ended.TallyID()); err != nil {
		return err
	}
	return record.IgnoreNotFound(s.stores.Tallies.Delete(ctx, ended.TallyID()))
}

// EarlierRuns returns the runs that resets have ended, the oldest first. It checks no rights.
func (s *Service) EarlierRuns(ctx context.Context, id string) ([]poll.Run, error) {
	p, err := s.stores.Polls.Get(ctx, id)
	if err != nil {
		return nil, record.OrNotFound(err, "poll")
	}
	return s.earlierRuns(ctx, &p)
}

func (s *Service) earlierRuns(ctx context.Context, p *poll.Poll) ([]poll.Run, error) {
	if p.Resets == 0 {
		return nil, nil
	}
	runs, err := s.stores.PollRuns.All(ctx, store.Where{By: store.ByUser, Value: p.ID})
	runs = slices.DeleteFunc(runs, func(r poll.Run) bool { return r.Poll.Resets >= p.Resets })
	slices.SortFunc(runs, func(a, b poll.Run) int { return a.Poll.Resets - b.Poll.Resets })
	return runs, err
}

// Run is one run of a poll as its owner sees it.
type Run struct {
	// Number counts from 1.
	Number int
	Title  string
	// EndedAt is when a reset ended the run, and zero for the present one.
	StartedAt, EndedAt time.Time
	Voters             int64
}

func viewOfRun(r *poll.Run, voters int64) Run {
	return Run{Number: r.Poll.Resets + 1, Title: r.Poll.Title, StartedAt: r.Poll.StartedAt(), EndedAt: r.EndedAt, Voters: voters}
}

// allRuns returns the earlier runs and then the present one, if the actor may see the poll.
func (s *Service) allRuns(ctx context.Context, actor access.Actor, id string) ([]poll.Run, error) {
	p, err := s.authorized(ctx, actor, id, account.Viewer)
	if err != nil {
		return nil, err
	}
	runs, err := s.earlierRuns(ctx, &p)
	return append(runs, poll.Run{Poll: p}), err
}

// Runs lists a poll's runs, the oldest first. The last is the present one.
func (s *Service) Runs(ctx context.Context, actor access.Actor, id string) ([]Run, error) {
	runs, err := s.allRuns(ctx, actor, id)
	if err != nil {
		return nil, err
	}
	views := make([]Run, len(runs))
	return views, cmp.Or(parallel.Each(len(runs), func(i int) error {
		voters, err := s.ballots.Ballots(ctx, runs[i].Poll.TallyID())
		views[i] = viewOfRun(&runs[i], voters)
		return err
	})...)
}

// RunResults is a run with its results.
type RunResults struct {
	Run
	Results poll.Results
}

// ResultsOfRun returns the results of the run with that number.
func (s *Service) ResultsOfRun(ctx context.Context, actor access.Actor, id string, number int) (RunResults, error) {
	runs, err := s.allRuns(ctx, actor, id)
	if err != nil {
		return RunResults{}, err
	}
	at := slices.IndexFunc(runs, func(r poll.Run) bool { return r.Poll.Resets+1 == number })
	if at < 0 {
		return RunResults{}, record.NotFound("run of this poll")
	}
	return s.count(ctx, &runs[at])
}

// Export returns the results of every run, the oldest first.
func (s *Service) Export(ctx context.Context, actor access.Actor, id string) ([]RunResults, error) {
	runs, err := s.allRuns(ctx, actor, id)
	all := make([]RunResults, len(runs))
	for i := 0; i < len(runs) && err == nil; i++ {
		all[i], err = s.count(ctx, &runs[i])
	}
	return all, err
}

func (s *Service) count(ctx context.Context, r *poll.Run) (counted RunResults, err error) {
	if r.EndedAt.IsZero() {
		counted.Results, err = s.ballots.Results(ctx, &r.Poll)
	} else {
		counted.Results, err = s.ballots.ResultsOfRun(ctx, r)
	}
	counted.Run = viewOfRun(r, counted.Results.Voters)
	return counted, err
}
