package web

import (
	"slices"
	"strconv"
	"strings"

	"waypost/control/internal/input"
	"waypost/control/internal/polls"
	"waypost/shared/page"
	"waypost/shared/poll"
)

// The form for a new poll offers two more kinds than the API has. Both are a choice with certain settings.
const (
	singleChoice = "single"
	quiz         = "quiz"
)

// formKinds lists what the form offers. It starts as the first.
func formKinds() []page.Option {
	kinds := []page.Option{{Value: singleChoice, Label: "Single choice"}}
	for _, kind := range poll.Kinds() {
		kinds = append(kinds, page.Option{Value: string(kind), Label: kind.Info().Label})
	}
	return append(kinds, page.Option{Value: quiz, Label: "Quiz"})
}

// numbersOf names the number fields that the form shows for each kind.
var numbersOf = map[string][]string{
	"":                  {"min_choices", "max_choices"},
	string(poll.Choice): {"min_choices", "max_choices"},
	string(poll.Ranked): {"min_choices", "max_choices"},
	string(poll.Rating): {"scale"},
	string(poll.Words):  {"max_words"},
	quiz:                {"time_limit"},
}

// newPollInput reads the form for a new poll. It ignores the fields of other kinds, which are hidden and still sent.
func (f *fields) newPollInput() polls.Input {
	in, kind := f.pollInput(&poll.Poll{}), f.text("kind")
	settings := poll.Settings{Kind: poll.Kind(kind), OneVotePer: poll.Identity(f.text("one_vote_per")), ShowResults: poll.Visibility(f.text("show_results"))}
	for _, number := range settings.Numbers() {
		if slices.Contains(numbersOf[kind], number.Name) {
			*number.Value = f.count(number.Name)
		}
	}
	settings.AllowChange = f.checked("allow_change") && settings.Kind != poll.Questions
	settings.Moderated = f.checked("moderated") && settings.Kind == poll.Questions
	if kind == quiz {
		in.Correct, in.Waiting = f.rightAnswer(len(in.Options.Value)), settings.TimeLimit > 0
	}
	if kind == singleChoice || kind == quiz {
		if settings.Kind = poll.Choice; len(in.Correct.Value) <= 1 {
			settings.MaxChoices = 1
		}
	}
	in.Settings = func(s *poll.Settings) { *s = settings }
	return in
}

// rightAnswer reads the numbers of a quiz's correct options, which the form counts from 1.
func (f *fields) rightAnswer(options int) input.Field[[]int] {
	var correct []int
	typed := strings.Fields(strings.ReplaceAll(f.Get("correct"), ",", " "))
	for _, text := range typed {
		if n, err := strconv.Atoi(text); err == nil && n >= 1 && n <= max(options, poll.MinOptions) {
			correct = append(correct, n-1)
		}
	}
	if len(correct) == 0 || len(correct) < len(typed) {
		f.refuse("correct", "Write the number of the right option, from 1 to %d.", max(options, poll.MinOptions))
	}
	return input.Set(correct)
}

func formatRightAnswer(correct []int) string {
	numbers := make([]string, len(correct))
	for i, option := range correct {
		numbers[i] = strconv.Itoa(option + 1)
	}
	return strings.Join(numbers, ", ")
}

// TakesText reports whether voters type something that the owner can moderate.
func (p pollItem) TakesText() bool {
	return p.IsQuiz() || p.Kind == poll.Words || p.Kind == poll.Questions
}

// Startable reports whether the poll waits for its owner to open the voting.
func (p pollItem) Startable() bool { return p.Status == polls.Waiting }
