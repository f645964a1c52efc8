package ballotbox

import (
	"context"
	"errors"
	"math/rand/v2"
	"testing"

	"golang.org/x/sync/errgroup"

	"waypost/shared/fault"
	"waypost/shared/poll"
	"waypost/shared/store"
	"waypost/shared/store/storetest"
)

// election is a ranked poll, and a plain record of the ballots that its store has counted.
type election struct {
	t *testing.T
	store.Stores
	box     Box
	poll    *poll.Poll
	random  *rand.Rand
	ballots map[string]poll.Marks
}

func newElection(t *testing.T, s store.Stores) *election {
	e := &election{t, s, New(s), storetest.RankedPoll(t, s), rand.New(rand.NewPCG(1, 2)), map[string]poll.Marks{}}
	e.must(e.box.Resume(t.Context(), e.poll.ID))
	return e
}

func (e *election) must(errs ...error) {
	e.t.Helper()
	if err := errors.Join(errs...); err != nil {
		e.t.Fatal(err)
	}
}

// vote has the voters from first up to end rank so many options at random.
func (e *election) vote(first, end, options int) map[store.Outcome]int {
	votes := make([]store.Vote, end-first)
	for i := range votes {
		votes[i].Voter, votes[i].Marks = storetest.Voter(first+i), e.poll.Marks(e.random.Perm(options))
		votes[i].Unseen = i%2 == 0 && e.ballots[votes[i].Voter] == ""
	}
	outcomes := storetest.Cast(e.t, e.Stores, e.poll, votes)
	for _, v := range votes {
		if v.Outcome == store.Counted || v.Outcome == store.Replaced {
			e.ballots[v.Voter] = v.Marks
		}
	}
	return outcomes
}

func (e *election) allowChange() { e.poll.AllowChange, e.poll.Revision = true, e.poll.Revision+1 }

// survivesAWipe archives, wipes the live store, resumes on several edges at once, and compares with a recount.
func (e *election) survivesAWipe() (recount poll.Tally) {
	e.t.Helper()
	ctx := e.t.Context()
	e.must(e.box.Archive(ctx), e.Tallies.Delete(ctx, e.poll.ID))
	var edges errgroup.Group
	for range 2 {
		edges.Go(func() error { return New(e.Stores).Resume(ctx, e.poll.ID) })
	}
	e.must(edges.Wait())
	recount = poll.Tally{Poll: e.poll.ID, Ballots: int64(len(e.ballots)), Counts: map[poll.Mark]int64{}, Voters: e.ballots}
	for _, marks := range e.ballots {
		for mark := range marks.All() {
			recount.Counts[mark]++
		}
	}
	storetest.WantTally(e.t, e.Stores, recount)
	return recount
}

func (e *election) storedPieces() map[string]bool {
	pieces, err := e.TallyPieces.All(e.t.Context(), store.Where{By: store.ByUser, Value: e.poll.ID})
	e.must(err)
	ids := map[string]bool{}
	for _, piece := range pieces {
		ids[piece.ID] = true
	}
	return ids
}

func TestLargeTallies(t *testing.T) {
	storetest.BothSetups(t, func(t *testing.T, s store.Stores) {
		for name, test := range map[string]func(*testing.T, *election){
			"nobody votes again after a wipe":                   nobodyVotesAgain,
			"random rankings fill a poll, and none is lost":     rankingsFillAPoll,
			"only new votes are written, and old pieces go":     piecesAreKeptAndDropped,
			"two archivers during the voting miss no ballot":    archiversRace,
			"a resumption that was cut off shows no half of it": resumptionIsCutOff,
		} {
			t.Run(name, func(t *testing.T) { test(t, newElection(t, s)) })
		}
	})
}

func nobodyVotesAgain(t *testing.T, e *election) {
	voted := 0
	for _, voters := range []int{store.ArchivedVoters, store.ArchivedVoters + 1, 12_000, 12_010} {
		e.vote(voted, voters, 3)
		e.must(e.box.Archive(t.Context()))
		voted = voters
	}
	for range 2 {
		e.survivesAWipe()
		if got := e.vote(0, voted+1, 3); got[store.Refused] != voted || got[store.Counted] != 1 {
			t.Fatalf("%d who had voted and one who had not: %v", voted, got)
		}
		voted++
	}
}

