package sqlite

import (
	"cmp"
	"slices"

	"waypost/shared/click"
)

// visitorsInMemory bounds a visitorSet at 32 MB.
const visitorsInMemory = 2 << 20

// visitorSet counts a day's distinct visitors exactly, in bounded memory. When it is full it gives
// up the upper half of its range of hashes, and the caller passes over the day again for those.
type visitorSet struct {
	limit  int
	visits []pointVisitor
	// This pass counts the hashes from floor on, and below ceiling unless that is 0.
	floor, ceiling uint64
}

// pointVisitor is a visitor of one point of the series.
type pointVisitor struct {
	visitor uint64
	point   int
}

func (s *visitorSet) add(visitor uint64, point int) {
	if visitor < s.floor || s.ceiling != 0 && visitor >= s.ceiling {
		return
	}
	if s.visits = append(s.visits, pointVisitor{visitor, point}); len(s.visits) < s.limit {
		return
	}
	// One visitor has at most click.MaxPoints entries, so the middle one is never the first visitor's.
	if s.compact(); len(s.visits) > s.limit/2 {
		s.ceiling = s.visits[s.limit/2].visitor
		s.visits = slices.DeleteFunc(s.visits, func(v pointVisitor) bool { return v.visitor >= s.ceiling })
	}
}

func (s *visitorSet) compact() {
	slices.SortFunc(s.visits, func(a, b pointVisitor) int {
		if a.visitor != b.visitor {
			return cmp.Compare(a.visitor, b.visitor)
		}
		return a.point - b.point
	})
	s.visits = slices.Compact(s.visits)
}

// drainInto adds this pass's visitors to stats, and reports whether the day needs another pass.
func (s *visitorSet) drainInto(stats *click.Stats) (more bool) {
	s.compact()
	for i, v := range s.visits {
		stats.Series[v.point].Visitors++
		if i == 0 || s.visits[i-1].visitor != v.visitor {
			stats.Visitors++
		}
	}
	s.visits, s.floor, s.ceiling = s.visits[:0], s.ceiling, 0
	return s.floor != 0
}
