package click

// Sums counts clicks by link. It reuses its memory from batch to batch; the zero value is ready.
type Sums struct {
	places map[string]int32
	totals []Total
}

// Of returns a total for each link among the clicks, valid until the next call. A link claimed
// in mid-batch is counted under the workspace of its first click.
func (s *Sums) Of(batch Batch) []Total {
	if s.places == nil {
		s.places = map[string]int32{}
	}
	clear(s.places)
	s.totals = s.totals[:0]
	for c := range batch.All() {
		place, ok := s.places[c.Link]
		if !ok {
			place = int32(len(s.totals))
			s.places[c.Link] = place
			s.totals = append(s.totals, Total{Workspace: c.Workspace, Link: c.Link})
		}
		s.totals[place].Clicks++
	}
	return s.totals
}
