package poll

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"waypost/shared/fault"
)

func cleaned(t *testing.T, p Poll) *Poll {
	t.Helper()
	p.Title = "A title"
	if err := p.Clean(DefaultMaxOptions); err != nil {
		t.Fatal(err)
	}
	return &p
}

func tallyOfAnswers(t *testing.T, p *Poll, answers ...Answer) Tally {
	t.Helper()
	tally := Tally{Counts: map[Mark]int64{}}
	for _, a := range answers {
		marks, err := p.Encode(a)
		if err != nil {
			t.Fatalf("%+v: %v", a, err)
		}
		for mark := range marks.All() {
			tally.Counts[mark]++
		}
		tally.Ballots++
	}
	return tally
}

func TestSettingsMustFitTheirKind(t *testing.T) {
	options := []string{"a", "b", "c"}
	for field, polls := range map[string][]Poll{
		"scale":        {{Settings: Settings{Kind: Rating, Scale: 1}}, {Settings: Settings{Kind: Rating, Scale: 11}}, {Options: options, Settings: Settings{Scale: 5}}},
		"max_words":    {{Settings: Settings{Kind: Words, MaxWords: 11}}, {Settings: Settings{Kind: Questions, MaxWords: 1}}},
		"moderated":    {{Settings: Settings{Kind: Words, Moderated: true}}},
		"allow_change": {{Settings: Settings{Kind: Questions, AllowChange: true}}},
		"time_limit":   {{Options: options, Settings: Settings{TimeLimit: 5}}, {Options: options, Correct: []int{0}, Settings: Settings{TimeLimit: MaxTimeLimit + 1}}},
		"correct": {
			{Options: options, Correct: []int{3}}, {Options: options, Correct: []int{-1}}, {Correct: []int{0}, Settings: Settings{Kind: Rating}},
			{Options: options, Correct: []int{0}, Settings: Settings{MinChoices: 2}},
		},
	} {
		for _, p := range polls {
			p.Title = "A title"
			if err := p.Clean(DefaultMaxOptions); err == nil || fault.From(err).Field != field {
				t.Errorf("%+v: got %v, want an error on %s", p, err, field)
			}
		}
	}
}

func TestARatingHasItsAverageAndSpread(t *testing.T) {
	p := cleaned(t, Poll{Settings: Settings{Kind: Rating, Scale: 9}})
	var answers []Answer
	for _, value := range []int{2, 4, 4, 4, 5, 5, 7, 9} {
		answers = append(answers, Answer{Options: Ballot{value - 1}})
	}
	if r := p.Results(tallyOfAnswers(t, p, answers...), time.Now()); *r.Average != 5 || *r.Spread != 2 || r.Votes[3] != (Count{"4", 3}) {
		t.Errorf("got %v ± %v from %v", *r.Average, *r.Spread, r.Votes)
	}
	for _, ballot := range []Ballot{nil, {-1}, {9}, {0, 1}} {
		if _, err := p.Encode(Answer{Options: ballot}); err == nil {
			t.Errorf("%v was accepted", ballot)
		}
	}
}

var spellingsOfOneWord = [][]string{
	{"ice cream", "Ice  Cream", " ICECREAM ", "ice\u00a0cream", "\u202eice\u200bcream"},
	{"straße", "STRASSE"}, {"οδός", "ΟΔΌΣ"}, {"привет", "ПРИВЕТ"}, {"ışık", "IŞIK"}, {"istanbul", "İSTANBUL"},
	{"東京タワー", "東京\u3000タワー", "東京ﾀﾜｰ"}, {"café", "CAFE\u0301"}, {"cafe"}, {"go", "Ｇｏ"}, {"❤", "❤\ufe0f"}, {"a ~b @c 'd/e"},
	{"🏴\U000E0067\U000E0062\U000E0073\U000E0063\U000E0074\U000E007F"}, {"🏴"},
}

