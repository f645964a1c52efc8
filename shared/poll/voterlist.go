package poll

import (
	"iter"
	"strings"
)

// VoterList is voters with their ballots: a line for the voter, then a line for the marks. Lists can
// be concatenated, so a large tally's voters are archived without being parsed.
// A voter who is listed twice has the later ballot.
type VoterList string

// AppendVoter adds one voter to the text of a list.
func AppendVoter(list []byte, voter string, marks Marks) []byte {
	return append(append(append(append(list, voter...), '\n'), marks...), '\n')
}

// Len is the number of ballots in the list, replaced ones included.
func (l VoterList) Len() int { return strings.Count(string(l), "\n") / 2 }

// All yields each voter and ballot, in order.
func (l VoterList) All() iter.Seq2[string, Marks] {
	return func(yield func(string, Marks) bool) {
		for rest := string(l); rest != ""; {
			var voter, marks string
			voter, rest, _ = strings.Cut(rest, "\n")
			if marks, rest, _ = strings.Cut(rest, "\n"); !yield(voter, Marks(marks)) {
				return
			}
		}
	}
}
