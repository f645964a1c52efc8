package poll

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

const (
	// FullPoints is what a right answer earns. Under a time limit that falls evenly, to half of it in the last moment.
	FullPoints = 1000
	// TopScores is how many scores a quiz's results list.
	TopScores = 10
)

// Score is one player's place on a leaderboard. Equal points share a place.
type Score struct {
	Place int `json:"place"`
	// Nickname is empty if the player gave none, or the owner has removed it.
	Nickname string `json:"nickname"`
	Points   int64  `json:"points"`
	// Correct is the number of right answers.
	Correct int `json:"correct"`
}

// Standings is the scores of all players of some quizzes, best first. It is shared and must not be modified.
type Standings struct {
	scores  []Score
	indexOf map[string]int
}

// Len is the number of players.
func (s Standings) Len() int { return len(s.scores) }

// Top returns the first n scores. It is never nil.
func (s Standings) Top(n int) []Score { return append([]Score{}, s.scores[:min(n, len(s.scores))]...) }

// Of returns a voter's score, and whether they have played.
func (s Standings) Of(voter string) (Score, bool) {
	i, played := s.indexOf[voter]
	if !played {
		return Score{}, false
	}
	return s.scores[i], true
}

// Scorer adds up players' scores over quizzes. Its zero value is ready.
type Scorer struct {
	players map[string]Score
	removed map[Mark]bool
}

// Add scores one quiz, whose tally must have its voters. A player goes by the last nickname that they gave.
func (s *Scorer) Add(p *Poll, t Tally) {
	if s.players == nil {
		s.players = make(map[string]Score, len(t.Voters))
	}
	s.AddRemovals(t)
	for voter, marks := range t.Voters {
		score, answer := s.players[voter], marks.Answer()
		if score.Nickname = cmp.Or(answer.Nickname, score.Nickname); p.isRight(answer.Options) {
			score.Points, score.Correct = score.Points+p.points(marks), score.Correct+1
		}
		s.players[voter] = score
	}
}

// AddRemovals notes the nicknames that were removed from a quiz, without scoring it.
func (s *Scorer) AddRemovals(t Tally) {
	if s.removed == nil {
		s.removed = map[Mark]bool{}
	}
	for mark := range t.Counts {
		if strings.HasPrefix(string(mark), removalPrefix) {
			s.removed[mark] = true
		}
	}
}

// points is what a right answer earns, by the time at which the store counted it.
func (p *Poll) points(marks Marks) int64 {
	if p.TimeLimit == 0 {
		return FullPoints
	}
	at, _ := strconv.ParseInt(marks.note(timeNote), 10, 64) // only the stores write it
	limit := int64(p.TimeLimit) * 1000
	return FullPoints - FullPoints/2*min(max(at-p.OpenedAt.UnixMilli(), 0), limit)/limit
}

// Standings ranks the players.
func (s *Scorer) Standings() Standings {
	type player struct {
		voter string
		Score
	}
	players := make([]player, 0, len(s.players))
	for voter, score := range s.players {
		if len(s.removed) > 0 && s.removed[removalMark(Fold(score.Nickname))] {
			score.Nickname = ""
		}
		players = append(players, player{voter, score})
	}
	slices.SortFunc(players, func(a, b player) int {
		if a.Points != b.Points {
			return cmp.Compare(b.Points, a.Points)
		}
		return cmp.Or(cmp.Compare(oneIf(a.Nickname == ""), oneIf(b.Nickname == "")), strings.Compare(a.Nickname, b.Nickname), strings.Compare(a.voter, b.voter))
	})
	all := Standings{scores: make([]Score, len(players)), indexOf: make(map[string]int, len(players))}
	for i, p := range players {
		if p.Place = i + 1; i > 0 && p.Points == all.scores[i-1].Points {
			p.Place = all.scores[i-1].Place
		}
		all.scores[i], all.indexOf[p.voter] = p.Score, i
	}
	return all
}