func TestAWordCloudJoinsSpellingsAndCountsEachBallotOnce(t *testing.T) {
	p, dice := cleaned(t, Poll{Settings: Settings{Kind: Words}}), rand.New(rand.NewPCG(3, 4))
	var answers []Answer
	want := map[string]int64{}
	for range 500 {
		var a Answer
		chosen := map[string]bool{}
		for range 1 + dice.IntN(p.MaxWords) {
			word := spellingsOfOneWord[dice.IntN(len(spellingsOfOneWord))]
			a.Words, chosen[Fold(word[0])] = append(a.Words, word[dice.IntN(len(word))]), true
		}
		for word := range chosen {
			want[word]++
		}
		answers = append(answers, a)
	}
	tally := tallyOfAnswers(t, p, answers...)
	words := p.Results(tally, time.Now()).Words
	if len(words) != len(spellingsOfOneWord) {
		t.Fatalf("got %v, want %d words", words, len(spellingsOfOneWord))
	}
	for i, word := range words {
		if word.Count != want[Fold(word.Text)] || (i > 0 && word.Count > words[i-1].Count) {
			t.Errorf("%+v is word %d, want the count %d", word, i, want[Fold(word.Text)])
		}
	}
}

func TestTypedTextIsBounded(t *testing.T) {
	cloud, asking := cleaned(t, Poll{Settings: Settings{Kind: Words}}), cleaned(t, Poll{Settings: Settings{Kind: Questions}})
	for _, words := range [][]string{nil, {" "}, {"\u200b\u202e"}, {"a\x00"}, {"\xff"}, {strings.Repeat("a", MaxWord+1)}, {"a", "b", "c", "d"}} {
		if _, err := cloud.Encode(Answer{Words: words}); !fault.Is(err, fault.InvalidRequest) {
			t.Errorf("%q: got %v", words, err)
		}
	}
	for text, accepted := range map[string]bool{
		strings.Repeat("👨\u200d👩\u200d👧\u200d👦", MaxEntry): true, strings.Repeat("😀", MaxEntry+1): false, "e" + strings.Repeat("\u0301", 9000): false, "two\nlines": true, "": false,
	} {
		if _, _, err := asking.NewEntry(text, "key", time.Now()); (err == nil) != accepted {
			t.Errorf("%.20q: got %v", text, err)
		}
	}
}

func TestAQuizShowsNothingOfItsRightAnswer(t *testing.T) {
	var shown [2]string
	for right := range shown {
		p := cleaned(t, Poll{Options: []string{"a", "b"}, Correct: []int{right}, ClosedAt: time.Unix(1, 0)})
		results, err := json.Marshal(p.Results(tallyOfAnswers(t, p, Answer{Options: Ballot{0}}), time.Now()))
		shown[right] = fmt.Sprint(string(results), err, p.Gate(), p.Instruction())
	}
	if shown[0] != shown[1] {
		t.Errorf("the right answer makes a difference:\n%s\n%s", shown[0], shown[1])
	}
}

func TestScoresAddUpOverQuizzes(t *testing.T) {
	start := time.UnixMilli(1_000_000)
	timed := cleaned(t, Poll{Options: []string{"a", "b", "c"}, Correct: []int{1, 2}, OpenedAt: start, Settings: Settings{MaxChoices: 1, TimeLimit: 10}})
	several := cleaned(t, Poll{Options: []string{"a", "b", "c"}, Correct: []int{2, 0}})
	ballot := func(p *Poll, nickname string, after time.Duration, options ...int) Marks {
		marks, err := p.Encode(Answer{Options: options, Nickname: nickname})
		if err != nil {
			t.Fatal(err)
		}
		return marks.At(start.Add(after).UnixMilli())
	}
	var scorer Scorer
	scorer.Add(timed, Tally{Voters: map[string]Marks{
		"1": ballot(timed, "Otter", 0, 1), "2": ballot(timed, "Heron", 5*time.Second, 2), "3": ballot(timed, "RUDE", 0, 0), "4": ballot(timed, "Wren", 10*time.Second, 1),
	}})
	scorer.Add(several, Tally{Counts: map[Mark]int64{removalMark(Fold("rude")): 1}, Voters: map[string]Marks{
		"1": ballot(several, "", 0, 0), "2": ballot(several, "Egret", 0, 0, 2), "3": ballot(several, "", 0, 2, 0), "4": ballot(several, "", 0, 0, 1, 2),
	}})
	standings := scorer.Standings()
	if got, want := fmt.Sprint(standings.Top(9)), "[{1 Egret 1750 2} {2 Otter 1000 1} {2  1000 1} {4 Wren 500 1}]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if own, played := standings.Of("4"); !played || own.Place != 4 {
		t.Errorf("got %+v", own)
	}
}
