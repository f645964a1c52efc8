package pages

import (
	"waypost/shared/page/pollview"
	"waypost/shared/poll"
)

// Waiting reports whether voting is yet to open.
func (f baseView) Waiting() bool { return f.Poll.Waiting && !f.Closed }

// Countdown returns a quiz's time limit, unless voting has ended.
func (f baseView) Countdown() pollview.Countdown {
	if f.Closed {
		return pollview.Countdown{}
	}
	return pollview.NewCountdown(f.Poll)
}

// OwnScore returns the visitor's score in a quiz that has ended, or nil.
func (v resultsView) OwnScore() *poll.Score {
	if v.Results == nil || !v.Voter.Voted {
		return nil
	}
	if score, played := v.Results.Standings.Of(v.Voter.ID()); played {
		return &score
	}
	return nil
}
