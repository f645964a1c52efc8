package pollview

import (
	"cmp"
	"slices"

	"waypost/shared/poll"
)

// Ballot is the data of a kind's ballot template.
type Ballot struct {
	Poll    *poll.Poll
	Options []BallotOption
}

// BallotOption is one option on the form. Its Place counts from 1, and is 0 if it is not selected.
type BallotOption struct {
	Index, Place int
	Text         string
}

// NewBallot shows the places of a rejected form or, if they are nil, the voter's own ballot.
func NewBallot(p *poll.Poll, places poll.Places, own poll.Ballot) Ballot {
	b := Ballot{Poll: p}
	for i, text := range p.Options {
		option := BallotOption{Index: i, Text: text, Place: places[i]}
		if places == nil {
			option.Place = slices.Index(own, i) + 1
		}
		b.Options = append(b.Options, option)
	}
	return b
}

// ByPlace lists the selected options in order, and then the others.
func (b Ballot) ByPlace() []BallotOption {
	return slices.SortedStableFunc(slices.Values(b.Options), func(x, y BallotOption) int {
		return cmp.Compare(cmp.Or(x.Place, poll.MaxOptions), cmp.Or(y.Place, poll.MaxOptions))
	})
}

// Places lists the places that an option can be given.
func (b Ballot) Places() (places []int) {
	for i := range b.Poll.MostChoices() {
		places = append(places, i+1)
	}
	return places
}
