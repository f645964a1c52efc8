package poll

import (
	"fmt"
	"iter"
	"strconv"
	"strings"

	"waypost/shared/fault"
)

// BallotField is the API's name for a ballot.
const BallotField = "option_indices"

// Ballot is the options that a voter chose, by index. In a ranked poll the favourite comes first.
type Ballot []int

// CheckForm refuses what is a ballot of no poll.
func (b Ballot) CheckForm() error {
	if len(b) == 0 {
		return fault.Invalid(BallotField, "Choose at least one option.")
	}
	for _, option := range b {
		if option < 0 {
			return fault.Invalid(BallotField, "An option's index cannot be negative; the first option is 0.")
		}
	}
	return nil
}

// Check refuses a ballot that does not fit the poll.
func (p *Poll) Check(b Ballot) error {
	if err := b.CheckForm(); err != nil {
		return err
	}
	for _, option := range b {
		if option >= len(p.Options) {
			return fault.New(fault.InvalidOption, "There is no option %d. Use 0 to %d.", option, len(p.Options)-1).On(BallotField)
		}
	}
	var seen [MaxOptions]bool
	for _, option := range b {
		if seen[option] {
			return fault.New(fault.DuplicateOption, "Option %d is chosen twice. Choose each option once.", option).On(BallotField)
		}
		seen[option] = true
	}
	if len(b) < p.MinChoices || len(b) > p.MostChoices() {
		return fault.Invalid(BallotField, "%s You chose %d.", p.Instruction(), len(b))
	}
	return nil
}

// Instruction is the sentence that tells a voter how many options to choose.
func (p *Poll) Instruction() string {
	verb, least, most := "Choose", p.MinChoices, p.MostChoices()
	if p.Kind == Ranked {
		verb = "Rank"
	}
	switch {
	case most == 1:
		return verb + " one option."
	case least == most:
		return fmt.Sprintf("%s %d options.", verb, most)
	case most < len(p.Options):
		return fmt.Sprintf("%s %d to %d options.", verb, least, most)
	case least > 1:
		return fmt.Sprintf("%s at least %d options.", verb, least)
	}
	return verb + " one or more options."
}

// Mark names one counter of a tally. "2" counts the ballots that chose option 2, or ranked it
// first. "2/9" counts those that ranked it right after the set 0x9, options 0 and 3, in any order.
//
// Both ranked counts can be made from these counters, and n options have at most n·2ⁿ⁻¹ of
// them, where distinct rankings would grow as n!. With many options that is still more than
// MaxCounters, and nearly every ballot adds some.
type Mark string

// Marks is a ballot as stores see it: the counters that it adds one to, separated by spaces.
type Marks string

// Marks returns the counters of a ballot that passed Check.
func (p *Poll) Marks(b Ballot) Marks {
	text := make([]byte, 0, 64)
	var above optionSet
	for i, option := range b {
		if i > 0 {
			text = append(text, ' ')
		}
		text = strconv.AppendInt(text, int64(option), 10)
		if above != 0 {
			text = strconv.AppendUint(append(text, '/'), uint64(above), 16)
		}
		if p.Kind == Ranked {
			above = above.with(option)
		}
	}
	return Marks(text)
}

// All yields each mark.
func (m Marks) All() iter.Seq[Mark] {
	return func(yield func(Mark) bool) {
		for rest := string(m); rest != ""; {
			var mark string
			if mark, rest, _ = strings.Cut(rest, " "); !yield(Mark(mark)) {
				return
			}
		}
	}
}

// Len is the number of options on the ballot.
func (m Marks) Len() int { return strings.Count(string(m), " ") + 1 }

// Ballot returns the ballot that the marks were made from.
func (m Marks) Ballot() Ballot {
	var b Ballot
	for mark := range m.All() {
		option, _ := mark.parse()
		b = append(b, option)
	}
	return b
}

func (m Mark) parse() (option int, above optionSet) {
	index, set, _ := strings.Cut(string(m), "/")
	// Only Marks writes them, and an absent set reads as the empty one.
	n, _ := strconv.ParseUint(index, 10, 8)
	bits, _ := strconv.ParseUint(set, 16, MaxRankedOptions)
	return int(n), optionSet(bits)
}

// optionSet has one bit for each option of a ranked poll.
type optionSet uint32

func (s optionSet) with(option int) optionSet { return s | 1<<option }
func (s optionSet) has(option int) bool       { return s&(1<<option) != 0 }
