package poll

import (
	"cmp"
	"slices"
	"strings"

	"waypost/shared/fault"
)

// Identity says what counts as one voter.
type Identity string

// The values of one_vote_per.
const (
	PerBrowser Identity = "browser"
	PerIP      Identity = "ip"
	PerInvite  Identity = "invite"
	Unlimited  Identity = "none"
)

// Visibility says who sees the results besides the owner.
type Visibility string

// The values of show_results.
const (
	Always     Visibility = "always"
	AfterVote  Visibility = "after_vote"
	AfterClose Visibility = "after_close"
	OwnerOnly  Visibility = "owner"
)

// MostChoices is how many options one ballot may hold.
func (p *Poll) MostChoices() int { return cmp.Or(p.MaxChoices, len(p.Options)) }

func (p *Poll) cleanSettings() error {
	err := cmp.Or(
		oneOf("one_vote_per", &p.OneVotePer, PerBrowser, PerIP, PerInvite, Unlimited),
		oneOf("show_results", &p.ShowResults, Always, AfterVote, AfterClose, OwnerOnly),
		p.Kind.rules().cleanSettings(p),
		p.cleanQuiz(),
		p.onlyFor(Rating, "scale", p.Scale != 0),
		p.onlyFor(Words, "max_words", p.MaxWords != 0),
		p.onlyFor(Questions, "moderated", p.Moderated),
	)
	if err == nil && p.AllowChange && p.OneVotePer == Unlimited {
		return fault.Invalid("allow_change", "A vote can be changed only where voters are told apart. Allow one vote per browser, address or invite.").
			OnPages("A vote can be changed only where voters are told apart. Untick this, or choose a limit under “One vote per”.")
	}
	return err
}

func (p *Poll) onlyFor(kind Kind, field string, set bool) error {
	if set && p.Kind != kind {
		return fault.Invalid(field, "%s is a setting of the kind %s, and this poll's kind is %s.", field, kind, p.Kind)
	}
	return nil
}

// SetKind changes the kind, and drops the settings that belong to the old one.
func (s *Settings) SetKind(kind Kind) {
	if was := s.Kind.Info(); was.Name != kind.Info().Name {
		if s.Scale, s.MaxWords, s.Moderated = 0, 0, false; !was.HasOptions {
			s.MinChoices, s.MaxChoices = 0, 0
		}
	}
	s.Kind = kind
}

// oneOf checks a value against those allowed, of which the first is the default.
func oneOf[T ~string](field string, value *T, allowed ...T) error {
	if *value = cmp.Or(*value, allowed[0]); slices.Contains(allowed, *value) {
		return nil
	}
	names := make([]string, len(allowed))
	for i, name := range allowed {
		names[i] = string(name)
	}
	return fault.Invalid(field, "%s cannot be %.40q. Use one of: %s.", field, string(*value), strings.Join(names, ", ")).OnPages("Choose one from the list.")
}