func rankingsFillAPoll(t *testing.T, e *election) {
	const voters = 40_000
	got := e.vote(0, voters, poll.MaxRankedOptions)
	if got[store.Counted] < poll.MaxCounters/poll.MaxRankedOptions || got[store.Full] == 0 || got[store.Counted]+got[store.Full] != voters {
		t.Errorf("the outcomes are %v", got)
	}
	if counters := len(e.survivesAWipe().Counts); counters < poll.MaxCounters || counters > poll.MaxCounters+store.MaxVotes*poll.MaxRankedOptions {
		t.Errorf("the poll was full at %d counters", counters)
	}
	if got := e.vote(voters, voters+1, 1); got[store.Full] != 1 {
		t.Errorf("after the wipe, the outcomes are %v", got)
	}
}

func piecesAreKeptAndDropped(t *testing.T, e *election) {
	const voters = store.ArchivedVoters + 1
	e.allowChange()
	round := func(end int) map[string]bool {
		e.vote(0, end, 3)
		e.must(e.box.Archive(t.Context()))
		return e.storedPieces()
	}
	kept := func(before, after map[string]bool) (n int) {
		for id := range before {
			if after[id] {
				n++
			}
		}
		return n
	}
	first := round(voters)
	if second := round(voters); len(first) == 0 || kept(first, second) != len(first) {
		t.Errorf("the pieces %v became %v", first, second)
	}
	round(10)
	if last := round(10); kept(first, last) > 0 {
		t.Errorf("with more replaced ballots than voters, the pieces %v became %v", first, last)
	}
	round(10)
	e.survivesAWipe()
	if e.must(e.box.Forget(t.Context(), e.poll.ID)); len(e.storedPieces()) > 0 {
		t.Errorf("a deleted poll left %v", e.storedPieces())
	}
}

func archiversRace(t *testing.T, e *election) {
	e.allowChange()
	e.vote(0, store.ArchivedVoters-500, 3)
	voting, stop := context.WithCancel(t.Context())
	defer stop()
	var archivers errgroup.Group
	for range 2 {
		archivers.Go(func() error {
			for voting.Err() == nil {
				// One that keeps losing to the other gives up until its next pass.
				if err := e.box.Archive(t.Context()); err != nil && !errors.Is(err, store.ErrStale) {
					return err
				}
			}
			return nil
		})
	}
	for first := store.ArchivedVoters - 1000; first < store.ArchivedVoters+4000; first += 100 {
		e.vote(first, first+200, 3)
	}
	stop()
	e.must(archivers.Wait())
	e.survivesAWipe()
	saved, err := e.box.head(t.Context(), e.poll.ID)
	if stored := e.storedPieces(); err != nil || len(stored) != len(saved.Pieces()) {
		t.Errorf("the copy names %v, and stored are %v; %v", saved.Pieces(), stored, err)
	}
}

func resumptionIsCutOff(t *testing.T, e *election) {
	ctx, away := t.Context(), fault.Away(errors.New("the catalog is unavailable"))
	e.vote(0, store.ArchivedVoters+1, 3)
	e.must(e.box.Archive(ctx), e.Tallies.Delete(ctx, e.poll.ID))
	saved, err := e.box.head(ctx, e.poll.ID)
	e.must(err)
	whole, cut := e.box.parts(saved), e.box.parts(saved)
	cut.Get = func(ctx context.Context, i int) (poll.Tally, error) {
		if i > 0 {
			return poll.Tally{}, away
		}
		return whole.Get(ctx, i)
	}
	resuming := e.Tallies.ResumeParts(ctx, e.poll.Gate(), cut)
	_, reading := e.Tallies.Read(ctx, e.poll.ID, poll.Stamp{})
	_, looking := e.Tallies.Ballot(ctx, e.poll.ID, storetest.Voter(0))
	if resuming == nil || !errors.Is(reading, store.ErrNotFound) || !errors.Is(looking, store.ErrNotFound) {
		t.Fatalf("resuming: %v; reading: %v; looking for a ballot: %v", resuming, reading, looking)
	}
	e.must(e.box.Resume(ctx, e.poll.ID))
	e.survivesAWipe()
}
