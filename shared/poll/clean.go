package poll

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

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
)

// Clean checks what the owner typed, trims it and fills in the default settings.
func (p *Poll) Clean(maxOptions int) (err error) {
	if p.Title, err = cleanText("title", "The title", p.Title, MinTitle, MaxTitle); err != nil {
		return err
	}
	if err := oneOf("kind", &p.Kind, Kinds()...); err != nil {
		return err
	}
	if err := p.Kind.rules().cleanOptions(p, min(maxOptions, MaxOptions)); err != nil {
		return err
	}
	p.ClosesAt, p.ExpiresAt = link.Stored(p.ClosesAt), link.Stored(p.ExpiresAt)
	if !p.ExpiresAt.IsZero() && p.ClosesAt.After(p.ExpiresAt) {
		return fault.Invalid("closes_at", "Voting must close before the poll expires, on %s UTC. Choose an earlier deadline or a later expiry.",
			p.ExpiresAt.Format("2 January 2006 at 15:04"))
	}
	return p.cleanSettings()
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

// FrozenField returns the first field that differs between p and next and may not change after
// the first vote, because the ballots' meaning depends on it. It returns "" if there is none.
func (p *Poll) FrozenField(next *Poll) string {
	switch {
	case p.Kind != next.Kind:
		return "kind"
	case p.Scale != next.Scale:
		return "scale"
	case !slices.Equal(p.Options, next.Options):
		return "options"
	case p.MinChoices != next.MinChoices:
		return "min_choices"
	case p.MostChoices() != next.MostChoices():
		return "max_choices"
	case p.OneVotePer != next.OneVotePer:
		return "one_vote_per"
	case p.MaxWords != next.MaxWords:
		return "max_words"
	case p.IsQuiz() != next.IsQuiz():
		return "correct"
	case p.TimeLimit != next.TimeLimit:
		return "time_limit"
	}
	return ""
}
