package poll

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strconv"

	"golang.org/x/text/unicode/norm"

	"waypost/shared/fault"
	"waypost/shared/i18n"
)

var errUnreadableForm = fault.Translated(fault.InvalidRequest, i18n.M("The form cannot be read. Choose again."))

// choice is the kind whose ballot is a set of options. The counter "2" counts the ballots that chose option 2.
type choice struct{}

func (choice) info() KindInfo {
	return KindInfo{Name: Choice, Label: "Multiple choice", Script: "choose.js", HasOptions: true}
}

func (choice) cleanOptions(p *Poll, maxOptions int) error {
	if len(p.Options) < MinOptions || len(p.Options) > maxOptions {
		return fault.Invalid("options", "A poll has %d to %d options; this one has %d.", MinOptions, maxOptions, len(p.Options))
	}
	options, composed := make([]string, len(p.Options)), make([]string, len(p.Options))
	for i, text := range p.Options {
		option, err := cleanText("options", fmt.Sprintf("Option %d", i+1), text, 1, MaxOption)
		if err != nil {
			return err
		}
		options[i], composed[i] = option, norm.NFC.String(option)
		if slices.Contains(composed[:i], composed[i]) {
			return fault.Invalid("options", "%q is there twice. Give each option its own text.", option)
		}
	}
	p.Options = options
	return nil
}

func (choice) cleanSettings(p *Poll) error {
	p.MinChoices = cmp.Or(p.MinChoices, 1)
	switch options := len(p.Options); {
	case p.MinChoices < 1 || p.MinChoices > options:
		return fault.Invalid("min_choices", "The fewest choices must be from 1 to %d, the number of options.", options)
	case p.MaxChoices != 0 && (p.MaxChoices < p.MinChoices || p.MaxChoices > options):
		return fault.Invalid("max_choices", "The most choices must be from %d to %d, the number of options.", p.MinChoices, options)
	}
	return nil
}

func (choice) instruction(p *Poll) i18n.Message {
	switch least, most := p.MinChoices, p.MostChoices(); {
	case most == 1:
		return i18n.M("Choose one option.")
	case least == most:
		return i18n.N(most, "Choose %d option.", "Choose %d options.")
	case most < len(p.Options):
		return i18n.N(most, "Choose %[2]d to %[1]d option.", "Choose %[2]d to %[1]d options.", least)
	case least > 1:
		return i18n.N(least, "Choose at least %d option.", "Choose at least %d options.")
	}
	return i18n.M("Choose one or more options.")
}

func (choice) readForm(_ *Poll, form url.Values) (Answer, Places, error) {
	a, places := Answer{Nickname: form.Get("nickname")}, Places{}
	for _, text := range form["option"] {
		option, err := strconv.Atoi(text)
		if err != nil {
			return Answer{}, nil, errUnreadableForm
		}
		a.Options, places[option] = append(a.Options, option), 1
	}
	return a, places, nil
}

func (choice) encode(p *Poll, a Answer) (Marks, error) {
	if err := p.Check(a.Options); err != nil {
		return "", err
	}
	if p.IsQuiz() {
		return withNickname(p.Marks(a.Options), a.Nickname)
	}
	return p.Marks(a.Options), nil
}

func (choice) check(p *Poll, b Ballot) error {
	if err := b.CheckForm(); err != nil {
		return err
	}
	for _, option := range b {
		if option >= len(p.Options) {
			return fault.New(fault.InvalidOption, "There is no option %d. Use 0 to %d.", option, len(p.Options)-1).On(BallotField)
		}
	}
	var seen [MaxOptions]bool
	for _, option := range b {
		if seen[option] {
			return fault.New(fault.DuplicateOption, "Option %d is chosen twice. Choose each option once.", option).On(BallotField)
		}
		seen[option] = true
	}
	if len(b) < p.MinChoices || len(b) > p.MostChoices() {
		return fault.Translated(fault.InvalidRequest, i18n.M("%s You chose %d.", p.InstructionText(), len(b))).On(BallotField)
	}
	return nil
}

func (choice) marks(b Ballot) Marks {
	text := make([]byte, 0, 64)
	for _, option := range b {
		text = strconv.AppendInt(append(text, ' '), int64(option), 10)
	}
	return Marks(text[min(1, len(text)):])
}

func (choice) count(p *Poll, t Tally, r *Results) {
	for i, option := range p.Options {
		votes := t.Counts[Mark(strconv.Itoa(i))]
		r.Votes, r.Total = append(r.Votes, Count{Option: option, Votes: votes}), r.Total+votes
	}
}
