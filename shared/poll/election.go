package poll

// election is a ranked poll's tally, ready to be counted.
type election struct {
	options []string
	ballots int64
	places  []place
}

// place says that so many ballots rank option right after the options above.
type place struct {
	option  int
	above   optionSet
	ballots int64
}

func newElection(options []string, t Tally) election {
	e := election{options: options, ballots: t.Ballots, places: make([]place, 0, len(t.Counts))}
	for mark, ballots := range t.Counts {
		// An edge can read a tally a moment before it hears that options were added.
		if option, above := mark.parse(); option < len(options) {
			e.places = append(e.places, place{option, above, ballots})
		}
	}
	return e
}

// everyone lists the indices of all options.
func (e election) everyone() []int {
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

func keep(options []int, wanted func(option int) bool) []int {
	var kept []int
	for _, option := range options {
		if wanted(option) {
			kept = append(kept, option)
		}
	}
	return kept
}
