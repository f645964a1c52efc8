package poll

import (
	"iter"
	"net/url"
	"strconv"
	"strings"

	"waypost/shared/fault"
	"waypost/shared/i18n"
)

// BallotField is the API's name for a ballot.
const BallotField = "option_indices"

// Ballot is the options that a voter chose, by index. In a ranked poll the favourite comes first.
type Ballot []int

// Places maps each option that a ballot form selected to its place, counted from 1.
type Places map[int]int

// CheckForm rejects a ballot that no poll would accept.
func (b Ballot) CheckForm() error {
	if len(b) == 0 {
		return fault.Translated(fault.InvalidRequest, i18n.M("Choose at least one option.")).On(BallotField)
	}
	for _, option := range b {
		if option < 0 {
			return fault.Invalid(BallotField, "An option's index cannot be negative; the first option is 0.")
		}
	}
	return nil
}

// Check rejects a ballot that does not fit the poll.
func (p *Poll) Check(b Ballot) error { return p.Kind.rules().check(p, b) }

// InstructionText is the sentence that tells a voter how to fill in the ballot.
func (p *Poll) InstructionText() i18n.Message { return p.Kind.rules().instruction(p) }

// Instruction is InstructionText in English.
func (p *Poll) Instruction() string { return p.InstructionText().String() }

// ReadForm is ReadAnswer for a ballot of options.
func (p *Poll) ReadForm(form url.Values) (Ballot, Places, error) {
	a, places, err := p.ReadAnswer(form)
	return a.Options, places, err
}

// Mark names one counter of a tally: a number from the ballot, optionally followed by a slash and a suffix that the kind defines.
// Marks that are not about an option begin with another character.
type Mark string

// Marks is a ballot as the stores see it: the counters that it increments, separated by spaces.
// Notes may follow them, which stay with the voter's ballot and are not counted.
type Marks string

// The first characters of the notes: a quiz player's nickname, and when the store counted the ballot.
const (
	nicknameNote = "~"
	timeNote     = "@"
)

// At adds the note of the time at which a store counts the ballot, in Unix milliseconds.
func (m Marks) At(now int64) Marks { return m + " " + timeNote + Marks(strconv.FormatInt(now, 10)) }

// WithoutNotes returns only the counters.
func (m Marks) WithoutNotes() Marks {
	for i := 1; i < len(m); i++ {
		if m[i] == nicknameNote[0] || m[i] == timeNote[0] {
			return m[:i-1]
		}
	}
	return m
}

func (m Marks) note(prefix string) string {
	_, rest, _ := strings.Cut(string(m), " "+prefix)
	note, _, _ := strings.Cut(rest, " ")
	return note
}

// Marks returns the counters of a ballot that passed Check.
func (p *Poll) Marks(b Ballot) Marks { return p.Kind.rules().marks(b) }

// All yields each mark.
func (m Marks) All() iter.Seq[Mark] {
	return func(yield func(Mark) bool) {
		for rest := string(m.WithoutNotes()); rest != ""; {
			var mark string
			if mark, rest, _ = strings.Cut(rest, " "); !yield(Mark(mark)) {
				return
			}
		}
	}
}

// Len is the number of options or words on the ballot.
func (m Marks) Len() int { return strings.Count(string(m.WithoutNotes()), " ") + 1 }

// Ballot returns the ballot that the marks were made from.
func (m Marks) Ballot() Ballot {
	var b Ballot
	for mark := range m.All() {
		if option, _ := mark.split(); !mark.IsText() {
			b = append(b, option)
		}
	}
	return b
}

func (m Mark) split() (option int, rest string) {
	index, rest, _ := strings.Cut(string(m), "/")
	n, _ := strconv.ParseUint(index, 10, 8) // only Poll.Marks writes marks
	return int(n), rest
}
