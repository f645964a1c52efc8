package rooms

import (
	"context"
	"slices"
	"time"

	"golang.org/x/sync/semaphore"

	"waypost/edge/internal/polls/results"
	"waypost/shared/fault"
	"waypost/shared/poll"
)

const (
	maxScoreboards   = 256
	standingsTimeout = 15 * time.Second
)

// scoreboard keeps a room's standings, since working them out reads every ballot of every quiz.
type scoreboard struct {
	// turn lets one request work them out while the others wait for the result.
	turn      *semaphore.Weighted
	from      []*results.State
	standings *poll.Standings
	readAt    time.Time
}

// holdsFor reports whether the standings are still those of quizzes in these states. One that is running changes with
// each vote and adds no points. But a nickname can be removed from it, so its changes are ignored only for a second.
func (b *scoreboard) holdsFor(quizzes []*results.State) bool {
	return b.standings != nil && slices.EqualFunc(b.from, quizzes, func(was, is *results.State) bool {
		return was == is || was.Results.Correct == nil && is.Results.Correct == nil && time.Since(b.readAt) < time.Second
	})
}

// standings returns the scores of those questions that are quizzes and have ended. It is the same pointer until one of them changes.
// Anyone may read them, so they leave out a quiz whose results are only for its owner or its voters.
func (h *Handler) standings(roomID string, questions []*poll.Poll) (*poll.Standings, error) {
	var quizzes []*poll.Poll
	var from []*results.State
	for _, p := range questions {
		if !p.IsQuiz() || p.Waiting || p.ShowResults == poll.OwnerOnly || p.ShowResults == poll.AfterVote {
			continue
		}
		counted, err := h.Results.Read(p)
		if err != nil {
			return nil, err
		}
		quizzes, from = append(quizzes, counted.Poll), append(from, counted)
	}
	board := &scoreboard{turn: semaphore.NewWeighted(1)}
	if earlier, known, _ := h.scoreboards.PeekOrAdd(roomID, board); known {
		board = earlier
	}
	ctx, cancel := context.WithTimeout(context.Background(), standingsTimeout)
	defer cancel()
	if err := board.turn.Acquire(ctx, 1); err != nil {
		return nil, fault.Away(err)
	}
	defer board.turn.Release(1)
	if !board.holdsFor(from) {
		standings, err := h.box.Standings(ctx, quizzes...)
		if err != nil {
			return nil, err
		}
		board.from, board.standings, board.readAt = from, &standings, time.Now()
	}
	return board.standings, nil
}
