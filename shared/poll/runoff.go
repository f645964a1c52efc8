package poll

import "slices"

// Runoff is an instant-runoff count. Without ballots it has no rounds and no winners.
type Runoff struct {
	Rounds  []Round  `json:"rounds"`
	Winners []string `json:"winners"`
}

// Round gives each ballot to its favourite among the options still running.
type Round struct {
	Votes Votes `json:"votes"`
	// Exhausted is the number of ballots that rank none of them.
	Exhausted  int64    `json:"exhausted"`
	Eliminated []string `json:"eliminated"`
}

func (e election) runoff() Runoff {
	result := Runoff{Rounds: []Round{}, Winners: []string{}}
	var out optionSet
	var history [][]int64
	for running := e.allOptions(); e.ballots > 0 && len(result.Winners) == 0; {
		votes := e.favourites(out)
		history = append(history, votes)
		round := Round{Exhausted: e.ballots, Eliminated: []string{}}
		for _, option := range running {
			round.Votes = append(round.Votes, Count{Option: e.options[option], Votes: votes[option]})
			round.Exhausted -= votes[option]
		}
		counting := e.ballots - round.Exhausted
		switch majority := filter(running, func(option int) bool { return 2*votes[option] > counting }); {
		case len(majority) > 0:
			result.Winners = e.names(majority)
		case len(fewest(running, votes)) == len(running):
			result.Winners = e.names(running)
		default:
			gone := losers(running, history)
			round.Eliminated = e.names(gone)
			for _, option := range gone {
				out = out.with(option)
			}
			running = filter(running, func(option int) bool { return !out.has(option) })
		}
		result.Rounds = append(result.Rounds, round)
	}
	return result
}

// favourites counts, for each option that is not out, the ballots that rank only options that are out above it.
func (e election) favourites(out optionSet) []int64 {
	votes := make([]int64, len(e.options))
	for _, p := range e.places {
		if p.above&^out == 0 && !out.has(p.option) {
			votes[p.option] += p.ballots
		}
	}
	return votes
}

// losers picks who leaves after the last round of history. Options tied for last place leave
// together if all their votes could not lift one of them to the next option. Otherwise one leaves:
// the one that was behind in the latest round in which they differed, or else the one listed last.
func losers(running []int, history [][]int64) []int {
	votes := history[len(history)-1]
	last := fewest(running, votes)
	others := filter(running, func(option int) bool { return !slices.Contains(last, option) })
	if next := fewest(others, votes)[0]; votes[last[0]]*int64(len(last)) < votes[next] {
		return last
	}
	for _, earlier := range slices.Backward(history) {
		last = fewest(last, earlier)
	}
	return last[len(last)-1:]
}

func fewest(options []int, votes []int64) []int {
	least := votes[options[0]]
	for _, option := range options {
		least = min(least, votes[option])
	}
	return filter(options, func(option int) bool { return votes[option] == least })
}
