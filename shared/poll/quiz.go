package poll

import (
	"slices"
	"strings"
	"time"

	"waypost/shared/fault"
)

// MaxTimeLimit is the longest time limit of a quiz, in seconds.
const MaxTimeLimit = 3600

// IsQuiz reports whether the poll has a right answer.
func (p *Poll) IsQuiz() bool { return len(p.Correct) > 0 }

// NeedsClock reports whether the poll has a time limit that should be running and has no start.
func (p *Poll) NeedsClock() bool { return p.TimeLimit > 0 && !p.Waiting && p.OpenedAt.IsZero() }

// EndsAt is when voting ends by itself: at the deadline, or when a quiz's time is up. It is zero for never.
func (p *Poll) EndsAt() time.Time {
	if up := p.timeUpAt(); !up.IsZero() && (p.ClosesAt.IsZero() || up.Before(p.ClosesAt)) {
		return up
	}
	return p.ClosesAt
}

func (p *Poll) timeUpAt() time.Time {
	if p.TimeLimit == 0 || p.OpenedAt.IsZero() {
		return time.Time{}
	}
	return p.OpenedAt.Add(time.Duration(p.TimeLimit) * time.Second)
}

func (p *Poll) cleanQuiz() error {
	switch {
	case !p.IsQuiz() && p.TimeLimit != 0:
		return fault.Invalid("time_limit", "Only a quiz has a time limit. Say which options are correct, or set a deadline instead.")
	case !p.IsQuiz():
		p.Correct = nil
		return nil
	case p.Kind != Choice:
		return fault.Invalid("correct", "Only a poll of the kind choice can be a quiz.")
	case p.TimeLimit < 0 || p.TimeLimit > MaxTimeLimit:
		return fault.Invalid("time_limit", "A time limit is 1 to %d seconds.", MaxTimeLimit)
	}
	p.Correct = slices.Compact(slices.Sorted(slices.Values(p.Correct)))
	switch n := len(p.Correct); {
	case p.Correct[0] < 0 || p.Correct[n-1] >= len(p.Options):
		return fault.Invalid("correct", "The correct options are indices from 0 to %d.", len(p.Options)-1).OnPages("Choose the right answer from the options.")
	case p.MostChoices() > 1 && (n < p.MinChoices || n > p.MostChoices()):
		return fault.Invalid("correct", "Nobody could give the right answer: it has %d options, and a ballot has %d to %d.", n, p.MinChoices, p.MostChoices())
	}
	return nil
}

// isRight accepts any correct option in a single choice, and otherwise exactly the correct ones.
func (p *Poll) isRight(b Ballot) bool {
	wrong := slices.ContainsFunc(b, func(option int) bool { return !slices.Contains(p.Correct, option) })
	return len(b) > 0 && !wrong && (p.MostChoices() == 1 || len(b) == len(p.Correct))
}

// withNickname adds a nickname, if there is one, to a quiz's ballot.
func withNickname(marks Marks, typed string) (Marks, error) {
	if strings.TrimSpace(typed) == "" {
		return marks, nil
	}
	nickname, err := cleanTyped("nickname", "A nickname", typed, MaxNickname)
	if err == nil && len(nickname) > maxNicknameBytes {
		err = errTooManyBytes.On("nickname")
	}
	return marks + " " + nicknameNote + Marks(packText(nickname)), err
}

// maxNicknameBytes is low, because the stores keep a nickname for each of MaxPlayers.
const maxNicknameBytes = 8 * MaxNickname

// Reveal adds the right answer and the leaderboard to a quiz's results. Call it only once the live store takes no more votes.
func (p *Poll) Reveal(r *Results, standings Standings) {
	r.Correct, r.Leaderboard, r.Standings = p.Correct, standings.Top(TopScores), standings
}
