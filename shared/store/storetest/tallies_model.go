package storetest

import (
	"maps"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"waypost/shared/poll"
	"waypost/shared/store"
)

// ballotPile is the plain way to hold a vote: it keeps every ballot, and counts them anew when asked.
type ballotPile struct {
	unnamed []poll.Marks
	named   map[string]poll.Marks
	keys    map[string]int
}

func (p *ballotPile) take(v store.Vote, g poll.Gate) (_ store.Outcome, firstLen int) {
	_, voted := p.named[v.Voter]
	switch {
	case p.keys[v.Key] > 0:
		return store.Repeated, p.keys[v.Key]
	case g.Deadline != 0:
		return store.Closed, 0
	case v.Barred:
		return store.Barred, 0
	case voted && !g.AllowChange:
		return store.Refused, 0
	case v.Voter == "":
		p.unnamed = append(p.unnamed, v.Marks)
	default:
		p.named[v.Voter] = v.Marks
	}
	if v.Key != "" {
		p.keys[v.Key] = len(v.Marks.Ballot())
	}
	if voted {
		return store.Replaced, 0
	}
	return store.Counted, 0
}

func (p *ballotPile) recount() (ballots int64, counts map[poll.Mark]int64) {
	counts = map[poll.Mark]int64{}
	all := append([]poll.Marks{}, p.unnamed...)
	for _, marks := range p.named {
		all = append(all, marks)
	}
	for _, marks := range all {
		for mark := range marks.All() {
			counts[mark]++
		}
	}
	return int64(len(all)), counts
}

func tallyMatchesModel(outer *testing.T, of tallyOf) {
	ranked := poll.Poll{Settings: poll.Settings{Kind: poll.Ranked}}
	votes := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) store.Vote {
		order := rapid.Permutation([]int{0, 1, 2, 3}).Draw(t, "order")
		return store.Vote{
			Marks:  ranked.Marks(order[:rapid.IntRange(1, 4).Draw(t, "ranked")]),
			Voter:  rapid.SampledFrom([]string{"", "new", "ann", "bob", "12"}).Draw(t, "voter"),
			Key:    rapid.SampledFrom([]string{"", "", "", "k1", "k2", "12"}).Draw(t, "key"),
			Barred: rapid.IntRange(0, 7).Draw(t, "barred") == 7,
		}
	}), 0, 12)
	rapid.Check(outer, func(t *rapid.T) {
		s, pile := newTallyOf(of.Tallies).start(outer), ballotPile{named: map[string]poll.Marks{}, keys: map[string]int{}}
		for n, batch := range rapid.SliceOfN(votes, 1, 3).Draw(t, "batches") {
			s.gate.Revision, s.gate.AllowChange = int64(n+1), rapid.Bool().Draw(t, "allow change")
			s.gate.Deadline = rapid.SampledFrom([]int64{0, 0, 0, 1}).Draw(t, "deadline")
			for i := range batch {
				if batch[i].Voter == "new" {
					batch[i].Voter, batch[i].Unseen = "new"+strconv.Itoa(100*n+i), true
				}
			}
			if _, err := s.cast(outer, batch...); err != nil {
				t.Fatal(err)
			}
			for _, v := range batch {
				if outcome, firstLen := pile.take(v, s.gate); v.Outcome != outcome || v.FirstLen != firstLen {
					t.Fatalf("vote %+v: want outcome %q and first length %d", v, outcome, firstLen)
				}
			}
		}
		got, err := s.Export(outer.Context(), s.gate.Poll)
		if ballots, counts := pile.recount(); err != nil || got.Ballots != ballots || !maps.Equal(got.Counts, counts) || !maps.Equal(got.Voters, pile.named) {
			t.Fatalf("got %+v, %v; want %d ballots, counts %v and voters %v", got, err, ballots, counts, pile.named)
		}
		if marks, err := s.Ballot(outer.Context(), s.gate.Poll, "ann"); err != nil || marks != pile.named["ann"] {
			t.Fatalf("ann's ballot is %q, %v; want %q", marks, err, pile.named["ann"])
		}
	})
}
