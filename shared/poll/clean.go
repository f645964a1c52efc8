package poll

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"waypost/shared/fault"
	"waypost/shared/length"
	"waypost/shared/link"
)

// Limits of a poll. Lengths are in the characters that a person sees.
const (
	MinTitle  = 3
	MaxTitle  = 200
	MaxOption = 100

	MinOptions = 2
	// DefaultMaxOptions can be raised by a setting, up to MaxOptions.
	DefaultMaxOptions = 10
	MaxOptions        = 100
	// MaxRankedOptions is how many options fit the set in a Mark.
	MaxRankedOptions = 32
)

// Clean checks what the owner typed, trims it and fills in the default settings.
func (p *Poll) Clean(maxOptions int) (err error) {
	if p.Title, err = cleanText("title", "The title", p.Title, MinTitle, MaxTitle); err != nil {
		return err
	}
	if p.Options, err = cleanOptions(p.Options, min(maxOptions, MaxOptions)); err != nil {
		return err
	}
	p.ClosesAt, p.ExpiresAt = link.Stored(p.ClosesAt), link.Stored(p.ExpiresAt)
	if !p.ExpiresAt.IsZero() && p.ClosesAt.After(p.ExpiresAt) {
		return fault.Invalid("closes_at", "Voting must close before the poll expires, on %s UTC. Choose an earlier deadline or a later expiry.",
			p.ExpiresAt.Format("2 January 2006 at 15:04"))
	}
	return p.clean(len(p.Options))
}

func cleanOptions(typed []string, most int) ([]string, error) {
	if len(typed) < MinOptions || len(typed) > most {
		return nil, fault.Invalid("options", "A poll has %d to %d options; this one has %d.", MinOptions, most, len(typed))
	}
	options, composed := make([]string, len(typed)), make([]string, len(typed))
	for i, text := range typed {
		option, err := cleanText("options", fmt.Sprintf("Option %d", i+1), text, 1, MaxOption)
		if err != nil {
			return nil, err
		}
		options[i], composed[i] = option, norm.NFC.String(option)
		if slices.Contains(composed[:i], composed[i]) {
			return nil, fault.Invalid("options", "%q is there twice. Give each option its own text.", option)
		}
	}
	return options, nil
}

func cleanText(field, what, typed string, shortest, longest int) (string, error) {
	text := strings.TrimSpace(typed)
	if !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl) {
		return "", fault.Invalid(field, "%s must be one line of text, without control characters.", what)
	}
	// The least length is in code points, since a whole word in an Indic script may show as two characters.
	if utf8.RuneCountInString(text) < shortest {
		return "", fault.Invalid(field, "%s must have %d to %d characters; it has %d.", what, shortest, longest, length.Of(text))
	}
	return text, length.Check(field, what, text, longest)
}

// FrozenField names the first field in which next differs from p and which the first vote
// freezes, because it gives the ballots their meaning. It is empty when there is none.
func (p *Poll) FrozenField(next *Poll) string {
	switch {
	case !slices.Equal(p.Options, next.Options):
		return "options"
	case p.Kind != next.Kind:
		return "kind"
	case p.MinChoices != next.MinChoices:
		return "min_choices"
	case p.MostChoices() != next.MostChoices():
		return "max_choices"
	case p.OneVotePer != next.OneVotePer:
		return "one_vote_per"
	}
	return ""
}
