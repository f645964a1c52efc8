package poll

import (
	"slices"
	"strings"

	"waypost/shared/fault"
)

// Ruling is the owner's decision about something that a voter typed. It names one entry, word or nickname.
type Ruling struct {
	// Entry is an id. It is removed if Remove is set; otherwise Approved and Answered apply, where they are not nil.
	Entry              string
	Remove             bool
	Approved, Answered *bool
	// Word and Nickname are removed in every spelling, also from later ballots.
	Word, Nickname string
}

// Counters returns the values that a ruling gives to counters of the tally. Applying them twice changes nothing more.
func (p *Poll) Counters(t Tally, r Ruling) (map[Mark]int64, error) {
	switch {
	case r.Entry != "":
		return entryCounters(t, r)
	case p.Kind == Words && Fold(r.Word) != "":
		return map[Mark]int64{removalMark(Fold(r.Word)): 1}, checkRemovals(t)
	case p.IsQuiz() && Fold(r.Nickname) != "":
		return map[Mark]int64{removalMark(Fold(r.Nickname)): 1}, checkRemovals(t)
	}
	return nil, fault.Invalid("text", "Name a word of a word cloud, or a nickname of a quiz.")
}

// MaxRemovals is how many words or nicknames can be removed from one poll.
const MaxRemovals = MaxSpellings

func checkRemovals(t Tally) error {
	removals := 0
	for mark := range t.Counts {
		if strings.HasPrefix(string(mark), removalPrefix) {
			removals++
		}
	}
	if removals >= MaxRemovals {
		return fault.New(fault.Conflict, "At most %d words or nicknames can be removed from one poll.", MaxRemovals)
	}
	return nil
}

func entryCounters(t Tally, r Ruling) (map[Mark]int64, error) {
	var texts []Mark
	for mark := range t.Counts {
		if strings.HasPrefix(string(mark), textPrefix+r.Entry+"/") && !strings.Contains(r.Entry, "/") {
			texts = append(texts, mark)
		}
	}
	approved, answered, counters := Mark(approvedPrefix+r.Entry), Mark(answeredPrefix+r.Entry), map[Mark]int64{}
	switch {
	case len(texts) == 0:
		return nil, NoEntry()
	case r.Remove:
		for _, mark := range slices.Concat(texts, []Mark{approved, answered, Mark(upvotesPrefix + r.Entry)}) {
			counters[mark] = 0
		}
		return counters, nil
	}
	if r.Approved != nil {
		counters[approved] = oneIf(*r.Approved)
	}
	if r.Answered != nil {
		counters[answered] = oneIf(*r.Answered)
	}
	return counters, nil
}
