package poll

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

func rankedPoll(options int) *Poll {
	return &Poll{Options: strings.Split("ABCDEFGHIJ"[:options], ""), Settings: Settings{Kind: Ranked, MinChoices: 1}}
}

func tallyOf(p *Poll, ballots []Ballot) Tally {
	t := Tally{Ballots: int64(len(ballots)), Counts: map[Mark]int64{}}
	for _, b := range ballots {
		for mark := range p.Marks(b).All() {
			t.Counts[mark]++
		}
	}
	return t
}

func TestRankedCountsOfKnownElections(t *testing.T) {
	for _, c := range []struct {
		name         string
		options      int
		ballots      map[string]int
		eliminated   string
		irv, schulze string
	}{
		{"a cycle is broken by the strongest paths", 4, map[string]int{"ACDB": 8, "BADC": 2, "CDBA": 4, "DBAC": 4, "DCBA": 3}, "B C", "D", "D"},
		{"transfers overtake the leader", 3, map[string]int{"A": 4, "B": 3, "CB": 2}, "C", "B", "B"},
		{"a majority ends the count at once", 3, map[string]int{"A": 3, "B": 1, "C": 1}, "", "A", "A"},
		{"a true tie names every winner", 3, map[string]int{"AC": 2, "BC": 2}, "C", "AB", "ABC"},
		{"hopeless options leave together", 4, map[string]int{"A": 4, "B": 3, "CB": 1, "DB": 1}, "CD", "B", "B"},
		{"a tie for last looks back", 4, map[string]int{"A": 6, "B": 3, "C": 4, "DB": 1}, "D B", "A", "A"},
		{"a tie that never differed drops the later option", 3, map[string]int{"A": 3, "BC": 2, "CB": 2}, "C", "B", "BC"},
		{"no ballots, no winner", 2, nil, "", "", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			var ballots []Ballot
			for order, n := range c.ballots {
				var b Ballot
				for _, letter := range order {
					b = append(b, int(letter-'A'))
				}
				ballots = append(ballots, slices.Repeat([]Ballot{b}, n)...)
			}
			p := rankedPoll(c.options)
			r := p.Results(tallyOf(p, ballots), time.Now()).Ranked
			var gone []string
			for _, round := range r.IRV.Rounds {
				gone = append(gone, strings.Join(round.Eliminated, ""))
			}
			got := []string{strings.TrimSpace(strings.Join(gone, " ")), strings.Join(r.IRV.Winners, ""), strings.Join(r.Schulze.Winners, "")}
			if want := []string{c.eliminated, c.irv, c.schulze}; !slices.Equal(got, want) {
				t.Errorf("eliminated, runoff winners and Schulze winners are %q, want %q", got, want)
			}
		})
	}
}

func TestRankedCountsMatchCountingBallotByBallot(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := rankedPoll(rapid.IntRange(2, 6).Draw(t, "options"))
		ballots := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) Ballot {
			order := rapid.Permutation(election{options: p.Options}.allOptions()).Draw(t, "order")
			return order[:rapid.IntRange(1, len(order)).Draw(t, "ranked")]
		}), 1, 40).Draw(t, "ballots")
		for _, b := range ballots {
			if got := p.Marks(b).Ballot(); !slices.Equal(got, b) {
				t.Fatalf("ballot %v came back from its marks as %v", b, got)
			}
		}
		got := p.Results(tallyOf(p, ballots), time.Now()).Ranked
		if diff := cmp.Diff(slowRunoff(p.Options, ballots), got.IRV); diff != "" {
			t.Fatalf("runoff (-slow +got):\n%s", diff)
		}
		if diff := cmp.Diff(slowSchulze(p.Options, ballots), got.Schulze.Ranking); diff != "" {
			t.Fatalf("Schulze (-slow +got):\n%s", diff)
		}
	})
}

func TestRankedTallyStopsGrowingWithBallots(t *testing.T) {
	p := rankedPoll(7)
	var every []Ballot
	var extend func(Ballot)
	extend = func(b Ballot) {
		if len(b) == 7 {
			every = append(every, b)
		}
		for option := range 7 {
			if !slices.Contains(b, option) {
				extend(append(slices.Clone(b), option))
			}
		}
	}
	extend(nil)
	if got := len(tallyOf(p, every).Counts); len(every) != 5040 || got != 7<<6 {
		t.Errorf("%d different rankings made %d counters, want 5040 and %d", len(every), got, 7<<6)
	}
}

func slowRunoff(options []string, ballots []Ballot) Runoff {
	var result Runoff
	running, records := slices.Clone(options), map[string][]int64{} // each option's votes, latest round first
	for {
		round, votes := Round{Eliminated: []string{}}, map[string]int64{}
		for _, b := range ballots {
			if i := slices.IndexFunc(b, func(o int) bool { return slices.Contains(running, options[o]) }); i >= 0 {
				votes[options[b[i]]]++
			} else {
				round.Exhausted++
			}
		}
		for _, name := range running {
			round.Votes = append(round.Votes, Count{name, votes[name]})
			records[name] = slices.Insert(records[name], 0, votes[name])
		}
		standing := slices.Clone(running)
		slices.SortStableFunc(standing, func(a, b string) int { return slices.Compare(records[b], records[a]) })
		best, worst := standing[0], standing[len(standing)-1]
		tied := slices.DeleteFunc(slices.Clone(running), func(name string) bool { return votes[name] != votes[worst] })
		switch {
		case 2*votes[best] > int64(len(ballots))-round.Exhausted:
			result.Winners = []string{best}
		case len(tied) == len(running):
			result.Winners = running
		case int64(len(tied))*votes[worst] < votes[standing[len(standing)-len(tied)-1]]:
			round.Eliminated = tied
		default:
			round.Eliminated = []string{worst}
		}
		if result.Rounds = append(result.Rounds, round); result.Winners != nil {
			return result
		}
		running = slices.DeleteFunc(running, func(name string) bool { return slices.Contains(round.Eliminated, name) })
	}
}

// slowSchulze walks every path, and asks every ballot about every step.
func slowSchulze(options []string, ballots []Ballot) (ranking [][]string) {
	prefer := func(a, b int) (n int) {
		for _, ballot := range ballots {
			if i, j := slices.Index(ballot, a), slices.Index(ballot, b); i >= 0 && (j < 0 || i < j) {
				n++
			}
		}
		return n
	}
	var strongest func(path []int, to int) int
	strongest = func(path []int, to int) (best int) {
		from := path[len(path)-1]
		if from == to {
			return len(ballots)
		}
		for next := range options {
			if !slices.Contains(path, next) && prefer(from, next) > prefer(next, from) {
				best = max(best, min(prefer(from, next), strongest(append(slices.Clone(path), next), to)))
			}
		}
		return best
	}
	for placed := []string{}; len(placed) < len(options); {
		var place []string
		for a, name := range options {
			beaten := slices.Contains(placed, name)
			for b, rival := range options {
				beaten = beaten || (!slices.Contains(placed, rival) && strongest([]int{b}, a) > strongest([]int{a}, b))
			}
			if !beaten {
				place = append(place, name)
			}
		}
		ranking, placed = append(ranking, place), append(placed, place...)
	}
	return ranking
}
