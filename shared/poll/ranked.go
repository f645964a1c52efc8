package poll

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strconv"

	"waypost/shared/fault"
	"waypost/shared/i18n"
)

// MaxRankedOptions is how many options fit an optionSet.
const MaxRankedOptions = 32

// ranked is the kind whose ballot is an order of preference. The counter "2" counts the ballots that rank option 2
// first. "2/9" counts those that rank it right after the set 0x9, options 0 and 3, in any order.
//
// Both methods of counting work from these counters. n options have at most n·2ⁿ⁻¹ of them, against n! distinct
// rankings. With many options that is still more than MaxCounters, and nearly every ballot adds some.
type ranked struct{ choice }

// RankedResults holds the two counts of a ranked poll.
type RankedResults struct {
	IRV     Runoff  `json:"irv"`
	Schulze Schulze `json:"schulze"`
}

func (ranked) info() KindInfo {
	return KindInfo{Name: Ranked, Label: "Ranking", Badge: "Ranked", Script: "rank.js", HasOptions: true}
}

func (k ranked) cleanSettings(p *Poll) error {
	if len(p.Options) > MaxRankedOptions {
		return fault.Invalid("options", "A ranked poll has at most %d options; this one has %d.", MaxRankedOptions, len(p.Options))
	}
	return k.choice.cleanSettings(p)
}

func (ranked) instruction(p *Poll) i18n.Message {
	switch least, most := p.MinChoices, p.MostChoices(); {
	case most == 1:
		return i18n.M("Rank one option.")
	case least == most:
		return i18n.N(most, "Rank %d option.", "Rank %d options.")
	case most < len(p.Options):
		return i18n.N(most, "Rank %[2]d to %[1]d option.", "Rank %[2]d to %[1]d options.", least)
	case least > 1:
		return i18n.N(least, "Rank at least %d option.", "Rank at least %d options.")
	}
	return i18n.M("Rank one or more options.")
}

// readForm reads the fields "place-N". The places may have gaps.
func (ranked) readForm(p *Poll, form url.Values) (a Answer, places Places, err error) {
	places, optionAt := Places{}, map[int]int{}
	for option := range p.Options {
		place, parseErr := strconv.Atoi(cmp.Or(form.Get("place-"+strconv.Itoa(option)), "0"))
		if parseErr != nil || place < 0 {
			return Answer{}, nil, errUnreadableForm
		}
		if _, taken := optionAt[place]; taken {
			err = fault.Translated(fault.InvalidRequest, i18n.M("Two options have place %d. Give each place to one option.", place))
		}
		if place > 0 {
			optionAt[place], places[option] = option, place
		}
	}
	for _, place := range slices.Sorted(maps.Keys(optionAt)) {
		a.Options = append(a.Options, optionAt[place])
	}
	if len(a.Options) == 0 {
		err = fault.Translated(fault.InvalidRequest, i18n.M("Rank at least one option."))
	}
	return a, places, err
}

func (ranked) marks(b Ballot) Marks {
	text := make([]byte, 0, 64)
	var above optionSet
	for _, option := range b {
		text = strconv.AppendInt(append(text, ' '), int64(option), 10)
		if above != 0 {
			text = strconv.AppendUint(append(text, '/'), uint64(above), 16)
		}
		above = above.with(option)
	}
	return Marks(text[min(1, len(text)):])
}

func (k ranked) count(p *Poll, t Tally, r *Results) {
	k.choice.count(p, t, r) // the first preferences
	e := newElection(p.Options, t)
	r.Ranked = &RankedResults{IRV: e.runoff(), Schulze: e.schulze()}
}

// optionSet has one bit for each option.
type optionSet uint32

func (s optionSet) with(option int) optionSet { return s | 1<<option }
func (s optionSet) has(option int) bool       { return s&(1<<option) != 0 }
