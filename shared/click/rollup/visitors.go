package rollup

import (
	"cmp"
	"slices"

	"waypost/shared/background"
)

// visitsInMemory bounds a visitorSet at 32 MB.
const visitsInMemory = 2 << 20

// visit says that a visitor came in a slot of time: a quarter, or a point of one of a query's series.
type visit struct {
	visitor uint64
	slot    int
}

func (v visit) compare(other visit) int {
	if v.visitor != other.visitor {
		return cmp.Compare(v.visitor, other.visitor)
	}
	return v.slot - other.slot
}

// visitorSet finds a day's distinct visits exactly, in bounded memory. When it is full it gives
// up the upper half of its range of hashes, and the caller passes over the day again for those.
type visitorSet struct {
	limit  int
	visits []visit
	// This pass keeps the hashes from floor on, and below ceiling unless that is 0.
	floor, ceiling uint64
}

func (s *visitorSet) add(v visit) {
	if v.visitor < s.floor || s.ceiling != 0 && v.visitor >= s.ceiling {
		return
	}
	if s.visits = append(s.visits, v); len(s.visits) < s.limit {
		return
	}
	// One visitor has at most an entry for each point of each series, so the middle one is never the first visitor's.
	if s.compact(); len(s.visits) > s.limit/2 {
		s.ceiling = s.visits[s.limit/2].visitor
		s.visits = slices.DeleteFunc(s.visits, func(v visit) bool { return v.visitor >= s.ceiling })
	}
}

func (s *visitorSet) compact() {
	var turns background.Turns
	defer turns.Close()
	background.SortFunc(s.visits, turns.Pause, visit.compare)
	s.visits = slices.Compact(s.visits)
}

// endPass returns this pass's visits in order, valid until the next add, and whether the day needs another pass.
func (s *visitorSet) endPass() (visits []visit, more bool) {
	s.compact()
	visits = s.visits
	s.visits, s.floor, s.ceiling = s.visits[:0], s.ceiling, 0
	return visits, s.floor != 0
}

// previous returns the slot in which the visitor of visits[i] came before, or -1.
func previous(visits []visit, i int) int {
	if i > 0 && visits[i-1].visitor == visits[i].visitor {
		return visits[i-1].slot
	}
	return -1
}
