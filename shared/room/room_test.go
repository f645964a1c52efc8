package room

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"waypost/shared/poll"
)

func TestACodeIsReadAsPeopleTypeIt(t *testing.T) {
	for typed, want := range map[string]string{
		"12345678": "12345678", " 1234 5678 ": "12345678", "12-34–56\u00a078": "12345678", "１２３４　５６７８": "12345678",
		"": "", "1234567": "", "123456789": "", "1234567a": "", "1234/5678": "", "١٢٣٤٥٦٧٨": "",
	} {
		if got, ok := ParseCode(typed); got != want || ok != (want != "") {
			t.Errorf("%q is read as %q, %v", typed, got, ok)
		}
	}
	for range 1000 {
		code := NewCode()
		if got, _ := ParseCode((&Room{ID: code}).SpacedCode()); got != code || code[0] == '0' {
			t.Fatalf("the new code %q is read as %q", code, got)
		}
	}
}

// Each step changes the room at random, and then directs the polls by that revision and by a late earlier one.
func TestPollsFollowTheirRoomWhateverThePresenterDoes(t *testing.T) {
	now := time.Now()
	for seed := range uint64(200) {
		dice := rand.New(rand.NewPCG(seed, 0))
		r, polls, opened := Room{ID: NewCode()}, map[string]*poll.Poll{}, map[string]bool{}
		for step := range 40 {
			was := r
			r.Revision++
			switch n, current := len(r.Questions), r.CurrentID(); {
			case n < 2 || dice.IntN(8) == 0:
				p := &poll.Poll{ID: strconv.Itoa(step), Waiting: true}
				p.Kind, p.Correct = []poll.Kind{poll.Choice, poll.Choice, poll.Questions}[step%3], [][]int{nil, {0}, nil}[step%3]
				polls[p.ID] = p
				if err := r.Insert(dice.IntN(n+1), p.ID); err != nil || n > 0 && r.CurrentID() != current {
					t.Fatalf("seed %d: adding a question moved from %s to %s: %v", seed, current, r.CurrentID(), err)
				}
			case dice.IntN(8) == 0:
				r.Remove(r.Questions[dice.IntN(n)])
			case dice.IntN(6) == 0:
				order := slices.Clone(r.Questions)
				dice.Shuffle(n, func(i, j int) { order[i], order[j] = order[j], order[i] })
				if err := r.Reorder(order); err != nil || r.CurrentID() != current {
					t.Fatalf("seed %d: reordering moved from %s to %s: %v", seed, current, r.CurrentID(), err)
				}
			case dice.IntN(2) == 0:
				to := dice.IntN(n)
				p := polls[r.Questions[to]]
				if r.GoTo(to, p, now); p.Closed(now) && r.Voting {
					t.Fatalf("seed %d: going back reopens a quiz that has ended", seed)
				}
			case r.Voting:
				r.Voting, r.ResultsShown = false, dice.IntN(2) == 0
			default:
				r.OpenVoting()
			}
			for _, id := range r.Questions {
				p := polls[id]
				r.Direct(p, now)
				was.Direct(p, now)
				current, standing := id == r.CurrentID(), p.Kind == poll.Questions
				opened[id] = opened[id] || p.TakesVotes(now)
				if p.TakesVotes(now) != (current && r.Voting || standing && !current) || p.ResultsHidden == (standing || current && r.ResultsShown) ||
					p.Closed(now) != (p.IsQuiz() && opened[id] && !p.TakesVotes(now)) {
					t.Fatalf("seed %d: in %+v the poll is %+v", seed, r, p)
				}
			}
		}
	}
}

func TestAQuizWhoseTimeIsUpOpensOnlyWhenThePresenterSaysSo(t *testing.T) {
	now := time.Now()
	p := &poll.Poll{ID: "quiz", Correct: []int{0}, Settings: poll.Settings{TimeLimit: 10}, Waiting: true}
	r := Room{Questions: []string{p.ID}, Revision: 1}
	r.OpenVoting()
	r.Direct(p, now)
	p.OpenedAt = now.Add(-time.Minute)
	r.Revision, r.ResultsShown = 2, true
	if r.Direct(p, now); p.TakesVotes(now) {
		t.Error("showing the results opened the quiz again")
	}
	r.Revision = 3
	r.OpenVoting()
	if r.Direct(p, now); !p.TakesVotes(now) {
		t.Error("the presenter cannot open the quiz again")
	}
}
