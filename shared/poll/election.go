package poll

import "strconv"

// election is a ranked poll's tally, ready to be counted.
type election struct {
	options []string
	ballots int64
	places  []place
}

// place is one counter: the number of ballots that rank option right after the options in above.
type place struct {
	option  int
	above   optionSet
	ballots int64
}

func newElection(options []string, t Tally) election {
	e := election{options: options, ballots: t.Ballots, places: make([]place, 0, len(t.Counts))}
	for mark, ballots := range t.Counts {
		// An edge can read a tally a moment before it learns that options were added.
		if option, set := mark.split(); option < len(options) {
			above, _ := strconv.ParseUint(set, 16, MaxRankedOptions) // a missing set reads as the empty one
			e.places = append(e.places, place{option, optionSet(above), ballots})
		}
	}
	return e
}

// allOptions lists the indices of all options.
func (e election) allOptions() []int {
	all := make([]int, len(e.options))
	for i := range all {
		all[i] = i
	}
	return all
}

func (e election) names(options []int) []string {
	names := make([]string, len(options))
	for i, option := range options {
		names[i] = e.options[option]
	}
	return names
}

func filter(options []int, wanted func(option int) bool) []int {
	var kept []int
	for _, option := range options {
		if wanted(option) {
			kept = append(kept, option)
		}
	}
	return kept
}
