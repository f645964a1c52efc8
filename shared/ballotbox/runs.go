package ballotbox

import (
	"context"

	"waypost/shared/poll"
)

// StandingsOfRuns is Standings for runs that resets have ended.
func (b Box) StandingsOfRuns(ctx context.Context, runs []poll.Run) (poll.Standings, error) {
	var scorer poll.Scorer
	for i := range runs {
		p := &runs[i].Poll
		if !p.IsQuiz() {
			continue
		}
		tally, err := b.Read(ctx, p.TallyID())
		if err == nil {
			err = b.score(ctx, &scorer, p, tally)
		}
		if err != nil {
			return poll.Standings{}, err
		}
	}
	return scorer.Standings(), nil
}
